//! Tests of the runtime through its public interface.

mod arviz;
mod binding;
mod comparison;
mod diagnostics;
mod differentiated;
mod files;
mod plots;
mod predictions;
mod reading;
mod summary;
mod support;
