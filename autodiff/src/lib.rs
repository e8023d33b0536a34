//! Numbers and their derivatives.

mod primitive;
mod scalar;

pub use primitive::Primitive;
pub use scalar::{Arrays, Comparison, Scalar};
