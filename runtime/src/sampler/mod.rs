//! The Markov chain samplers.
//!
//! Each is a settings type that implements `chain::Algorithm`, and a `chain::Kernel` that holds
//! one chain's state. They share `chain` to run, `control` to stop and resume, `adapt` to warm up
//! and `hamiltonian` to move.

pub(crate) mod adapt;
pub(crate) mod chain;
mod closure;
mod control;
mod ensemble;
mod gibbs;
pub(crate) mod hamiltonian;
mod hmc;
pub(crate) mod matrix;
pub(crate) mod metric;
mod metropolis;
mod nuts;
pub(crate) mod random;
pub(crate) mod target;
mod tempering;
pub(crate) mod threads;
pub(crate) mod vector;

pub use chain::{Init, Stepper, Transition};
pub use closure::DensityFn;
pub use control::Cancel;
pub use ensemble::Ensemble;
pub use gibbs::{Gibbs, State, Update};
pub use hmc::Hmc;
pub use metropolis::Metropolis;
pub use nuts::Nuts;
pub use tempering::{Ladder, ParallelTempering};
