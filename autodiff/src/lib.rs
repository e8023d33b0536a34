//! Numbers and their derivatives.

mod primitive;
mod scalar;
mod special;

pub use primitive::Primitive;
pub use scalar::{Arrays, Comparison, Scalar};
