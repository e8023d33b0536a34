//! Estimates and convergence diagnostics for one quantity at a time.
//!
//! R-hat, effective sample sizes and Monte Carlo errors follow Vehtari, Gelman, Simpson, Carpenter
//! and Bürkner (2021). Draws lie chain after chain in one slice.

mod ess;
mod moments;
mod ranks;
mod variable;

pub(crate) use moments::{Moments, e_bfmi, sum_pairs};
pub(crate) use variable::FEWEST_DRAWS;
pub use variable::{Undefined, Variable};
