//! The stiff solver against SciPy, closed forms and finite differences.

use crate::ode::{INPUTS, pull_back, rate};
use crate::support::{Random, added, assert_all_close, assert_close, assert_gradient, dot, within};
use probity_kernels::ode::Settings;
use probity_kernels::ode::stiff::{Record, reverse, solve};

const TIGHT: Settings = Settings { relative: 1e-10, absolute: 1e-14, max_steps: 10_000 };

const CONSTANTS: [f64; 3] = [0.04, 1e4, 3e7];

/// A time, Robertson's states, and their derivatives by the logarithm of each constant. From
/// SciPy 1.17's `Radau` on the sensitivity equations, at a relative tolerance of 1e-11.
#[rustfmt::skip]
const ROBERTSON: [(f64, [f64; 3], [[f64; 3]; 3]); 4] = [
    (0.4, [9.851721139e-01, 3.386395379e-05, 1.479402219e-02], [
        [-1.42381026e-02, 9.54238143e-04, -4.74952991e-04],
        [1.56101762e-05, -2.13096103e-06, -1.58701233e-05],
        [1.42224925e-02, -9.52107182e-04, 4.90823114e-04],
    ]),
    (40.0, [7.158270687e-01, 9.185534765e-06, 2.841637457e-01], [
        [-1.69902351e-01, 1.37308080e-01, -6.86506527e-02],
        [1.83647850e-06, -2.35719211e-06, -3.41417853e-06],
        [1.69900514e-01, -1.37305723e-01, 6.86540668e-02],
    ]),
    (4000.0, [1.832022578e-01, 8.942371253e-07, 8.167968480e-01], [
        [-1.90002847e-01, 1.88088616e-01, -9.40444017e-02],
        [-2.39746069e-07, 2.31268734e-07, -5.62753983e-07],
        [1.90003087e-01, -1.88088847e-01, 9.40449645e-02],
    ]),
    (400000.0, [4.938274521e-03, 1.984994088e-08, 9.950617056e-01], [
        [-9.45334932e-03, 9.45027194e-03, -4.72514536e-03],
        [-1.83363142e-08, 1.83250715e-08, -1.90875443e-08],
        [9.45336765e-03, -9.45029027e-03, 4.72516445e-03],
    ]),
];

fn robertson(_: f64, z: &[f64], k: &[f64], out: &mut [f64]) {
    let flows = [k[0] * z[0], k[1] * z[1] * z[2], k[2] * z[1] * z[1]];
    out.copy_from_slice(&[flows[1] - flows[0], flows[0] - flows[1] - flows[2], flows[2]]);
}

fn robertson_back(_: f64, z: &[f64], k: &[f64], w: &[f64], dz: &mut [f64], dk: &mut [f64]) {
    let flows = [w[1] - w[0], w[0] - w[1], w[2] - w[1]];
    dz[0] += flows[0] * k[0];
    dz[1] += flows[1] * k[1] * z[2] + flows[2] * 2.0 * k[2] * z[1];
    dz[2] += flows[1] * k[1] * z[1];
    dk[0] += flows[0] * z[0];
    dk[1] += flows[1] * z[1] * z[2];
    dk[2] += flows[2] * z[1] * z[1];
}

fn check_robertson(settings: Settings, t0: f64, tolerance: f64) {
    let (times, record) = (ROBERTSON.map(|row| t0 + row.0), &mut Record::default());
    let (z0, mut out) = ([1.0, 0.0, 0.0], [0.0; 12]);
    assert!(solve::<3>(settings, robertson, &z0, t0, &times, &CONSTANTS, &mut out, record));
    for (position, &found) in out.iter().enumerate() {
        let (_, states, slopes) = ROBERTSON[position / 3];
        let (expected, slopes) = (states[position % 3], slopes[position % 3]);
        let (mut seed, mut dk) = ([0.0; 12], [0.0; 3]);
        seed[position] = 1.0;
        reverse::<3>(robertson_back, &CONSTANTS, &seed, &mut [0.0; 3], &mut dk, None, record);
        let allowed = tolerance * expected;
        assert!(within(found, expected, allowed), "{found:e} against {expected:e}");
        for ((slope, constant), expected) in dk.iter().zip(CONSTANTS).zip(slopes) {
            let found = slope * constant;
            assert!(within(found, expected, allowed), "slope {found:e} against {expected:e}");
        }
    }
}

#[test]
fn robertson_and_its_sensitivities_match_scipy() {
    check_robertson(TIGHT, 0.0, 1e-7);
    check_robertson(TIGHT, 1e6, 1e-7);
    check_robertson(Settings::default(), 0.0, 2e-3);
}

/// `inputs` holds `z0`, `theta`, `t0` and the times.
fn check_adjoints(
    (n, parameters): (usize, usize),
    inputs: &[f64],
    rate: impl Fn(f64, &[f64], &[f64], &mut [f64]),
    pull_back: impl Fn(f64, &[f64], &[f64], &[f64], &mut [f64], &mut [f64]),
) {
    let (t0, outputs) = (n + parameters, inputs.len() - n - parameters - 1);
    let (seed, record) = (Random::new(1).numbers(outputs * n, -1.0, 1.0), &mut Record::default());
    let settings = Settings { relative: 1e-12, ..TIGHT };
    let value = |x: &[f64], record: &mut Record| {
        let (mut out, times) = (vec![0.0; seed.len()], &x[t0 + 1..]);
        assert!(solve::<0>(settings, &rate, &x[..n], x[t0], times, &x[n..t0], &mut out, record));
        dot(&seed, &out)
    };
    value(inputs, record);
    let gradient = added(inputs.len(), |gradient| {
        let (z0, rest) = gradient.split_at_mut(n);
        let (theta, rest) = rest.split_at_mut(parameters);
        let times = Some(&mut rest[1..]);
        let t0_adjoint = reverse::<0>(pull_back, &inputs[n..t0], &seed, z0, theta, times, record);
        rest[0] += t0_adjoint;
    });
    assert_gradient(inputs, &gradient, 1e-5, |x| value(x, record));
}

#[test]
fn adjoints_match_finite_differences() {
    check_adjoints((2, 4), &INPUTS, rate, pull_back);
    let inputs = [0.9, 1e-3, 0.1, 0.04, 1e4, 3e7, 0.0, 0.4, 40.0, 400.0];
    check_adjoints((3, 3), &inputs, robertson, robertson_back);
}

#[test]
fn a_state_at_rest_still_has_sensitivities() {
    // The state stays at `k`, so nothing but the solver's caution keeps the steps short.
    let (times, record) = ([0.0, 0.1, 0.1, 5.0], &mut Record::default());
    let (rate, mut out) =
        (|_, z: &[f64], k: &[f64], out: &mut [f64]| out[0] = k[0] - z[0], [0.0; 4]);
    assert!(solve::<1>(Settings::default(), rate, &[2.0], 0.0, &times, &[2.0], &mut out, record));
    let pull_back = |_, _: &[f64], _: &[f64], w: &[f64], dz: &mut [f64], dk: &mut [f64]| {
        dz[0] -= w[0];
        dk[0] += w[0];
    };
    let (mut z0, mut k) = ([0.0], [0.0]);
    reverse::<1>(pull_back, &[2.0], &[1.0; 4], &mut z0, &mut k, None, record);
    let kept: f64 = times.iter().map(|t| (-t).exp()).sum();
    assert_all_close(&[z0[0], k[0]], &[kept, 4.0 - kept], 1e-4);
}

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
fn a_rate_may_jump_or_end() {
    let infusion = |t, z: f64| if t < 1.0 { 1.0 - z } else { -z };
    let expected = (1.0 - (-1f64).exp()) * (-2f64).exp();
    assert_close(one_state(TIGHT, infusion, 0.0, &[3.0]).1[0], expected, 1e-8);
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
    let patient = Settings { max_steps: usize::MAX, ..Settings::default() };
    let failures = [
        one_state(TIGHT, |_, z| z * z, 1.0, &[0.5, 2.0]),
        one_state(patient, |_, z| z * z, 1.0, &[2.0]),
        one_state(patient, |_, z| z, 1.0, &[1e3]),
        one_state(patient, |t, _| (1.0 - t).sqrt(), 1.0, &[2.0]),
        one_state(TIGHT, |_, _| f64::NAN, 1.0, &[1.0]),
        one_state(TIGHT, |_, z| z, f64::NAN, &[1.0]),
        one_state(TIGHT, |_, z| z, 1.0, &[2.0, 1.0]),
        one_state(TIGHT, |_, z| z, 1.0, &[-1.0]),
        one_state(Settings { max_steps: 5, ..TIGHT }, |_, z| z, 1.0, &[10.0]),
    ];
    for (case, (solved, out)) in failures.into_iter().enumerate() {
        assert!(!solved && out.iter().all(|z| z.is_nan()), "case {case} gave {out:?}");
    }
}

/// Warm-up visits such points.
#[test]
fn wild_constants_give_a_failure_or_conserve_mass() {
    let (mut random, record, mut solved) = (Random::new(2), &mut Record::default(), 0);
    let settings = Settings { max_steps: 2000, ..Settings::default() };
    for reach in [5.0, 50.0, 700.0].repeat(100) {
        let k: Vec<f64> = random.numbers(3, -reach, reach).iter().map(|x| x.exp()).collect();
        let mut out = [0.0; 3];
        if solve::<3>(settings, robertson, &[1.0, 0.0, 0.0], 0.0, &[40.0], &k, &mut out, record) {
            assert_close(out.iter().sum(), 1.0, 1e-4);
            solved += 1;
        }
    }
    assert!(solved >= 150, "only {solved} were solved");
}
