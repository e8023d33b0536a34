//! Modes, normal approximations and estimates of the evidence, against closed forms.

mod conjugate;
mod evidence;
mod hard;
mod modes;
mod normal;
mod parts;
mod results;
mod support;
