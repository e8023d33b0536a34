//! A model with the threads and random numbers of one run.
//!
//! Work is cut into chunks by the model's cost alone, and each chunk has a generator of its own,
//! so a seed fixes the result whatever the threads. Only [`Problem::new`] is generic over the
//! model, so the methods compile once.

use super::settings::Settings;
use crate::compiled::Compiled;
use crate::fit::{Arrangement, Origin};
use crate::sampler::{
    adapt::Centring,
    chain::{PATIENCE, require, variables_of},
    random::{Generator, generator},
    target::Target,
    threads::Threads,
    vector::Vector,
};
use crate::text::{list, quoted};
use crate::{Chain, Draws, Error, Evaluator, LogDensity, Run, Statistics, Structure};
use crate::{VariableInfo, Warning};
use indicatif::{ProgressBar, ProgressFinish};
use rand::Rng;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// The nanoseconds of work that make it worth waking another thread.
const CHUNK: f64 = 2e5;

type NewEvaluator<'m> = Box<dyn Fn() -> Box<dyn Evaluator + 'm> + Sync + 'm>;

pub struct Problem<'m> {
    pub name: &'static str,
    pub dim: usize,
    pub draws: usize,
    pub seed: u64,
    pub structure: Option<Arc<dyn Structure>>,
    /// The quoted name of the first discrete parameter, if there are any; all are summed out.
    pub summed: Option<String>,
    /// What every position is expressed under, if not the model as written.
    pub centring: Option<Centring>,
    pub variables: Vec<VariableInfo>,
    threads: Threads,
    new_evaluator: NewEvaluator<'m>,
    idle: Mutex<Vec<Box<dyn Evaluator + 'm>>>,
    gradient_cost: f64,
    gradient_evaluations: AtomicU64,
    streams: AtomicUsize,
    progress: Option<(ProgressBar, Instant)>,
}

/// What a result says of itself.
pub struct Verdict {
    pub arrangement: Arrangement,
    pub headline: String,
    pub warnings: Vec<Warning>,
}

impl<'m> Problem<'m> {
    pub fn new(
        name: &'static str,
        settings: &Settings,
        model: &'m impl LogDensity,
    ) -> Result<Self, Error> {
        let compiled = model.compiled()?;
        let new_evaluator = Box::new(move || Box::new(model.evaluator()) as Box<dyn Evaluator>);
        Self::erased(name, settings, compiled, model.dim(), model.structure(), new_evaluator)
    }

    fn erased(
        name: &'static str,
        &Settings { draws, seed, threads, quiet }: &Settings,
        compiled: Option<&Compiled>,
        dim: usize,
        structure: Option<Arc<dyn Structure>>,
        new_evaluator: NewEvaluator<'m>,
    ) -> Result<Self, Error> {
        require(draws > 0, "draws", "at least 1", draws)?;
        require(threads != Some(0), "threads", "at least 1", 0)?;
        let discrete = compiled.map(Compiled::discrete).filter(|own| !own.supports.is_empty());
        let owner = |coordinate| Some(quoted(structure.as_ref()?.owner(coordinate)?));
        let summed = discrete.and_then(|discrete| owner(discrete.continuous));
        if let Some(first) =
            summed.as_ref().filter(|_| !discrete.is_some_and(|own| own.is_summed()))
        {
            return Err(Error::Settings(format!(
                "{name} takes only continuous parameters, and {first} cannot be summed out \
                 cheaply; use `Nuts` or `Gibbs`"
            )));
        } else if dim == 0 {
            return Err(Error::Settings(format!(
                "{name} needs a model with a continuous parameter"
            )));
        }
        let bar = || ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let mut problem = Self {
            name,
            dim,
            draws,
            seed: seed.unwrap_or_else(|| rand::random::<u32>().into()),
            variables: variables_of(structure.as_deref(), dim),
            structure,
            summed,
            centring: None,
            threads: Threads::new(threads)?,
            new_evaluator,
            idle: Mutex::default(),
            gradient_cost: 0.0,
            gradient_evaluations: AtomicU64::new(0),
            streams: AtomicUsize::new(0),
            progress: (!quiet).then(|| (bar(), Instant::now())),
        };
        problem.gradient_cost = problem.with_target(|target| target.gradient_cost());
        problem.require_room("draws", draws, problem.width())?;
        Ok(problem)
    }

    /// The number of elements in a draw.
    pub fn width(&self) -> usize {
        self.variables.iter().map(VariableInfo::size).sum()
    }

    /// Refuses a setting that asks for `count` points, with `extra` numbers each, beyond memory.
    pub fn require_room(&self, setting: &str, count: usize, extra: usize) -> Result<(), Error> {
        let numbers = count.saturating_mul(2 * self.dim + extra + 32);
        let mut probe = Vec::<f64>::new();
        let fits = probe.try_reserve_exact(numbers).is_ok();
        // An allocation that is never used may be optimised away.
        std::hint::black_box(&probe);
        require(fits, setting, "small enough to fit in memory", count)
    }

    /// A generator that nothing else has had. Parallel work must not ask for one.
    pub fn rng(&self) -> Generator {
        generator(self.seed, self.streams.fetch_add(1, Relaxed))
    }

    /// Lends an evaluator to `work`.
    pub fn with_target<T>(&self, work: impl FnOnce(&mut Target) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut evaluator = spare.unwrap_or_else(&self.new_evaluator);
        let mut target = Target::new(&mut *evaluator, self.structure.as_deref(), self.dim, true);
        if let Some(centring) = &self.centring {
            centring.apply(&mut target);
        }
        let result = work(&mut target);
        self.gradient_evaluations.fetch_add(target.gradient_evaluations, Relaxed);
        idle().push(evaluator);
        result
    }

    /// Runs `work` in parallel on chunks of items that take about so many `gradients` each.
    pub fn in_chunks<T: Send, U: Send>(
        &self,
        items: &mut [T],
        gradients: f64,
        work: impl Fn(&mut [T], &mut Target, &mut Generator) -> U + Sync,
    ) -> Vec<U> {
        let each = gradients * (self.gradient_cost + 50.0 + 5.0 * self.dim as f64);
        let (length, base) = ((CHUNK / each).ceil().max(1.0) as usize, self.rng().next_u64());
        let run = |(number, chunk): (usize, &mut [T])| {
            self.with_target(|target| work(chunk, target, &mut generator(base, number)))
        };
        let threads = if items.len() > length { &self.threads } else { &Threads::Caller };
        threads.map(items.chunks_mut(length).enumerate().collect(), &run)
    }

    /// Says on a terminal how far a long run has come.
    pub fn report(&self, status: impl FnOnce() -> String) {
        if let Some((bar, began)) = &self.progress
            && !bar.is_hidden()
            && began.elapsed() > PATIENCE
        {
            bar.set_message(format!("{}: {}", self.name, status()));
        }
    }

    /// Names the parameters that have most of a vector's length.
    pub fn names_along(&self, direction: &[f64]) -> String {
        let size =
            |i: usize| if direction[i].is_nan() { f64::INFINITY } else { direction[i].abs() };
        let mut order: Vec<usize> = (0..self.dim).collect();
        order.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let mut names = Vec::new();
        for &i in order.iter().take(100).take_while(|&&i| size(i) >= 0.2 * size(order[0])) {
            let owner = self.structure.as_ref().and_then(|structure| structure.owner(i));
            let name = owner.map_or_else(|| format!("`x[{i}]`"), quoted);
            if !names.contains(&name) {
                names.push(name);
            }
        }
        list(names, 3)
    }

    /// The draws that positions stand for. Each comes with its log density.
    pub fn gather(&self, positions: &[(&Vector, f64)], verdict: Verdict) -> Draws {
        let width = self.width();
        let mut values = vec![0.0; positions.len() * width];
        let mut rows: Vec<_> = values.chunks_mut(width.max(1)).zip(positions).collect();
        self.in_chunks(&mut rows, 0.2, |rows, target, rng| {
            for (row, (position, _)) in rows {
                target.evaluator.values(position, rng, row);
            }
        });
        let statistics =
            |&(_, log_density): &(_, f64)| Statistics { log_density, ..Statistics::UNKNOWN };
        let chain = Chain {
            values,
            statistics: positions.iter().map(statistics).collect(),
            gradient_evaluations: self.gradient_evaluations.load(Relaxed),
            ..Chain::default()
        };
        let (sampler, variables) = (self.name.to_owned(), self.variables.clone());
        let origin = Origin {
            model: self.structure.as_ref().map(|structure| structure.name().to_owned()),
            inherited: Some(verdict.warnings),
            arrangement: verdict.arrangement,
            headline: Some(verdict.headline),
            ..Origin::default()
        };
        let run = Run { sampler, seed: self.seed, variables, chains: vec![chain] };
        Draws::with_origin(run, self.structure.clone(), origin)
    }
}

/// The log density, for a method that needs no gradient here; never NaN.
pub fn log_density(target: &mut Target, position: &[f64], scratch: &mut [f64]) -> f64 {
    target.evaluator.log_density_alone(position, scratch).max(f64::NEG_INFINITY)
}
