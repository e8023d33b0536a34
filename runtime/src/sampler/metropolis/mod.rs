//! Metropolis-Hastings: the settings, and the test that all its kinds of proposal share.

mod joint;
mod single_site;
mod user;

use super::{
    chain::{Algorithm, Kernel, Settings, Start, require_positive, shared_methods},
    random::{Generator, acceptance, happens},
    target::{Point, Target},
};
use crate::Error;
use joint::Joint;
use single_site::SingleSite;
use std::sync::Arc;
use user::{Proposal, UserWalk};

/// Random-walk Metropolis, which needs no gradient. By default it moves all coordinates at once,
/// and learns their covariance in warm-up.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Metropolis {
    settings: Settings,
    scale: Option<f64>,
    single_site: bool,
    proposal: Option<Proposal>,
}

impl Metropolis {
    shared_methods!();

    /// Fixes the standard deviation of a proposal in every unconstrained coordinate.
    pub fn scale(mut self, scale: f64) -> Self {
        self.scale = Some(scale);
        self
    }

    /// Moves one coordinate at a time, each with a scale of its own. A transition tries them all.
    pub fn single_site(mut self) -> Self {
        self.single_site = true;
        self
    }

    /// Proposes by a function of your own, on the unconstrained scale.
    ///
    /// `propose(current, proposed, rng)` changes `proposed`, which begins as a copy of `current`.
    /// It returns the Hastings correction `ln q(current | proposed) - ln q(proposed | current)`,
    /// which is 0 for a symmetric proposal.
    pub fn proposal(
        mut self,
        propose: impl Fn(&[f64], &mut [f64], &mut dyn rand::Rng) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.proposal = Some(Proposal(Arc::new(propose)));
        self
    }

    pub(super) fn default_warmup(&self, dim: usize) -> usize {
        // A covariance needs effective draws in proportion to `dim`, and each takes as many steps.
        let is_joint = !self.single_site && self.proposal.is_none();
        if is_joint { 2000 + 60 * dim.min(100).pow(2) } else { 1000 }
    }
}

impl Algorithm for Metropolis {
    fn name(&self) -> &'static str {
        "Metropolis"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, _: usize) -> Result<(), Error> {
        if self.proposal.is_some() && (self.scale.is_some() || self.single_site) {
            let message = "`proposal` replaces `scale` and `single_site`; set one or the other";
            return Err(Error::Settings(message.to_owned()));
        }
        require_positive("scale", self.scale.unwrap_or(1.0))
    }

    fn uses_gradient(&self) -> bool {
        false
    }

    fn as_update(&self) -> Option<super::Update> {
        Some(self.clone().into())
    }

    fn begin(
        &self,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Box<dyn Kernel>, Error> {
        let walker = Walker::new(start.point(target, rng)?);
        let warmup = self.settings.warmup.unwrap_or(self.default_warmup(target.dim));
        Ok(match &self.proposal {
            Some(proposal) => Box::new(UserWalk::new(walker, proposal, warmup)),
            None if self.single_site => Box::new(SingleSite::new(walker, self.scale, warmup)),
            None => Box::new(Joint::new(walker, self.scale, warmup)),
        })
    }
}

/// A point, and the one that is proposed in its place.
struct Walker {
    point: Point,
    trial: Point,
}

impl Walker {
    fn new(point: Point) -> Self {
        Self { trial: point.clone(), point }
    }

    fn test(&mut self, correction: f64, target: &mut Target, rng: &mut Generator) -> f64 {
        test(&mut self.point, &mut self.trial, correction, target, rng)
    }
}

/// Evaluates `trial`, and swaps it with `point` with the probability that is returned.
#[inline]
pub fn test(
    point: &mut Point,
    trial: &mut Point,
    correction: f64,
    target: &mut Target,
    rng: &mut Generator,
) -> f64 {
    target.evaluate(trial);
    // A chain would never leave a pole.
    let probability = match trial.log_density.is_finite() {
        true => acceptance(trial.log_density - point.log_density + correction),
        false => 0.0,
    };
    let accepted = happens(rng, probability);
    target.visit(&trial.position, true);
    target.decide(&trial.position, accepted);
    if accepted {
        std::mem::swap(point, trial);
    }
    probability
}
