//! Probability families and constraining transforms.
//!
//! Each family is a plain Rust type, such as [`Normal`]. The module [`generic`] reaches the same
//! formulas by name and on any kind of number, which is how a model compiler uses them.
//!
//! ```
//! use probity_distributions::{Distribution, Poisson};
//!
//! let arrivals = Poisson::new(3.0)?;
//! assert!((arrivals.ln_pdf(0) + 3.0).abs() < 1e-15);
//! let count: u64 = arrivals.sample(&mut rand::rng());
//! # Ok::<(), probity_distributions::ArgumentError>(())
//! ```

mod condition;
mod definition;
mod error;
mod families;
mod family;
mod formulas;
mod mixture;
mod random;
mod signature;
mod standalone;
mod transform;
mod truncation;
mod value;

pub use error::ArgumentError;
#[doc(hidden)]
pub use families::types as family_types;
pub use families::types::*;
pub use rand_distr::Distribution;

/// Families, transforms and their combinations on any number with
/// [`Arrays`](probity_autodiff::Arrays): `f64`, dual numbers or the nodes of a graph.
pub mod generic {
    pub use crate::condition::{Condition, Domain, Subject};
    pub use crate::families::Family;
    pub use crate::mixture::{ln_hurdle, ln_mixture, ln_mixture_of_vectors, ln_zero_inflated};
    pub use crate::signature::{Kind, LocationScale, Size, Slot};
    pub use crate::transform::{Bounds, Constraint};
    pub use crate::truncation::Censoring;
    pub use crate::value::Value;
}
