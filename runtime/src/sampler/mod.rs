//! The Markov chain samplers.
//!
//! Each is a settings type that implements `chain::Algorithm`, and a `chain::Kernel` that holds
//! one chain's state. They share `chain` to run, `adapt` to warm up and `hamiltonian` to move.

#![allow(dead_code, unused, clippy::all, reason = "the other samplers are on their way")]

mod adapt;
mod chain;
mod closure;
mod hamiltonian;
mod matrix;
mod metric;
mod nuts;
mod random;
mod target;
mod vector;

pub use chain::Init;
pub use closure::DensityFn;
pub use nuts::Nuts;
