//! Vector lanes and the numerical routines that compiled models call.
//!
//! A model's crate pays in compile time for whatever is generic or inline here, so only the lanes
//! and the ODE stepper are. The rest is compiled once and picks its instruction set when called.
//!
//! Matrices are row-major slices, which may be longer than their dimensions need. A function named
//! `*_reverse` takes the adjoint of a result and **adds** to the adjoints of the inputs.

pub mod access;
mod buffer;
mod hidden_markov;
mod lanes;
mod linear;
pub mod ode;
mod rows;
mod scratch;
mod slices;

pub use buffer::Buffer;
pub use hidden_markov::hidden_markov;
pub use lanes::{
    Lanes, Ln1pSum, LnSum, Narrow, Positions, Wide, erfc, ln_normal_cdf, normal_hazard, powf, tanh,
};
pub use linear::{
    cholesky, cholesky_reverse, ln_det, ln_det_reverse, product, product_reverse, solve,
    solve_lower, solve_lower_reverse, solve_reverse,
};
pub use rows::{Column, factor_rows, merge_rows};
pub use scratch::Scratch;
