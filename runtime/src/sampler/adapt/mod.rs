//! Warm-up: finding the posterior, then learning its shape and how far to step in it.

mod centring;
mod climb;
mod duration;
mod fisher;
mod forest;
mod low_rank;
mod mode;
mod schedule;
mod step_size;
mod warmup;
mod window;

pub use mode::{Landing, survey};
pub use warmup::Warmup;
