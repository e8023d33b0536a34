//! Numbers and their derivatives.

mod dense;
mod derivatives;
mod dual;
mod float;
pub mod graph;
mod iterative;
mod primitive;
mod real;
mod scalar;
pub mod stable;
mod tape;

pub use dense::DenseMatrix;
pub use derivatives::{LengthError, gradient, hessian, hessian_vector_product, jacobian, jvp, vjp};
pub use dual::Dual;
pub use num_traits::Float;
pub use primitive::Primitive;
pub use real::*;
pub use scalar::{Arrays, Comparison, Scalar};
pub use tape::{Tape, Var};
