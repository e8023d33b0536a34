//! Models through the public interface: their data, draws, starting points and predictions.

mod allocation;
mod data;
mod draws;
mod likelihood;
mod lints;
mod prediction;
mod simulation;
mod starts;
mod support;
