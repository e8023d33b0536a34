//! The kernels against closed forms, plain references and finite differences.

mod hidden_markov;
mod lanes;
mod linear;
mod ode;
mod rows;
#[cfg(feature = "stiff")]
mod stiff;
mod support;
