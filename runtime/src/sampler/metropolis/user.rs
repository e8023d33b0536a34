//! Metropolis-Hastings with a proposal that the user wrote.

use super::Walker;
use crate::Statistics;
use crate::sampler::{
    chain::{Kernel, without_trajectory},
    random::Generator,
    target::{Point, Target},
};
use std::{fmt, sync::Arc};

type Propose = dyn Fn(&[f64], &mut [f64], &mut dyn rand::Rng) -> f64 + Send + Sync;

#[derive(Clone)]
pub struct Proposal(pub Arc<Propose>);

impl fmt::Debug for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Proposal")
    }
}

pub struct UserWalk {
    walker: Walker,
    proposal: Proposal,
    warmup_left: usize,
}

impl UserWalk {
    pub(super) fn new(walker: Walker, proposal: &Proposal, warmup: usize) -> Self {
        Self { walker, proposal: proposal.clone(), warmup_left: warmup }
    }
}

impl Kernel for UserWalk {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        let Walker { point, trial } = &mut self.walker;
        trial.position.assign(&point.position);
        let correction = (self.proposal.0)(&point.position, &mut trial.position, rng);
        let acceptance = self.walker.test(correction, target, rng);
        self.warmup_left = self.warmup_left.saturating_sub(1);
        without_trajectory(self.walker.point.log_density, acceptance)
    }

    fn is_warming_up(&self) -> bool {
        self.warmup_left > 0
    }

    fn point(&mut self) -> &mut Point {
        &mut self.walker.point
    }
}
