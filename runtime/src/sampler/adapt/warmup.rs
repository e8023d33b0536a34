//! The warm-up of a Hamiltonian sampler. It watches transitions and retunes their dynamics.

use super::{
    centring::Centring,
    duration::Duration,
    fisher::{Evidence, Fitter},
    mode, pace,
    schedule::Schedule,
    step_size::SizeSearch,
    window::Window,
};
use crate::sampler::{
    chain::Start,
    hamiltonian::{Integrator, Step},
    metric::Metric,
    random::Generator,
    target::{Point, Target},
};
use crate::{Error, Statistics};

/// The largest step, as an angle. Three of them make a U-turn, and larger ones would overshoot it.
const MAX_STEP: f64 = 1.15;
/// The most numbers that a window of more than its least length holds.
const WINDOW_NUMBERS: usize = 1 << 22;

pub struct Warmup {
    pub schedule: Schedule,
    centring: Centring,
    pub duration: Duration,
    /// The transitions that make a draw worth keeping.
    pub pace: usize,
    fitter: Fitter,
    window: Window,
    search: SizeSearch,
    /// Missing if the step size and the metric are fixed.
    target_accept: Option<f64>,
    /// Whether the chain began in the posterior, so that its first draws count too.
    began_at_mode: bool,
    /// Transitions since the last fit, and their steps.
    transitions: f64,
    steps: f64,
}

impl Warmup {
    /// Finds where a chain starts, and its first metric. `length` is the exact length, if given.
    pub fn begin(
        length: Option<usize>,
        step_size: Option<f64>,
        target_accept: f64,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<(Self, Point, Integrator), Error> {
        if let Some(size) = step_size {
            return Self::with_fixed_step(length, size, start, target, rng);
        }
        let mut centring = Centring::as_written(target.dim);
        let (point, metric, began_at_mode) = if let Start::Surveyed(landing) = start {
            centring = landing.centring.clone();
            centring.apply(target);
            let (point, metric) = landing.start(target, rng);
            (point, metric, landing.is_mode)
        } else {
            let point = start.point(target, rng)?;
            let (point, metric) = match length != Some(0) && !target.centred().is_empty() {
                true => mode::approach_recentring(point, &mut centring, target),
                false => approach(point, length, target),
            };
            (point, metric, false)
        };
        let (first_fit, step) = if began_at_mode { (30 + target.dim, 0.7) } else { (5, 0.25) };
        let warmup = Self {
            centring,
            duration: Duration::new(1.0),
            target_accept: Some(target_accept),
            began_at_mode,
            ..Self::new(Schedule::new(length, first_fit), step)
        };
        Ok((warmup, point, Integrator::new(metric, Step::harmonic(step), target.dim)))
    }

    /// The warm-up of textbook HMC, which learns nothing but how long a trajectory should last.
    fn with_fixed_step(
        length: Option<usize>,
        size: f64,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<(Self, Point, Integrator), Error> {
        let (point, _) = approach(start.point(target, rng)?, length, target);
        let warmup = Self::new(Schedule::without_fits(length.unwrap_or(200)), size);
        Ok((
            warmup,
            point,
            Integrator::new(Metric::unit(target.dim), Step::plain(size), target.dim),
        ))
    }

    fn new(schedule: Schedule, step: f64) -> Self {
        Self {
            schedule,
            centring: Centring::as_written(0),
            duration: Duration::default(),
            pace: 1,
            fitter: Fitter::default(),
            window: Window::default(),
            search: SizeSearch::new(step, MAX_STEP),
            target_accept: None,
            began_at_mode: false,
            transitions: 0.0,
            steps: 0.0,
        }
    }

    /// The most doublings worth making now. Long trajectories under a poor metric teach less
    /// than a better metric does.
    pub fn depth_limit(&self) -> u8 {
        match self.schedule.until_fit() {
            Some(_) => (4 + self.schedule.done / 25).min(64) as u8,
            None => u8::MAX,
        }
    }

    /// Learns from a transition, and tunes the integrator for the next.
    pub fn observe(
        &mut self,
        statistics: &Statistics,
        point: &mut Point,
        integrator: &mut Integrator,
        target: &mut Target,
    ) {
        self.schedule.done += 1;
        let Some(target_accept) = self.target_accept else { return };
        self.transitions += 1.0;
        self.steps += f64::from(statistics.steps);
        // Splitting hides the error of a step that is too large, at a price.
        let split = std::mem::take(&mut integrator.splits) as f64 / f64::from(statistics.steps);
        let acceptance = statistics.acceptance * (1.0 - split).max(0.0);
        let mut size = self.search.update(acceptance - target_accept);
        let capacity = (WINDOW_NUMBERS / target.dim).max(50);
        if self.schedule.until_fit().is_none_or(|left| left < capacity) {
            self.window.keep_latest(capacity - 1);
            self.window.push(point);
        }
        if self.schedule.until_fit() == Some(0) {
            size = self.search.settled();
            self.refit(point, integrator, target);
            self.search.restart(size);
        }
        if self.schedule.is_over() {
            size = self.search.settled();
            self.pace = pace::of(&std::mem::take(&mut self.window), self.steps / self.transitions);
        }
        integrator.step = Step::harmonic(size);
    }

    fn refit(&mut self, point: &mut Point, integrator: &mut Integrator, target: &mut Target) {
        let age = self.schedule.age();
        self.window.keep_latest(if self.began_at_mode { age - age / 8 } else { age - age / 3 });
        let is_climbing = self.window.is_climbing();
        if is_climbing {
            self.schedule.forget_half();
            self.began_at_mode = false;
        }
        if self.window.len() >= 15 && !is_climbing {
            self.centring.learn(&mut self.window, point, target);
        }
        let moments = self.window.moments();
        let steps = self.steps / self.transitions;
        let mut missing = usize::MAX;
        if let Some(fitted) = self.fitter.fit(
            Evidence { window: &self.window, moments: &moments },
            steps,
            &integrator.metric,
            target,
        ) {
            integrator.metric = fitted.metric;
            let count = self.window.len() as f64;
            let wanted = 20.0 + 100.0 * fitted.divergence.min(1.0);
            let wanted = wanted.max(60.0 / moments.position.least_efficiency());
            if !is_climbing {
                missing = (wanted - count) as usize;
            }
        }
        self.schedule.after_fit(missing);
        self.duration =
            Duration::new(moments.position.widest(self.window.len(), &integrator.metric));
        (self.transitions, self.steps) = (0.0, 0.0);
    }
}

/// Climbs towards the posterior, unless there is to be no warm-up.
fn approach(point: Point, length: Option<usize>, target: &mut Target) -> (Point, Metric) {
    match length {
        Some(0) => (point, Metric::unit(target.dim)),
        _ => mode::approach(point, target),
    }
}
