//! What a model says after a fit: the log likelihood of its observations, and simulated ones.
//!
//! All of it comes from the model's one `Generative` program. Each task keeps the slice of it that
//! writes what the task wants, and runs that on batches of draws.

mod freeze;
mod likelihood;
mod new_rows;
mod prediction;
mod simulation;
mod slice;
mod task;

pub(super) use likelihood::Likelihood;
pub(super) use prediction::predict;
pub(super) use simulation::{observed, parameters, posterior_predictive, prior};
pub(super) use slice::slice;
pub(super) use task::Task;
