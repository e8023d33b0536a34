//! Tests of the samplers, on densities written by hand.

mod control;
mod family;
mod nuts;
mod settings;
mod stepper;
mod support;
mod tempering;
