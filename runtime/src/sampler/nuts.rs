//! The No-U-Turn sampler.

use super::{
    adapt::Warmup,
    chain::{
        Algorithm, Kernel, Settings, Start, require, require_positive, require_probability,
        shared_methods,
    },
    hamiltonian::{Hamiltonian, Lengths},
    random::Generator,
    target::Target,
};
use crate::Error;

/// The No-U-Turn sampler, which suits any posterior that has a gradient and one main mode.
///
/// Where warm-up finds that the U-turns all come at much the same time, nine transitions in ten go
/// straight there, which takes about half the gradients of a search.
#[derive(Clone, Debug)]
#[must_use]
pub struct Nuts {
    settings: Settings,
    target_accept: f64,
    step_size: Option<f64>,
    max_depth: usize,
    lengths: Lengths,
}

impl Default for Nuts {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            target_accept: 0.8,
            step_size: None,
            max_depth: 10,
            lengths: Lengths::Mixed,
        }
    }
}

impl Nuts {
    shared_methods!();

    /// Sets the mean acceptance that warm-up aims for; 0.8 by default. A higher one gives smaller
    /// steps, and so fewer divergences.
    pub fn target_accept(mut self, target: f64) -> Self {
        self.target_accept = target;
        self
    }

    /// Fixes the step size, which gives textbook NUTS: the metric is the identity, on the model as
    /// it is written, and every transition searches for a U-turn.
    pub fn step_size(mut self, size: f64) -> Self {
        self.step_size = Some(size);
        self.always_search()
    }

    /// Limits a trajectory to `2^depth - 1` steps; the depth is 10 by default.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// Searches for a U-turn in every transition, as other implementations of NUTS do.
    pub fn always_search(mut self) -> Self {
        self.lengths = Lengths::Searched;
        self
    }
}

impl Algorithm for Nuts {
    fn name(&self) -> &'static str {
        "NUTS"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, _: usize) -> Result<(), Error> {
        require_probability("target_accept", self.target_accept)?;
        require_positive("step_size", self.step_size.unwrap_or(1.0))?;
        let depth = self.max_depth;
        require((1..=30).contains(&depth), "max_depth", "from 1 to 30", depth)
    }

    fn uses_gradient(&self) -> bool {
        true
    }

    fn surveys(&self) -> bool {
        self.step_size.is_none()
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
        let (length, accept) = (self.settings.warmup, self.target_accept);
        let begun = Warmup::begin(length, self.step_size, accept, start, target, rng)?;
        Ok(Box::new(Hamiltonian::new(begun, self.lengths, self.max_depth as u8, 0.0)))
    }
}
