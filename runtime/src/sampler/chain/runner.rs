//! Runs the chains of any sampler, in parallel, and gathers their draws.
//!
//! A run that may be stopped or saved goes in rounds, after each of which its chains are equally
//! long however few threads there are. The clock decides the rounds, but never a draw.
//! Only [`sample`] is generic over the model, so the samplers compile once.

use super::{
    Course, Running, Sampler,
    progress::{ChainProgress, Progress},
    running::Plan,
};
use crate::fit::Origin;
use crate::sampler::{
    Ladder,
    control::{Checkpoint, Shortfall, Watch},
    threads::Threads,
};
use crate::{Chain, Draws, Error, Evaluator, Fit, LogDensity, Run, Statistics, Structure};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Rounds grow until they take this long.
const ROUND: Duration = Duration::from_millis(200);

pub fn sample<M: LogDensity>(
    sampler: &dyn Sampler,
    model: &M,
) -> Result<(Fit<M>, Vec<Ladder>), Error> {
    let course = sampler.course(model.compiled()?, model.dim())?;
    let (draws, ladders) = run(&course, model.structure(), &|| course.evaluator(model))?;
    Ok((Fit::from_draws(draws), ladders))
}

type NewEvaluator<'m> = &'m (dyn Fn() -> Box<dyn Evaluator + 'm> + Sync);

fn run(
    course: &Course,
    structure: Option<Arc<dyn Structure>>,
    evaluator: NewEvaluator,
) -> Result<(Draws, Vec<Ladder>), Error> {
    let (algorithm, dim) = (&*course.algorithm, course.dim);
    let (settings, control) = (algorithm.settings(), &algorithm.settings().control);
    let watch = control.watch()?;
    let mut checkpoint = control.checkpoint.as_deref().map(Checkpoint::open).transpose()?;
    let saved_seed = checkpoint.as_ref().and_then(Checkpoint::seed);
    let mut plan = Plan::new(algorithm, dim, structure, saved_seed)?;
    check_memory(settings.chains, settings.draws, plan.width)?;
    if let Some(checkpoint) = &mut checkpoint {
        checkpoint.claim(algorithm, plan.seed, &plan.variables)?;
    }
    let progress = Progress::new(settings.quiet);
    if algorithm.surveys() {
        plan.survey(&mut *evaluator());
    }
    let threads = Threads::new(settings.threads.map(|threads| threads.min(settings.chains)))?;
    let job = Job { name: &course.name, plan, watch, threads, abandoned: AtomicBool::new(false) };

    let in_rounds = control.is_in_rounds();
    let begun = job.threads.map(Vec::from_iter(0..settings.chains), &|number| {
        let goal = if in_rounds { 0 } else { settings.draws };
        job.begin(number, evaluator(), progress.as_ref(), goal)
    });
    let begun = begun.into_iter().collect::<Result<Vec<_>, _>>()?;
    let Some(mut chains) = begun.into_iter().collect::<Option<Vec<_>>>() else {
        let reason = job.watch.reason().map_or("", Shortfall::cause);
        return Err(Error::Inference(format!("there are no draws: {reason} during warm-up")));
    };
    if let Some(checkpoint) = &mut checkpoint {
        checkpoint.restore(chains.iter_mut().map(|(running, _)| running).collect())?;
    }

    let mut goal = settings.draws;
    let shortfall = loop {
        job.extend(&mut chains, goal, checkpoint.as_mut())?;
        if chains[0].0.kept() < goal {
            break job.watch.reason();
        }
        let Some(until) = control.until(settings.draws) else { break None };
        let so_far = job.gather(chains.iter().map(|(running, _)| running.chain.clone()), goal);
        match until.next_goal(&so_far) {
            Ok(None) => break None,
            Ok(Some(next)) if check_memory(2 * settings.chains, next, job.plan.width).is_ok() => {
                goal = next;
            }
            Ok(Some(_)) => break Some(Shortfall::Memory),
            Err(shortfall) => break Some(shortfall),
        }
    };
    let ladders = chains.iter().filter_map(|(running, _)| running.kernel.ladder()).collect();
    let kept = chains[0].0.kept().min(goal);
    let mut draws = job.gather(chains.into_iter().map(|(running, _)| running.chain), kept);
    if let Some(shortfall) = shortfall {
        draws = shortfall.mark(draws, goal, job.plan.structure);
    }
    Ok((draws, ladders))
}

struct Job<'a> {
    name: &'a str,
    plan: Plan<'a>,
    watch: Watch,
    threads: Threads,
    /// Set when a chain fails or panics, so that the others do not run on for nothing.
    abandoned: AtomicBool,
}

type Watched<'m, 'p> = (Running<'m>, ChainProgress<'p>);

impl Job<'_> {
    /// Warms a chain up and keeps `goal` draws. Returns nothing if it is stopped in warm-up.
    fn begin<'m, 'p>(
        &self,
        number: usize,
        evaluator: Box<dyn Evaluator + 'm>,
        progress: Option<&'p Progress>,
        goal: usize,
    ) -> Result<Option<Watched<'m, 'p>>, Error> {
        let on_failure = SetOnDrop(&self.abandoned);
        let mut running = self.plan.begin(number, evaluator)?;
        let mut bar = ChainProgress::new(progress, number);
        let draws = self.plan.algorithm.settings().draws;
        let mut goes_on = |kept| {
            bar.tick(kept, draws);
            !self.abandoned.load(Ordering::Relaxed) && self.watch.reason().is_none()
        };
        let is_warm = running.warm_up(|| goes_on(0));
        running.open_stream();
        running.extend(goal, goes_on);
        std::mem::forget(on_failure);
        Ok(is_warm.then_some((running, bar)))
    }

    /// Brings all chains to `goal` draws, or to one lesser length if the run is stopped.
    fn extend(
        &self,
        chains: &mut [Watched],
        goal: usize,
        mut checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(), Error> {
        let round = |chains: &mut [Watched], end: usize, may_stop: bool| {
            self.threads.map(chains.iter_mut().collect(), &|(running, bar): &mut Watched| {
                running.extend(end, |kept| {
                    bar.tick(kept, goal);
                    !may_stop || self.watch.reason().is_none()
                });
            });
        };
        let mut length = 1_usize;
        while chains[0].0.kept() < goal && self.watch.reason().is_none() {
            let (began, end) = (Instant::now(), goal.min(chains[0].0.kept() + length));
            round(chains, end, true);
            if self.watch.reason().is_some() {
                let longest = chains.iter().map(|(running, _)| running.kept()).max();
                round(chains, longest.unwrap_or(0), false);
            }
            length *= if began.elapsed() < ROUND { 2 } else { 1 };
            if let Some(checkpoint) = &mut checkpoint {
                checkpoint.append(chains.iter_mut().map(|(running, _)| running))?;
            }
        }
        checkpoint.map_or(Ok(()), Checkpoint::sync)
    }

    /// The first `kept` draws of each chain.
    fn gather(&self, chains: impl Iterator<Item = Chain>, kept: usize) -> Draws {
        let Plan { algorithm, dim, ref structure, seed, ref variables, width, .. } = self.plan;
        let cut = |mut chain: Chain| {
            chain.statistics.truncate(kept);
            chain.values.truncate(kept * width);
            untangle(chain, algorithm.strands(dim), width)
        };
        let (sampler, variables) = (self.name.to_owned(), variables.clone());
        let run = Run { sampler, seed, variables, chains: chains.map(cut).collect() };
        let model = structure.as_ref().map(|structure| structure.name().to_owned());
        Draws::with_origin(run, structure.clone(), Origin { model, ..Origin::default() })
    }
}

/// Lays series that were drawn in turn end to end. Left in turn, their draws would look
/// uncorrelated at short lags, and the effective sample size would be overstated.
fn untangle(chain: Chain, strands: usize, width: usize) -> Chain {
    if strands == 1 {
        return chain;
    }
    let order = (0..strands).flat_map(|first| (first..chain.statistics.len()).step_by(strands));
    let statistics = order.clone().map(|at| chain.statistics[at]).collect();
    let values = order.flat_map(|at| &chain.values[at * width..][..width]).copied().collect();
    Chain { values, statistics, ..chain }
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
