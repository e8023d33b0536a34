//! Numbers and their derivatives.

mod dense;
mod dual;
mod float;
pub mod graph;
mod iterative;
mod primitive;
mod real;
mod scalar;
pub mod stable;

pub use dense::DenseMatrix;
pub use dual::Dual;
pub use num_traits::Float;
pub use primitive::Primitive;
pub use real::*;
pub use scalar::{Arrays, Comparison, Scalar};
