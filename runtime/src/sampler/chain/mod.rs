//! What every sampler shares: its settings, its starting point, and the running of its chains.

mod course;
mod init;
mod progress;
mod runner;
mod running;
mod settings;
mod stepper;

pub use course::{Course, Sampler};
pub use init::{Init, Start};
pub use progress::PATIENCE;
pub use runner::sample;
pub use running::{Running, variables_of};
pub use settings::Settings;
pub(super) use settings::shared_methods;
pub use settings::{require, require_positive, require_probability};
pub use stepper::{Stepper, Transition};

use super::{
    Ladder, Update,
    random::Generator,
    target::{Point, Target},
};
use crate::{Error, Statistics};

/// A sampler with its settings.
pub trait Algorithm: Sync {
    /// The name in a fit.
    fn name(&self) -> &'static str;

    fn settings(&self) -> &Settings;

    /// Refuses the settings of its own that cannot work in `dim` dimensions.
    fn check(&self, dim: usize) -> Result<(), Error>;

    fn uses_gradient(&self) -> bool;

    /// Whether its chains start from a survey of the modes, where no start is given.
    fn surveys(&self) -> bool {
        false
    }

    /// How many series of draws a chain reports in turn.
    fn strands(&self, _dim: usize) -> usize {
        1
    }

    /// The sampler as a block of a Gibbs sampler, if its chain is one point that others may move.
    fn as_update(&self) -> Option<Update> {
        None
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

    /// The transitions for each kept draw, unless the user says.
    fn pace(&self) -> usize {
        1
    }

    /// Where the chain is. Whoever moves it must evaluate it.
    fn point(&mut self) -> &mut Point;

    /// Shows every number that can change after warm-up, to be saved or overwritten.
    fn visit_state(&mut self, visit: Visitor) {
        self.point().visit(visit);
    }

    /// The temperatures, if the chain has any.
    fn ladder(&self) -> Option<Ladder> {
        None
    }
}

pub type Visitor<'a> = &'a mut dyn FnMut(&mut [f64]);

pub fn visit_count(count: &mut usize, visit: Visitor) {
    let mut number = [*count as f64];
    visit(&mut number);
    *count = number[0] as usize;
}

/// The statistics of a transition that follows no Hamiltonian.
pub fn without_trajectory(log_density: f64, acceptance: f64) -> Statistics {
    Statistics { log_density, acceptance, ..Statistics::UNKNOWN }
}
