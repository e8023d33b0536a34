//! Streams the draws to a file, from which a later run goes on.
//!
//! The file is a signature and then records, each behind its length and checksum: a header, where
//! warm-up ended, and one for each round. It only grows, so a crash can tear only its last record.
//!
//! What warm-up learned is not stored. The seed fixes it, so a resumed run warms up again, and
//! ending at the same bits shows that the model, data, settings and processor type are the same.

use crate::sampler::chain::{Algorithm, Running};
use crate::{Error, Statistics, VariableInfo};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::borrow::Cow;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const SIGNATURE: &[u8] = b"probity checkpoint version 1\n";
/// The most work that a power cut may lose. A killed process loses only its last round.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    sampler: String,
    seed: u64,
    chains: usize,
    thin: Option<usize>,
    variables: Vec<(String, usize)>,
}

/// One chain's part of a round.
#[derive(Serialize, Deserialize)]
struct Stretch<'a> {
    values: Cow<'a, [f64]>,
    statistics: Vec<Stored>,
    state: Vec<f64>,
    gradient_evaluations: u64,
    failed_solves: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored(#[serde(with = "StatisticsFields")] Statistics);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Statistics")]
struct StatisticsFields {
    log_density: f64,
    acceptance: f64,
    energy: f64,
    step_size: f64,
    steps: u32,
    tree_depth: u8,
    reached_max_depth: bool,
    diverged: bool,
}

pub struct Checkpoint {
    path: PathBuf,
    file: File,
    header: Option<Header>,
    /// The draws of each chain that the file holds.
    saved: usize,
    synced: Instant,
}

impl Checkpoint {
    /// Opens or creates the file, and keeps other runs out of it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|cause| Error::writing(path, cause))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::writing(path, "another run is using it as its checkpoint"));
        }
        let (path, synced) = (path.to_owned(), Instant::now());
        let mut checkpoint = Self { path, file, header: None, saved: 0, synced };
        let signature = checkpoint.read_bytes(SIGNATURE.len() as u64)?;
        let Some(missing) = SIGNATURE.strip_prefix(&*signature) else {
            return Err(checkpoint.refusal("it is not a checkpoint of this release of probity"));
        };
        checkpoint.file.write_all(missing).map_err(|cause| checkpoint.failure(cause))?;
        checkpoint.header = checkpoint.read()?;
        Ok(checkpoint)
    }

    pub fn seed(&self) -> Option<u64> {
        self.header.as_ref().map(|header| header.seed)
    }

    /// Makes the file this run's, unless it is plainly another's.
    pub fn claim(
        &mut self,
        algorithm: &dyn Algorithm,
        seed: u64,
        variables: &[VariableInfo],
    ) -> Result<(), Error> {
        let (sampler, settings) = (algorithm.name().to_owned(), algorithm.settings());
        let variables = variables.iter().map(|v| (v.name.clone(), v.size())).collect();
        let new = Header { sampler, seed, chains: settings.chains, thin: settings.thin, variables };
        match &self.header {
            None => self.write(&new),
            Some(old) if *old == new => Ok(()),
            Some(old) if old.variables != new.variables => {
                Err(self.refusal("it holds the draws of another model"))
            }
            Some(Header { sampler, seed, chains, thin, .. }) => Err(self.refusal(&format!(
                "it was made by {sampler} with `seed` {seed}, `chains` {chains} and `thin` {}",
                thin.map_or("not set".to_owned(), |thin| thin.to_string())
            ))),
        }
    }

    /// Gives chains that have just warmed up their saved draws, and moves them to the last.
    pub fn restore(&mut self, mut chains: Vec<&mut Running>) -> Result<(), Error> {
        let mut ends = Vec::new();
        for running in &mut chains {
            ends.push(running.stream);
            running.kernel.visit_state(&mut |state| ends.extend(state.iter().map(|x| x.to_bits())));
        }
        match self.read::<Vec<u64>>()? {
            None => return self.write(&ends),
            Some(saved) if saved == ends => {}
            Some(_) => {
                return Err(self.refusal(
                    "it was made with another model, other data or other settings, or on another \
                     type of processor",
                ));
            }
        }
        while let Some(round) = self.read::<Vec<Stretch>>()? {
            for (Running { chain, kernel, .. }, stretch) in
                chains.iter_mut().map(|c| &mut **c).zip(round)
            {
                chain.values.extend_from_slice(&stretch.values);
                chain.statistics.extend(stretch.statistics.iter().map(|stored| stored.0));
                chain.gradient_evaluations = stretch.gradient_evaluations;
                chain.failed_solves = stretch.failed_solves;
                let mut saved = stretch.state.into_iter();
                kernel.visit_state(&mut |state| {
                    state.iter_mut().zip(&mut saved).for_each(|(x, saved)| *x = saved);
                });
            }
        }
        self.saved = chains[0].kept();
        Ok(())
    }

    /// Saves what the chains have drawn since the last time.
    pub fn append<'a, 'm: 'a>(
        &mut self,
        chains: impl Iterator<Item = &'a mut Running<'m>>,
    ) -> Result<(), Error> {
        let stretch = |running: &'a mut Running| {
            let mut state = Vec::new();
            running.kernel.visit_state(&mut |part| state.extend_from_slice(part));
            let chain = &running.chain;
            Stretch {
                values: chain.values[self.saved * running.width..].into(),
                statistics: chain.statistics[self.saved..].iter().copied().map(Stored).collect(),
                state,
                gradient_evaluations: chain.gradient_evaluations,
                failed_solves: chain.failed_solves,
            }
        };
        let round: Vec<Stretch> = chains.map(stretch).collect();
        self.write(&round)?;
        self.saved += round[0].statistics.len();
        if self.synced.elapsed() > SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        self.file.sync_data().map_err(|cause| self.failure(cause))
    }

    /// Writes a record in place of whatever torn one follows the last that was read.
    fn write(&mut self, record: &impl Serialize) -> Result<(), Error> {
        let bytes = postcard::to_allocvec(record).map_err(|cause| self.failure(cause))?;
        let frame = [bytes.len() as u64, crc32fast::hash(&bytes).into()].map(u64::to_le_bytes);
        let write = |file: &mut File| -> io::Result<()> {
            let end = file.stream_position()?;
            file.set_len(end)?;
            file.write_all(frame.as_flattened())?;
            file.write_all(&bytes)
        };
        write(&mut self.file).map_err(|cause| self.failure(cause))
    }

    /// The next record. If it is missing or damaged, the file stays at where it would begin.
    fn read<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Error> {
        let frame = self.read_bytes(16)?;
        let mut consumed = frame.len();
        if let ([length, checksum], []) = frame.as_chunks() {
            let bytes = self.read_bytes(u64::from_le_bytes(*length))?;
            consumed += bytes.len();
            if u64::from(crc32fast::hash(&bytes)) == u64::from_le_bytes(*checksum)
                && let Ok(record) = postcard::from_bytes(&bytes)
            {
                return Ok(Some(record));
            }
        }
        let back = self.file.seek(SeekFrom::Current(-(consumed as i64)));
        back.map(|_| None).map_err(|cause| Error::reading(&self.path, cause))
    }

    fn read_bytes(&mut self, most: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let read = (&self.file).take(most).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|cause| Error::reading(&self.path, cause))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::writing(&self.path, cause)
    }

    fn refusal(&self, cause: &str) -> Error {
        let path = self.path.display();
        Error::File(format!("cannot resume from {path}: {cause}. Remove it, or use another path"))
    }
}

impl Drop for Checkpoint {
    fn drop(&mut self) {
        // Closing is not enough: a process that another thread is spawning shares the open file,
        // and would keep the next run locked out.
        let _ = self.file.unlock();
    }
}
