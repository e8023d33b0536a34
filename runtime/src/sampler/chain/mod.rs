//! What every sampler shares: its settings, its starting point, and the running of its chains.

mod init;
mod progress;
mod runner;
mod settings;

pub use init::{Init, Start};
pub use runner::sample;
pub use settings::Settings;
pub(super) use settings::{require, shared_methods};

use super::{random::Generator, target::Target};
use crate::{Error, Statistics};

/// A sampler with its settings.
pub trait Algorithm: Sync {
    /// The name in a fit.
    fn name(&self) -> &'static str;

    fn settings(&self) -> &Settings;

    /// Refuses the settings of its own that cannot work in `dim` dimensions.
    fn check(&self, dim: usize) -> Result<(), Error>;

    /// Whether its chains start from a survey of the modes, where no start is given.
    fn surveys(&self) -> bool {
        false
    }

    /// Begins a chain on a target with at least one coordinate.
    fn begin(
        &self,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Box<dyn Kernel>, Error>;
}

/// The state of one chain.
pub trait Kernel: Send {
    /// Makes one transition, and learns from it during warm-up.
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics;

    fn is_warming_up(&self) -> bool;

    fn position(&self) -> &[f64];
}

/// The statistics of a transition that follows no Hamiltonian.
pub fn without_trajectory(log_density: f64, acceptance: f64) -> Statistics {
    let (energy, step_size) = (f64::NAN, f64::NAN);
    Statistics { log_density, acceptance, energy, step_size, ..Statistics::default() }
}
