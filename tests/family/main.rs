//! The family of samplers on compiled models, discrete parameters, and do-notation.

mod monadic;
mod support;
