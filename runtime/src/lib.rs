//! Data, samplers and diagnostics.

#[macro_use]
mod text;

pub mod approximation;
mod comparison;
#[doc(hidden)]
pub mod compiled;
mod data;
mod density;
mod diagnostics;
mod differentiated;
mod error;
mod evidence;
mod files;
mod fit;
pub mod monadic;
mod plot;
mod run;
mod sampler;
mod variable;

pub use approximation::{
    Advi, AdviFit, Approximation, Laplace as LaplaceApproximation, LaplaceFit, Optimize, Optimum,
    Pathfinder, Stop,
};
pub use comparison::{Comparison, ComparisonRow, Loo, Waic, compare};
#[doc(hidden)]
pub use data::binding;
pub use data::{Data, Factor, Table};
pub use density::{Evaluator, LogDensity, Model, Part, Rows, Standardised, Structure};
pub use diagnostics::{Undefined, Variable};
pub use differentiated::Differentiated;
pub use error::Error;
pub use evidence::{Bridge, Evidence, EvidenceFit, NestedSampling, Smc};
pub use fit::{DivergenceSite, Draws, Fit, Summary, SummaryRow, Warning, WarningKind};
pub use plot::Plot;
pub use run::{Chain, Run, Statistics};
pub use sampler::*;
pub use variable::{Axis, Kind, Role, VariableInfo};
