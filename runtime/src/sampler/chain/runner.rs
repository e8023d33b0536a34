//! Runs the chains of any sampler, in parallel, and gathers their draws.
//!
//! Only [`sample`] is generic over the model, so the samplers compile once.

use super::{Algorithm, Kernel, Start, progress::Progress};
use crate::sampler::{
    adapt::{Landing, survey},
    random::{Generator, generator},
    target::Target,
};
use crate::{
    Axis, Chain, Error, Evaluator, Fit, Kind, LogDensity, Role, Run, Statistics, Structure,
    VariableInfo,
};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn sample<M: LogDensity>(algorithm: &dyn Algorithm, model: &M) -> Result<Fit<M>, Error> {
    let structure = model.structure();
    let run = run(algorithm, model.dim(), structure.as_deref(), &|| Box::new(model.evaluator()))?;
    Ok(Fit::new(run, structure))
}

type NewEvaluator<'a> = &'a (dyn Fn() -> Box<dyn Evaluator + 'a> + Sync);

/// What the chains of a run have in common.
struct Job<'a> {
    algorithm: &'a dyn Algorithm,
    dim: usize,
    structure: Option<&'a dyn Structure>,
    evaluator: NewEvaluator<'a>,
    seed: u64,
    survey: Survey,
    /// The values in a draw.
    width: usize,
    progress: Option<Progress>,
    /// Set when a chain fails or panics, so that the others do not run on for nothing.
    abandoned: AtomicBool,
}

fn run<'a>(
    algorithm: &'a dyn Algorithm,
    dim: usize,
    structure: Option<&'a dyn Structure>,
    evaluator: NewEvaluator<'a>,
) -> Result<Run, Error> {
    let settings = algorithm.settings();
    settings.check()?;
    algorithm.check(dim)?;
    let variables = structure.map_or_else(|| vec![positions(dim)], |s| s.variables().to_vec());
    let width = variables.iter().map(VariableInfo::size).sum();
    check_memory(settings.chains, settings.draws, width)?;
    let seed = settings.seed.unwrap_or_else(|| rand::random::<u32>().into());
    let (progress, abandoned) = (Progress::new(settings.quiet), AtomicBool::new(false));
    let survey = Survey::new(algorithm, seed, &mut Target::new(&mut *evaluator(), structure, dim));
    let job =
        Job { survey, algorithm, dim, structure, evaluator, seed, width, progress, abandoned };

    let numbers = 0..settings.chains;
    let in_parallel = || numbers.clone().into_par_iter().map(|k| job.chain(k)).collect();
    let chains: Vec<_> = match settings.threads.map(|threads| threads.min(settings.chains)) {
        Some(1) => numbers.map(|k| job.chain(k)).collect(),
        None => in_parallel(),
        Some(threads) => rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|error| Error::Inference(format!("cannot start {threads} threads: {error}")))?
            .install(in_parallel),
    };
    let chains = chains.into_iter().collect::<Result<_, _>>()?;
    Ok(Run { sampler: algorithm.name().to_owned(), seed, variables, chains })
}

/// What is learned once for all chains.
pub struct Survey {
    pub landings: Vec<Landing>,
    gradient_evaluations: u64,
}

impl Survey {
    pub fn new(algorithm: &dyn Algorithm, seed: u64, target: &mut Target) -> Self {
        let is_wanted =
            algorithm.surveys() && algorithm.settings().init.is_random() && target.dim > 0;
        let landings =
            if is_wanted { survey(target, &mut generator(seed, usize::MAX)) } else { Vec::new() };
        Self { landings, gradient_evaluations: target.gradient_evaluations }
    }
}

/// The one variable of a density without names.
fn positions(dim: usize) -> VariableInfo {
    let axes = vec![Axis { name: None, length: dim, labels: None }];
    VariableInfo { name: "x".to_owned(), axes, kind: Kind::Real, role: Role::Parameter }
}

/// Asks for the memory of all chains at once, as each alone may be granted where all cannot be.
fn check_memory(chains: usize, draws: usize, width: usize) -> Result<(), Error> {
    let draw = width as f64 * size_of::<f64>() as f64 + size_of::<Statistics>() as f64;
    let bytes = chains as f64 * (draws as f64 * draw + size_of::<Chain>() as f64);
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(bytes as usize);
    // An allocation that is never used may be optimised away.
    std::hint::black_box(&probe);
    granted.map_err(|_| {
        Error::Settings(format!(
            "{chains} chains of {draws} draws of {width} values need {:.1} GB, which is more \
             memory than there is; keep fewer `draws`, and use `thin` to run for as long",
            bytes / 1e9
        ))
    })
}

/// Sets a flag when dropped, unless it is forgotten first.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Job<'_> {
    fn chain(&self, number: usize) -> Result<Chain, Error> {
        let on_failure = SetOnDrop(&self.abandoned);
        let settings = self.algorithm.settings();
        let mut rng = generator(self.seed, number);
        let mut evaluator = (self.evaluator)();
        let mut target = Target::new(&mut *evaluator, self.structure, self.dim);
        let start = settings.init.of_chain(number, &self.survey.landings);
        let mut kernel = begin(self.algorithm, &start, &mut target, &mut rng)?;
        let mut progress = self.progress.as_ref().map(|run| run.of_chain(number, settings.draws));
        let mut goes_on = |kept| {
            progress.iter_mut().for_each(|progress| progress.tick(kept));
            !self.abandoned.load(Ordering::Relaxed)
        };

        let mut chain = Chain::default();
        while kernel.is_warming_up() && goes_on(0) {
            kernel.advance(&mut target, &mut rng);
            chain.warmup += 1;
        }
        let failed_in_warmup = target.evaluator.failed_solves();
        chain.values = vec![0.0; settings.draws * self.width];
        chain.statistics.reserve_exact(settings.draws);
        while chain.statistics.len() < settings.draws && goes_on(chain.statistics.len()) {
            let kept = chain.statistics.len();
            // A divergence counts against the fit even if its draw is thinned away.
            let mut diverged = false;
            for _ in (1..settings.thin).take_while(|_| goes_on(kept)) {
                diverged |= kernel.advance(&mut target, &mut rng).diverged;
            }
            let statistics = kernel.advance(&mut target, &mut rng);
            chain
                .statistics
                .push(Statistics { diverged: diverged | statistics.diverged, ..statistics });
            let values = &mut chain.values[kept * self.width..][..self.width];
            target.evaluator.values(kernel.position(), &mut rng, values);
        }
        let surveying = if number == 0 { self.survey.gradient_evaluations } else { 0 };
        chain.gradient_evaluations = target.gradient_evaluations + surveying;
        chain.failed_solves = target.evaluator.failed_solves() - failed_in_warmup;
        std::mem::forget(on_failure);
        Ok(chain)
    }
}

/// Begins a chain of `algorithm`, or one that stands still where there is nothing to sample.
pub fn begin(
    algorithm: &dyn Algorithm,
    start: &Start,
    target: &mut Target,
    rng: &mut Generator,
) -> Result<Box<dyn Kernel>, Error> {
    if target.dim > 0 {
        return algorithm.begin(start, target, rng);
    }
    Ok(Box::new(Still { log_density: start.point(target, rng)?.log_density }))
}

/// The chain of a model without parameters, whose draws differ only in their random values.
struct Still {
    log_density: f64,
}

impl Kernel for Still {
    fn advance(&mut self, _: &mut Target, _: &mut Generator) -> Statistics {
        super::without_trajectory(self.log_density, 1.0)
    }

    fn is_warming_up(&self) -> bool {
        false
    }

    fn position(&self) -> &[f64] {
        &[]
    }
}
