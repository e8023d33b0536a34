//! Initial value problems and their derivatives.
//!
//! [`solve`] takes adaptive Dormand-Prince 5(4) steps and interpolates between them. [`reverse`]
//! differentiates those very steps, with their sizes held fixed. Both are generic so that the
//! right-hand side is inlined; `N` is the number of states, or 0 if only the run decides it.
//!
//! With the feature `stiff`, the module `stiff` has the same three names for stiff problems.

mod record;
mod stepper;
#[cfg(feature = "stiff")]
pub mod stiff;
mod tableau;

pub use record::Record;
pub use stepper::{reverse, solve};

/// How accurately to solve, and when to give up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The error allowed in one step, as a share of each state.
    pub relative: f64,
    /// The error allowed in one step beyond that share.
    pub absolute: f64,
    /// The most steps to try between two output times.
    pub max_steps: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { relative: 1e-6, absolute: 1e-6, max_steps: 100_000 }
    }
}

/// Whether the problem can be started: finite, with times that never go back.
fn is_well_posed(z0: &[f64], t0: f64, times: &[f64]) -> bool {
    let times = || std::iter::once(&t0).chain(times);
    times().chain(z0).all(|value| value.is_finite()) && times().is_sorted()
}
