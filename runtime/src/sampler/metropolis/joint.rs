//! A random walk in all coordinates at once.
//!
//! Its warm-up opens with single-site sweeps, which find the scale of every coordinate however
//! much they differ, and then learns the covariance in growing windows.

use super::{SingleSite, Walker, single_site};
use crate::Statistics;
use crate::sampler::{
    adapt::{Covariance, Schedule, SizeSearch},
    chain::{Kernel, without_trajectory},
    metric::Metric,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};

/// The best rate in many dimensions, and the step that gives it on a standard normal, times the
/// root of the dimension (Roberts, Gelman and Gilks, 1997).
const TARGET_ACCEPT: f64 = 0.234;
const BEST_STEP: f64 = 2.38;
/// The sweeps end once this many in a row have found the chain in the posterior.
const CALM_SWEEPS: usize = 100;

pub struct Joint {
    sites: SingleSite,
    shape: Metric,
    size: f64,
    noise: Vector,
    schedule: Schedule,
    /// The iterations of warm-up that remain if all the sweeps are needed.
    after_sweeps: usize,
    /// Missing if the scale is fixed.
    learning: Option<(Covariance, SizeSearch)>,
}

impl Joint {
    pub(super) fn new(walker: Walker, scale: Option<f64>, warmup: usize) -> Self {
        let dim = walker.point.position.len();
        let sweeps = if scale.is_some() { 0 } else { warmup / 3 };
        let size = scale.unwrap_or(best_size(dim));
        let learning = || (Covariance::new(&vec![1.0; dim]), SizeSearch::new(size, 1e100));
        Self {
            sites: SingleSite::new(walker, None, sweeps),
            shape: Metric::unit(dim),
            size,
            noise: Vector::zeros(dim),
            schedule: Schedule::new(Some(warmup - sweeps), first_fit(dim)),
            after_sweeps: warmup - sweeps,
            learning: scale.is_none().then(learning),
        }
    }

    fn sweep(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        let statistics = self.sites.advance(target, rng);
        if self.sites.calm >= CALM_SWEEPS {
            let length = self.after_sweeps + std::mem::take(&mut self.sites.warmup_left);
            self.schedule = Schedule::new(Some(length), first_fit(target.dim));
        }
        if let (false, Some((covariance, _))) = (self.sites.is_warming_up(), &mut self.learning) {
            let sds = Vector::from_fn(target.dim, |i| self.sites.scales[i] / BEST_STEP);
            *covariance = Covariance::new(&sds);
            self.shape = Metric::Diagonal(sds);
        }
        statistics
    }

    fn learn(&mut self, acceptance: f64, dim: usize) {
        self.schedule.done += 1;
        let Some((covariance, search)) = &mut self.learning else { return };
        let wanted = if dim == 1 { single_site::TARGET_ACCEPT } else { TARGET_ACCEPT };
        self.size = search.update(acceptance - wanted);
        if let Some(left) = self.schedule.until_fit() {
            covariance.add(&self.sites.walker.point.position, acceptance);
            if left == 0 {
                self.size = search.settled();
                if let Some(shape) = covariance.refit(self.size / best_size(dim)) {
                    (self.shape, self.size) = (shape, best_size(dim));
                }
                search.restart(self.size);
                self.schedule.after_short_window();
            }
        }
        if self.schedule.is_over() {
            self.size = search.settled();
        }
    }
}

fn first_fit(dim: usize) -> usize {
    20 + 10 * dim
}

fn best_size(dim: usize) -> f64 {
    BEST_STEP / (dim as f64).sqrt()
}

impl Kernel for Joint {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        if self.sites.is_warming_up() {
            return self.sweep(target, rng);
        }
        let walker = &mut self.sites.walker;
        fill_normal(rng, &mut self.noise);
        self.shape.drift(
            self.size,
            &self.noise,
            &walker.point.position,
            &mut walker.trial.position,
        );
        let acceptance = walker.test(0.0, target, rng);
        if !self.schedule.is_over() {
            self.learn(acceptance, target.dim);
        }
        without_trajectory(self.point().log_density, acceptance)
    }

    fn is_warming_up(&self) -> bool {
        !self.schedule.is_over()
    }

    fn point(&mut self) -> &mut Point {
        self.sites.point()
    }
}
