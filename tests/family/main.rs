//! The family of samplers on compiled models, discrete parameters, and do-notation.

mod discrete;
mod gibbs;
mod monadic;
mod samplers;
mod support;
