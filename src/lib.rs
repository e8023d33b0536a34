//! Bayesian models, checked by the compiler.
