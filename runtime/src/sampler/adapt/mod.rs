//! Warm-up: finding the posterior, then learning its shape and how far to step in it.

mod centring;
mod climb;
mod covariance;
mod duration;
mod fisher;
mod forest;
mod low_rank;
mod mode;
mod pace;
mod schedule;
mod step_size;
mod warmup;
mod window;

pub use covariance::Covariance;
pub use mode::{Landing, survey};
pub use schedule::Schedule;
pub use step_size::SizeSearch;
pub use warmup::Warmup;
