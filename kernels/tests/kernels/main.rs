//! The kernels against closed forms, plain references and finite differences.

mod lanes;
mod rows;
mod support;
