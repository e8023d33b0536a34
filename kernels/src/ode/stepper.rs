//! The steps forwards and backwards: the only parts that a model's crate compiles.

use super::record::{Step, least_step_size};
use super::tableau::{ERROR, NODES, STAGES, WEIGHTS};
use super::{Record, Settings};

const LAST: usize = STAGES - 1;

/// Repeats the body with each constant, since only unrolled stages can stay in registers.
macro_rules! unrolled {
    ($name:ident in [$($value:literal),*] $body:block) => {$({
        const $name: usize = $value;
        $body
    })*};
}

/// Solves `dz/dt = rate(t, z, theta)` from `z0` at `t0`, and writes `out[time][state]`.
///
/// `rate` overwrites its last argument. The lengths of `z0` and `times` are the numbers of states
/// and outputs; the times must not decrease, and may equal `t0`. On failure `out` is filled with
/// NaN and the result is false.
#[inline(never)]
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
    let n = if N > 0 { N } else { z0.len() };
    if !record.start(&z0[..n], t0, times) {
        return record.finish(false, times, out);
    }
    rate(t0, &z0[..n], theta, &mut record.first_rate[..n]);
    let end = times.last().copied().unwrap_or(t0);
    let (mut t, mut size) = (t0, record.first_step_size(settings, end - t0));
    let (mut output, mut tries, mut most_growth) = (record.initial_outputs, 0, 10.0);

    let mut stack = [[0.0; N]; 2 * STAGES];
    let work = if N > 0 { stack.as_flattened_mut() } else { &mut record.work[..2 * STAGES * n] };
    work[..n].copy_from_slice(&z0[..n]);
    work[STAGES * n..][..n].copy_from_slice(&record.first_rate[..n]);
    while t < end && tries < settings.max_steps && size >= least_step_size(t) {
        tries += 1;
        // The rate may be undefined beyond the last time.
        let next = if t + 1.01 * size < end { t + size } else { end };
        size = next - t;
        let (states, rates) = work.split_at_mut(STAGES * n);
        unrolled!(STAGE in [1, 2, 3, 4, 5, 6] {
            for i in 0..n {
                states[STAGE * n + i] = advance::<STAGE>(states[i], size, &WEIGHTS[STAGE], rates, n, i);
            }
            let time = if STAGE < 5 { t + NODES[STAGE] * size } else { next };
            rate(time, &states[STAGE * n..][..n], theta, &mut rates[STAGE * n..][..n]);
        });
        let error = error(settings, size, states, rates, n);
        if error <= 1.0 {
            let first = output;
            while output < times.len() && times[output] <= next {
                (output, tries) = (output + 1, 0);
            }
            record.steps.push(Step { start: t, size, outputs: first..output });
            record.stages.extend_from_slice(work);
            work.copy_within(LAST * n..STAGES * n, 0);
            work.copy_within((STAGES + LAST) * n.., STAGES * n);
            t = next;
        }
        size *= growth(error).min(most_growth);
        most_growth = if error <= 1.0 { 10.0 } else { 1.0 };
    }
    record.finish(t == end, times, out)
}

/// `from` plus `size` times the weighted sum of the first `COUNT` rates of one state.
#[inline(always)]
fn advance<const COUNT: usize>(
    from: f64,
    size: f64,
    weights: &[f64; STAGES],
    rates: &[f64],
    n: usize,
    state: usize,
) -> f64 {
    let mut change = -0.0;
    for stage in 0..COUNT - 1 {
        change += weights[stage] * rates[stage * n + state];
    }
    // The newest rate comes last, so that the rest is ready when it arrives.
    from + size * change + size * weights[COUNT - 1] * rates[(COUNT - 1) * n + state]
}

/// The greatest error of a state as a share of what is allowed; infinite if anything is not finite.
#[inline(always)]
fn error(settings: Settings, size: f64, states: &[f64], rates: &[f64], n: usize) -> f64 {
    let greater = |a: f64, b: f64| if a > b { a } else { b };
    let mut worst = 0.0;
    for i in 0..n {
        let scale = greater(states[i].abs(), states[LAST * n + i].abs());
        let allowed = settings.absolute + f64::MIN_POSITIVE + settings.relative * scale;
        let error = (advance::<STAGES>(-0.0, size, &ERROR, rates, n, i) / allowed).abs();
        if !(error + scale).is_finite() {
            return f64::INFINITY;
        }
        worst = greater(worst, error);
    }
    worst
}

/// About `0.9 error^(-1/5)`, and at least a fifth.
///
/// The next step waits for this and needs only a rough answer. A number's bits are nearly linear
/// in its logarithm, so dividing them by five gives the root within 4%.
#[inline(always)]
fn growth(error: f64) -> f64 {
    const ONE: u64 = 1f64.to_bits();
    (0.87 * f64::from_bits(ONE + ONE / 5 - error.to_bits() / 5)).max(0.2)
}

/// The reverse of [`solve`], which returns the adjoint of `t0`. After a failure it adds nothing.
///
/// `pull_back(t, z, theta, weights, z_adjoint, theta_adjoint)` adds `weights` times the Jacobians
/// of the rate in `z` and in `theta` to its last two arguments.
#[inline(never)]
pub fn reverse<const N: usize>(
    mut pull_back: impl FnMut(f64, &[f64], &[f64], &[f64], &mut [f64], &mut [f64]),
    theta: &[f64],
    out_adjoint: &[f64],
    z0_adjoint: &mut [f64],
    theta_adjoint: &mut [f64],
    times_adjoint: Option<&mut [f64]>,
    record: &mut Record,
) -> f64 {
    if !record.solved {
        return 0.0;
    }
    if let Some(times_adjoint) = times_adjoint {
        record.add_times_adjoint(out_adjoint, times_adjoint);
    }
    let n = if N > 0 { N } else { record.z0.len() };
    let mut stack = [[0.0; N]; 2 * STAGES];
    let work = if N > 0 { stack.as_flattened_mut() } else { &mut record.work[..2 * STAGES * n] };
    work.fill(0.0);
    // These hold adjoints: of each stage's rate, of the step's start, and of one stage's state.
    let (rates, rest) = work.split_at_mut(STAGES * n);
    let (start, rest) = rest.split_at_mut(n);
    let state = &mut rest[..n];
    for (number, step) in record.steps.iter().enumerate().rev() {
        let states = &record.stages[2 * STAGES * n * number..][..STAGES * n];
        rates.copy_within(..n, LAST * n);
        rates[..LAST * n].fill(0.0);
        state.copy_from_slice(start);
        start.fill(0.0);
        for output in step.outputs.clone() {
            let weights = &record.outputs[output].weights;
            spread::<STAGES>(&out_adjoint[output * n..][..n], 1.0, weights, start, rates);
        }
        unrolled!(STAGE in [6, 5, 4, 3, 2, 1] {
            let (time, at) = (step.start + NODES[STAGE] * step.size, STAGE * n);
            pull_back(time, &states[at..][..n], theta, &rates[at..][..n], state, theta_adjoint);
            spread::<STAGE>(state, step.size, &WEIGHTS[STAGE], start, rates);
            state.fill(-0.0);
        });
    }
    if !record.steps.is_empty() {
        pull_back(record.t0, &record.z0[..n], theta, &rates[..n], start, theta_adjoint);
    }
    let mut t0_adjoint = 0.0;
    for i in 0..n {
        for output in 0..record.initial_outputs {
            start[i] += out_adjoint[output * n + i];
        }
        z0_adjoint[i] += start[i];
        t0_adjoint -= start[i] * record.first_rate[i];
    }
    t0_adjoint
}

/// The reverse of [`advance`], for all states.
#[inline(always)]
fn spread<const COUNT: usize>(
    adjoint: &[f64],
    size: f64,
    weights: &[f64; STAGES],
    from: &mut [f64],
    rates: &mut [f64],
) {
    let n = adjoint.len();
    for i in 0..n {
        from[i] += adjoint[i];
        for stage in 0..COUNT {
            rates[stage * n + i] += size * weights[stage] * adjoint[i];
        }
    }
}
