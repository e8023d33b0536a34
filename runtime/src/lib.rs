//! Data, samplers and diagnostics.

mod density;
mod error;
mod fit;
mod run;
mod variable;

pub use density::{Evaluator, LogDensity, Model, Standardised, Structure};
pub use error::Error;
pub use fit::Fit;
pub use run::{Chain, Run, Statistics};
pub use variable::{Axis, Kind, Role, VariableInfo};
