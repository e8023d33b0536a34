//! Hamiltonian Monte Carlo with trajectories of a set length.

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

/// Limits the trajectories whose length is learned.
const MAX_DEPTH: u8 = 10;

/// Hamiltonian Monte Carlo. Whatever is not set is learned in warm-up, as for [`Nuts`](crate::Nuts).
#[derive(Clone, Debug)]
#[must_use]
pub struct Hmc {
    settings: Settings,
    target_accept: f64,
    step_size: Option<f64>,
    steps: Option<usize>,
    jitter: Option<f64>,
}

impl Default for Hmc {
    fn default() -> Self {
        let settings = Settings::default();
        Self { settings, target_accept: 0.8, step_size: None, steps: None, jitter: None }
    }
}

impl Hmc {
    shared_methods!();

    /// Fixes the step size. The metric is then the identity, on the model as it is written.
    pub fn step_size(mut self, size: f64) -> Self {
        self.step_size = Some(size);
        self
    }

    /// Fixes the number of leapfrog steps in a trajectory.
    pub fn steps(mut self, steps: usize) -> Self {
        self.steps = Some(steps);
        self
    }

    /// Shortens the steps of each trajectory by a random share of up to this, so that it does not
    /// keep returning to its start. By default it is 0.5 if `steps` is set, and otherwise 0, as
    /// learned lengths vary anyway.
    pub fn jitter(mut self, share: f64) -> Self {
        self.jitter = Some(share);
        self
    }

    /// Sets the mean acceptance that a learned step size aims for; 0.8 by default.
    pub fn target_accept(mut self, target: f64) -> Self {
        self.target_accept = target;
        self
    }
}

impl Algorithm for Hmc {
    fn name(&self) -> &'static str {
        "HMC"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, _: usize) -> Result<(), Error> {
        require_probability("target_accept", self.target_accept)?;
        require_positive("step_size", self.step_size.unwrap_or(1.0))?;
        let (steps, jitter) = (self.steps.unwrap_or(1), self.jitter.unwrap_or(0.0));
        require((1..=1 << 30).contains(&steps), "steps", "from 1 to 2^30", steps)?;
        require((0.0..1.0).contains(&jitter), "jitter", "at least 0 and below 1", jitter)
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
        let lengths = self.steps.map_or(Lengths::Learned, |steps| Lengths::Fixed(steps as u32));
        let jitter = self.jitter.unwrap_or(if self.steps.is_some() { 0.5 } else { 0.0 });
        Ok(Box::new(Hamiltonian::new(begun, lengths, MAX_DEPTH, jitter)))
    }
}
