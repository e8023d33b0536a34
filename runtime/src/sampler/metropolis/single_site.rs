//! A random walk in one coordinate at a time.

use super::Walker;
use crate::Statistics;
use crate::sampler::{
    adapt::SizeSearch,
    chain::{Kernel, without_trajectory},
    random::Generator,
    target::{Point, Target},
};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The best rate in one dimension (Gelman, Roberts and Gilks, 1996).
pub const TARGET_ACCEPT: f64 = 0.44;

/// A move that gains this much log density shows that the chain has yet to reach the posterior.
const LEAP: f64 = 10.0;

pub struct SingleSite {
    pub(super) walker: Walker,
    pub(super) scales: Vec<f64>,
    /// One for each coordinate, unless the scale is fixed.
    searches: Vec<SizeSearch>,
    pub(super) warmup_left: usize,
    /// The sweeps since the last leap.
    pub(super) calm: usize,
}

impl SingleSite {
    pub(super) fn new(walker: Walker, scale: Option<f64>, warmup: usize) -> Self {
        let dim = walker.point.position.len();
        let searches = vec![SizeSearch::new(1.0, 1e100); if scale.is_some() { 0 } else { dim }];
        Self {
            walker,
            scales: vec![scale.unwrap_or(1.0); dim],
            searches,
            warmup_left: warmup,
            calm: 0,
        }
    }
}

impl Kernel for SingleSite {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        let (walker, mut total) = (&mut self.walker, 0.0);
        walker.trial.position.assign(&walker.point.position);
        for (i, scale) in self.scales.iter_mut().enumerate() {
            walker.trial.position[i] += *scale * rng.sample::<f64, _>(StandardNormal);
            let before = walker.point.log_density;
            let acceptance = walker.test(0.0, target, rng);
            walker.trial.position[i] = walker.point.position[i];
            total += acceptance;
            if let (1.., Some(search)) = (self.warmup_left, self.searches.get_mut(i)) {
                // On a slope half of all proposals are accepted, however small they are.
                if walker.point.log_density > before + LEAP {
                    search.restart(2.0 * *scale);
                    self.calm = 0;
                }
                let next = search.update(acceptance - TARGET_ACCEPT);
                *scale = if self.warmup_left == 1 { search.settled() } else { next };
            }
        }
        self.calm += 1;
        self.warmup_left = self.warmup_left.saturating_sub(1);
        without_trajectory(walker.point.log_density, total / self.scales.len() as f64)
    }

    fn is_warming_up(&self) -> bool {
        self.warmup_left > 0
    }

    fn point(&mut self) -> &mut Point {
        &mut self.walker.point
    }
}
