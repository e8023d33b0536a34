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

pub use centring::Centring;
pub use climb::Climb;
pub use covariance::Covariance;
pub use fisher::{Evidence, Fitter};
pub use mode::{Landing, approach, survey};
pub use schedule::Schedule;
pub use step_size::SizeSearch;
pub use warmup::Warmup;
pub use window::Window;
