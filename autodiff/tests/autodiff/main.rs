//! The crate's integration tests, in one binary.

mod dual;
mod modes;
mod primitives;
mod tape;
