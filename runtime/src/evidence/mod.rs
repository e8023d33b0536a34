//! The evidence of a model: the probability of its observations, averaged over its prior.
//!
//! `smc` and `nested` carry a population from the prior, which `prior` draws, to the posterior.
//! `bridge` starts from the draws of a sampler.

mod bridge;
mod estimate;
mod explore;
mod moves;
mod nested;
mod prior;
mod smc;

pub use bridge::Bridge;
pub use estimate::{Evidence, EvidenceFit};
pub use nested::NestedSampling;
pub use smc::Smc;
