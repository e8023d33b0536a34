//! The sweep back through the recorded steps.
//!
//! Collocation carries a change `s` of the state through a step of size `h` by solving
//! `s[i] = s + h sum_j WEIGHTS[i][j] (J[j] s[j] + F[j])`, where `J[j]` and `F[j]` are the rate's
//! derivatives by the state and the parameters at node `j`. This file solves the transpose.

use super::Record;
use super::radau::{STAGES, WEIGHTS};

type PullBack<'a> = &'a mut dyn FnMut(f64, &[f64], &[f64], &[f64], &mut [f64], &mut [f64]);

/// Adds to the adjoints of `z0` and `theta`, and returns that of `t0`.
pub fn sweep(
    pull_back: PullBack<'_>,
    theta: &[f64],
    out_adjoint: &[f64],
    z0_adjoint: &mut [f64],
    theta_adjoint: &mut [f64],
    record: &mut Record,
) -> f64 {
    let n = record.first_rate.len();
    let order = STAGES * n;
    let lengths = [order * order, order, order, n, n, theta_adjoint.len()];
    let [matrix, right, stages, weights, pulled, unused] = record.work.numbers.take(lengths);
    right.fill(0.0);
    unused.fill(0.0);
    // The adjoint of the state is that of the last stage of the step that ends there.
    let last = order - n;
    for (step, states) in record.steps.iter().zip(record.states.chunks_exact(order)).rev() {
        add_rows(&mut right[last..], &out_adjoint[step.outputs.start * n..step.outputs.end * n]);
        for (j, z) in states.chunks_exact(n).enumerate() {
            for rate in 0..n {
                weights.fill(0.0);
                weights[rate] = step.size;
                pulled.fill(0.0);
                pull_back(step.times[j], z, theta, weights, pulled, unused);
                for (state, slope) in pulled.iter().enumerate() {
                    for i in 0..STAGES {
                        matrix[(j * n + state) * order + i * n + rate] = -WEIGHTS[i][j] * slope;
                    }
                }
            }
        }
        matrix.iter_mut().step_by(order + 1).for_each(|entry| *entry += 1.0);
        crate::solve(order, 1, matrix, right, stages, &mut record.elimination);
        for (j, z) in states.chunks_exact(n).enumerate() {
            for (rate, weight) in weights.iter_mut().enumerate() {
                let terms = (0..STAGES).map(|i| WEIGHTS[i][j] * stages[i * n + rate]);
                *weight = step.size * terms.sum::<f64>();
            }
            pull_back(step.times[j], z, theta, weights, pulled, theta_adjoint);
        }
        right[last..].fill(0.0);
        add_rows(&mut right[last..], stages);
    }
    let start = &mut right[last..];
    add_rows(start, &out_adjoint[..record.initial_outputs * n]);
    add_rows(&mut z0_adjoint[..n], start);
    -dot(start, &record.first_rate)
}

/// Adds to the adjoint of each output time.
pub fn add_times(record: &Record, out_adjoint: &[f64], times_adjoint: &mut [f64]) {
    let n = record.first_rate.len();
    let outputs = record.slopes.chunks_exact(n).zip(out_adjoint.chunks_exact(n));
    for (adjoint, (slopes, weights)) in times_adjoint.iter_mut().zip(outputs) {
        *adjoint += dot(slopes, weights);
    }
}

fn add_rows(total: &mut [f64], rows: &[f64]) {
    for row in rows.chunks_exact(total.len()) {
        total.iter_mut().zip(row).for_each(|(total, term)| *total += term);
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
