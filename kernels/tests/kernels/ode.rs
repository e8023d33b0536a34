//! The explicit solver against closed forms and finite differences.

use crate::support::{Random, assert_all_close, assert_close, assert_gradient, dot};
use probity_kernels::ode::{Record, Settings, reverse, solve};

const TIGHT: Settings = Settings { relative: 1e-11, absolute: 1e-11, max_steps: 10_000 };

fn one_state(
    settings: Settings,
    rate: fn(f64, f64) -> f64,
    z0: f64,
    times: &[f64],
) -> (bool, Vec<f64>) {
    let (mut out, record) = (vec![0.0; times.len()], &mut Record::default());
    let rate = |t, z: &[f64], _: &[f64], out: &mut [f64]| out[0] = rate(t, z[0]);
    (solve::<1>(settings, rate, &[z0], 0.0, times, &[], &mut out, record), out)
}

#[test]
fn the_error_follows_the_tolerance_between_steps_too() {
    let times: Vec<f64> = (0..500).map(|k| f64::from(k / 2) / 25.0).collect();
    let expected: Vec<f64> = times.iter().map(|t| t.sin().exp()).collect();
    for tolerance in [1e-4, 1e-7, 1e-11] {
        let settings = Settings { relative: tolerance, absolute: tolerance, max_steps: 100 };
        assert_all_close(
            &one_state(settings, |t, z| z * t.cos(), 1.0, &times).1,
            &expected,
            30.0 * tolerance,
        );
    }
}

#[test]
fn the_rate_is_not_needed_beyond_the_last_time() {
    assert_close(one_state(TIGHT, |t, _| (1.0 - t).sqrt(), 0.0, &[1.0]).1[0], 2.0 / 3.0, 1e-8);
}

#[test]
fn nothing_to_integrate_is_a_success() {
    assert_eq!(one_state(TIGHT, |_, z| z, 3.0, &[]), (true, vec![]));
    assert_eq!(one_state(TIGHT, |_, z| z, 3.0, &[0.0, 0.0]), (true, vec![3.0, 3.0]));
    let relative_only = Settings { absolute: 0.0, ..TIGHT };
    assert_eq!(one_state(relative_only, |_, z| z, 0.0, &[5.0]), (true, vec![0.0]));
}

#[test]
fn failures_fill_the_output_with_nan() {
    let failures = [
        one_state(TIGHT, |_, z| z * z, 1.0, &[0.5, 2.0]),
        one_state(Settings { max_steps: usize::MAX, ..TIGHT }, |_, z| z * z, 1.0, &[2.0]),
        one_state(TIGHT, |_, _| f64::NAN, 1.0, &[1.0]),
        one_state(TIGHT, |_, z| z, f64::NAN, &[1.0]),
        one_state(TIGHT, |_, z| z, 1.0, &[2.0, 1.0]),
        one_state(TIGHT, |_, z| z, 1.0, &[-1.0]),
        one_state(TIGHT, |_, z| z, 1.0, &[f64::INFINITY]),
        one_state(Settings { max_steps: 5, ..TIGHT }, |_, z| z, 1.0, &[10.0]),
    ];
    for (solved, out) in failures {
        assert!(!solved && out.iter().all(|z| z.is_nan()));
    }
}

/// Predators and prey, with a season.
pub fn rate(t: f64, z: &[f64], theta: &[f64], out: &mut [f64]) {
    out[0] = z[0] * (theta[0] - theta[1] * z[1]) + 0.1 * t.sin() * z[0];
    out[1] = z[1] * (theta[3] * z[0] - theta[2]);
}

pub fn pull_back(t: f64, z: &[f64], theta: &[f64], w: &[f64], dz: &mut [f64], dtheta: &mut [f64]) {
    dz[0] += w[0] * (theta[0] - theta[1] * z[1] + 0.1 * t.sin()) + w[1] * theta[3] * z[1];
    dz[1] += w[1] * (theta[3] * z[0] - theta[2]) - w[0] * theta[1] * z[0];
    dtheta[0] += w[0] * z[0];
    dtheta[1] -= w[0] * z[0] * z[1];
    dtheta[2] -= w[1] * z[1];
    dtheta[3] += w[1] * z[0] * z[1];
}

/// `z0`, `theta`, `t0` and five times.
pub const INPUTS: [f64; 12] = [3.0, 0.6, 0.5, 0.3, 0.8, 0.2, 1.0, 1.5, 2.0, 2.001, 7.0, 12.0];

fn check_adjoints<const N: usize>() {
    let (seed, record) = (Random::new(1).numbers(10, -1.0, 1.0), &mut Record::default());
    let value = |x: &[f64], record: &mut Record| {
        let mut out = [0.0; 10];
        assert!(solve::<N>(TIGHT, rate, &x[..2], x[6], &x[7..], &x[2..6], &mut out, record));
        dot(&seed, &out)
    };
    value(&INPUTS, record);
    let (mut z0, mut theta, mut times) = ([1.0; 2], [1.0; 4], [1.0; 5]);
    let t0 = reverse::<N>(
        pull_back,
        &INPUTS[2..6],
        &seed,
        &mut z0,
        &mut theta,
        Some(&mut times),
        record,
    );
    let gradient: Vec<f64> =
        [&z0[..], &theta, &[t0 + 1.0], &times].concat().iter().map(|x| x - 1.0).collect();
    assert_gradient(&INPUTS, &gradient, 1e-6, |x| value(x, record));
}

#[test]
fn adjoints_match_finite_differences() {
    check_adjoints::<2>();
    check_adjoints::<0>();
}

#[test]
fn outputs_at_the_start_have_adjoints_too() {
    let (mut out, record) = ([0.0; 2], &mut Record::default());
    solve::<0>(
        TIGHT,
        |_, z, k, out| out[0] = k[0] * z[0],
        &[3.0],
        0.0,
        &[0.0, 2.0],
        &[0.5],
        &mut out,
        record,
    );
    let (mut z0, mut k, mut times) = ([0.0], [0.0], [0.0; 2]);
    let pull_back = |_, z: &[f64], k: &[f64], w: &[f64], dz: &mut [f64], dk: &mut [f64]| {
        dz[0] += w[0] * k[0];
        dk[0] += w[0] * z[0];
    };
    let t0 =
        reverse::<0>(pull_back, &[0.5], &[1.0, 1.0], &mut z0, &mut k, Some(&mut times), record);
    let e = 1f64.exp();
    let expected = [1.0 + e, 6.0 * e, 1.5, 1.5 * e, -1.5 * (1.0 + e)];
    assert_all_close(&[z0[0], k[0], times[0], times[1], t0], &expected, 1e-9);
}
