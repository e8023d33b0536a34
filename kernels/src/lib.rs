//! Vector lanes and the numerical routines that compiled models call.
//!
//! A model's crate pays in compile time for whatever is generic or inline here, so only the lanes
//! and the ODE stepper are. The rest is compiled once and picks its instruction set when called.

mod buffer;
mod lanes;
mod rows;

pub use buffer::Buffer;
pub use lanes::{Lanes, Ln1pSum, LnSum, Narrow, Positions, Wide};
pub use rows::{Column, factor_rows, merge_rows};
