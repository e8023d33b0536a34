//! What a `prob!` model runs on. Only generated code and tests should name anything here.
//!
//! The gradient and the draws come from the model's [`Code`]. Everything that is rare or slow, such
//! as wording an error, comes from interpreting its `Description`, which costs no compile time.

mod batch;
mod blueprint;
mod code;
mod conversion;
mod discrete;
mod evaluator;
mod explain;
mod generative;
mod host;
mod inputs;
mod inverse;
mod layout;
mod model;
mod network;
mod reference;
mod routines;
mod session;

pub use blueprint::{Blueprint, Outside};
pub use code::*;
pub use conversion::{Field, Fields, FromNumber, GenericOverReal, seeded};
pub(crate) use discrete::{Conditionals, Parameter, Simplex, Support};
pub use evaluator::CompiledEvaluator;
pub use host::RoutineHost;
pub use model::Compiled;
pub(crate) use network::{Conjugate, Scratch};
pub use reference::Reference;
pub use routines::Routines;
