//! Stiff problems, with the signatures of [`ode::solve`](super::solve) and
//! [`ode::reverse`](super::reverse).
//!
//! `diffsol` takes BDF steps. The reverse is the transpose of Radau collocation for the
//! sensitivities on those same steps. It is one linear system a step, so unlike an adjoint
//! equation it needs no restart at each output, and no tolerances for quantities of unknown scale.

mod adjoint;
mod bdf;
mod radau;

use super::Settings;
use crate::Scratch;
use std::ops::Range;

/// What [`solve`] leaves for [`reverse`].
#[derive(Clone, Debug, Default)]
pub struct Record {
    solved: bool,
    first_rate: Vec<f64>,
    /// The outputs at `t0`, which belong to no step.
    initial_outputs: usize,
    steps: Vec<Step>,
    /// For each step, the states at its nodes.
    states: Vec<f64>,
    /// For each output, the derivative of the states by its time.
    slopes: Vec<f64>,
    work: Scratch,
    elimination: Scratch,
}

/// A step of the solver, or the part of one between output times.
#[derive(Clone, Debug)]
struct Step {
    times: [f64; radau::STAGES],
    size: f64,
    /// The outputs at its end.
    outputs: Range<usize>,
}

/// As [`ode::solve`](super::solve), for a stiff problem. `N` is not used.
#[expect(clippy::too_many_arguments, reason = "generated code passes plain slices")]
pub fn solve<const N: usize>(
    settings: Settings,
    mut rate: impl FnMut(f64, &[f64], &[f64], &mut [f64]),
    z0: &[f64],
    t0: f64,
    times: &[f64],
    theta: &[f64],
    out: &mut [f64],
    record: &mut Record,
) -> bool {
    let out = &mut out[..times.len() * z0.len()];
    let rate = &mut |t, z: &[f64], out: &mut [f64]| rate(t, z, theta, out);
    record.solved = bdf::integrate(settings, rate, z0, t0, times, out, record).is_some();
    if !record.solved {
        out.fill(f64::NAN);
    }
    record.solved
}

/// As [`ode::reverse`](super::reverse), after this module's [`solve`]. `N` is not used.
pub fn reverse<const N: usize>(
    mut pull_back: impl FnMut(f64, &[f64], &[f64], &[f64], &mut [f64], &mut [f64]),
    theta: &[f64],
    out_adjoint: &[f64],
    z0_adjoint: &mut [f64],
    theta_adjoint: &mut [f64],
    times_adjoint: Option<&mut [f64]>,
    record: &mut Record,
) -> f64 {
    if !record.solved || record.first_rate.is_empty() {
        return 0.0;
    }
    if let Some(times_adjoint) = times_adjoint {
        adjoint::add_times(record, out_adjoint, times_adjoint);
    }
    adjoint::sweep(&mut pull_back, theta, out_adjoint, z0_adjoint, theta_adjoint, record)
}
