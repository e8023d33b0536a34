//! How well a model predicts data that it has not seen, and how models compare in that.
//!
//! The estimates follow Vehtari, Gelman and Gabry (2017). Variances have the divisor `n`.

mod compare;
mod loo;
mod pointwise;
mod psis;
mod stacking;
mod sums;
mod waic;

pub use compare::{Comparison, ComparisonRow, compare};
pub use loo::Loo;
pub(crate) use psis::smooth_ln_weights;
pub(crate) use sums::ln_mean_exp;
pub use waic::Waic;
