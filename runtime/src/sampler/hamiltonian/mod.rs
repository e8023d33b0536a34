//! Hamiltonian dynamics, and the two transitions built on it.

mod integrator;
mod kernel;
mod straight;
mod tree;

pub use integrator::{Integrator, Step};
pub use kernel::{Hamiltonian, Lengths};
pub use straight::Straight;
