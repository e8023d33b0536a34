//! Operators, functions, arrays, reductions, linear algebra and differential equations.

use crate::judge::{Surface, agree, assert_near, draw, has_density, results, standard};
use probity::prelude::*;

prob! {
    model Scalars(k: i64) {
        let a ~ Flat;
        let b ~ Flat;
        pub let operators = [-a * a + 2 * b / 4.0, a - b - 1.0, (a + 3.0) % 1.5, (k / 2) as f64, (k % 2) as f64, (a * 9.0) as i64 as f64];
        pub let methods = [
            a.exp(), a.exp_m1(), (a + 2.0).ln(), a.ln_1p(), (a + 2.0).sqrt(), a.cbrt(), a.powi(-3),
            (a + 2.0).powf(b), a.abs(), a.min(b), a.max(b), a.clamp(-0.1, 0.1), a.sin(), a.cos(), a.tan(),
            a.tanh(), a.atan2(b), a.hypot(b), a.recip(), (a + 2.0).log10(), a.mul_add(b, 1.0), f64::asinh(a),
        ];
        pub let functions = [
            logistic(a), ln_logistic(a), logit(0.5 + a / 4.0), softplus(a), ln_gamma(a + 2.0), erf(a), normal_cdf(a),
        ];
        pub let truths = [a < b, a >= b || k == -7, !(a != a) && k < 0];
        factor(operators[..3].sum() + methods.sum() + functions.sum());
    }

    model Arrays(picks: [usize; m], grid: [[f64; 3]; 2]) {
        let a: [f64; 3] ~ Flat;
        pub let joined = a[1..].concat([7.0; 2]).concat(a[picks]).concat(grid.column(2) * a[..=1]);
        pub let rows = (1..3).rev().map(|i| grid[i - 1] * a[i] - 1.0);
        pub let stepped = (1..8).step_by(3).zip(a).enumerate().map(|(i, (j, x))| (10 * i + j) as f64 + x);
        pub let reduced = [
            a.sum(), a.mean(), a.sd(), a.max_element(), a.min_element(), a.dot(grid[0]), a.product(),
            a.ln_sum_exp(), (1000.0 * a).ln_sum_exp(), rows.sum(), joined.len() as f64,
        ];
        pub let running = a.cumulative_sum();
        pub let shares = a.softmax();
        factor(joined.sum() + reduced.sum() + running.dot(shares) + stepped.sum());
    }

    model Matrices(v: [f64; 2]) {
        let a: [f64; 3] ~ Normal(0.0, 1.0);
        let m = [[4.0 + a[0], a[1]], [a[1], 3.0 + a[2]]];
        let skew = [[a[0], 2.0], [-1.0, a[2]]];
        factor(m.dot(v)[0] + 2.0 * v.dot(skew)[1] + 3.0 * m.dot(skew.transpose())[0][1]);
        factor(m.cholesky()[1][1] + 2.0 * m.cholesky().solve_lower(v)[1]);
        factor(skew.solve(v)[0] + 2.0 * skew.ln_det() + diagonal(v).dot(m)[1][0]);
    }

    model Covariances(x: [f64; 2]) {
        let a: [f64; 3] ~ Normal(0.0, 1.0);
        let [sd, length, period] = a.exp();
        factor(exp_quad_covariance(x, sd, length).sum());
        factor(2.0 * matern12_covariance(x, sd, length)[0][1]);
        factor(3.0 * matern32_covariance(x, sd, length)[1][0]);
        factor(4.0 * matern52_covariance(x, [0.0], sd, length)[1][0]);
        factor(5.0 * periodic_covariance(x, sd, length, period)[0][1]);
    }

    model Oscillator(times: [f64; n], steps: usize) {
        let a: [f64; 2] ~ Normal(0.0, 1.0);
        let rate = a[0].exp();
        let z = ode(|t, z| [z[1], -rate * rate * z[0], t], [a[1], 0.0, 0.0], 1.0, times)
            .tolerance(1e-11, 1e-11)
            .max_steps(steps);
        factor(z.column(0).dot(z.column(2)));
    }
}

#[track_caller]
fn assert_all_near(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (k, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        assert_near(&format!("element {k}"), found, expected, 1e-12 * (1.0 + expected.abs()));
    }
}

#[test]
fn operators_and_methods_are_those_of_rust() {
    let (model, a, b) = (Scalars::new(-7).unwrap(), -0.5_f64, 0.3);
    let found = draw(&model, &[a, b]);
    assert_all_near(&found.operators, &[-0.1, -1.8, 1.0, -3.0, -1.0, -4.0]);
    #[rustfmt::skip]
    assert_all_near(&found.methods, &[
        a.exp(), a.exp_m1(), 1.5_f64.ln(), a.ln_1p(), 1.5_f64.sqrt(), a.cbrt(), -8.0,
        1.5_f64.powf(b), 0.5, a, b, -0.1, a.sin(), a.cos(), a.tan(),
        a.tanh(), a.atan2(b), a.hypot(b), -2.0, 1.5_f64.log10(), 0.85, a.asinh(),
    ]);
    let (odds, half_root_pi) = (a.exp(), std::f64::consts::PI.sqrt() / 2.0);
    let share = odds / (1.0 + odds);
    #[rustfmt::skip]
    assert_all_near(&found.functions, &[
        share, share.ln(), 0.6_f64.ln(), odds.ln_1p(), half_root_pi.ln(),
        -0.520_499_877_813_046_5, 0.308_537_538_725_986_9,
    ]);
    assert_eq!(found.truths, [true; 3]);
    agree(&model, Surface::Smooth);
}

#[test]
fn arrays_are_sliced_gathered_joined_and_reduced() {
    let model = Arrays::new(&[2, 2, 0], &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]).unwrap();
    let found = draw(&model, &[1.0, -2.0, 4.0]);
    assert_eq!(found.joined, [-2.0, 4.0, 7.0, 7.0, 4.0, 4.0, 1.0, 3.0, -12.0]);
    assert_eq!(found.rows, [[15.0, 19.0, 23.0], [-3.0, -5.0, -7.0]]);
    assert_eq!(found.stepped, [2.0, 12.0, 31.0]);
    assert_eq!(found.running, [1.0, -1.0, 3.0]);
    let powers = [1.0, -2.0, 4.0].map(f64::exp);
    let total: f64 = powers.iter().sum();
    assert_all_near(
        &found.reduced,
        &[3.0, 1.0, 3.0, 4.0, -2.0, 9.0, -8.0, total.ln(), 4000.0, 42.0, 9.0],
    );
    assert_all_near(&found.shares, &powers.map(|power| power / total));
    agree(&model, Surface::Smooth);
}

#[test]
fn linear_algebra_matches_the_formulas_for_two_rows() {
    let v = [0.7, -1.3];
    has_density(&Matrices::new(&v).unwrap(), |a| {
        let (top, side, bottom) = (4.0 + a[0], a[1], 3.0 + a[2]);
        let products = (top * v[0] + side * v[1])
            + 2.0 * (2.0 * v[0] + a[2] * v[1])
            + 3.0 * (side * a[2] - top);
        let (corner, determinant) = ((bottom - side * side / top).sqrt(), a[0] * a[2] + 2.0);
        let triangular = corner + 2.0 * (v[1] - side * v[0] / top) / corner;
        let general = (a[2] * v[0] - 2.0 * v[1]) / determinant + 2.0 * determinant.ln();
        standard(a) + products + triangular + general + v[1] * side
    });
}

#[test]
fn covariance_functions_match_their_definitions() {
    has_density(&Covariances::new(&[0.5, 2.0]).unwrap(), |a| {
        let (length, period) = (a[1].exp(), a[2].exp());
        let (r, r3, r5) =
            (1.5 / length, 3.0_f64.sqrt() * 1.5 / length, 5.0_f64.sqrt() * 2.0 / length);
        let wave = (std::f64::consts::PI * 1.5 / period).sin() / length;
        let correlations = 2.0
            + 2.0 * (-0.5 * r * r).exp()
            + 2.0 * (-r).exp()
            + 3.0 * (1.0 + r3) * (-r3).exp()
            + 4.0 * (1.0 + r5 + r5 * r5 / 3.0) * (-r5).exp()
            + 5.0 * (-2.0 * wave * wave).exp();
        standard(a) + (2.0 * a[0]).exp() * correlations
    });
}

#[test]
fn an_ode_matches_its_closed_form() {
    let times = [1.0, 1.5, 1.5, 4.0];
    has_density(&Oscillator::new(&times, 10_000).unwrap(), |a| {
        let term = |&t: &f64| a[1] * (a[0].exp() * (t - 1.0)).cos() * (t * t - 1.0) / 2.0;
        standard(a) + times.iter().map(term).sum::<f64>()
    });
}

#[test]
fn a_failed_solve_rejects_the_position() {
    for (name, value, _) in results(&Oscillator::new(&[50.0], 5).unwrap(), &[1.0, 1.0]) {
        assert_eq!(value, f64::NEG_INFINITY, "{name}");
    }
}
