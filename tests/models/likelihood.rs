//! The log likelihood of each observation, against closed forms.

use crate::support::{assert_close, column, fit_of, ln_normal, shapes};
use probity::LogDensity;
use probity::prelude::*;
use std::cell::Cell;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

fn counted<T: Real>(x: T) -> T {
    CALLS.set(CALLS.get() + 1);
    x
}

prob! {
    model Line(x: [f64; n], y: [Option<f64>; n]) {
        let slope ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        let mean = slope * (x - x.mean());
        y ~ Normal(mean, sigma);
    }

    model Smoothing(y: [f64; n]) {
        let weight ~ Beta(1.0, 1.0);
        let mut level = y[0];
        for t in 1..n {
            y[t] ~ Normal(level, 1.0);
            level += weight * (y[t] - level);
        }
    }

    model Assorted(
        pairs: [[f64; 2]; n],
        flag: [bool; n],
        size: [f64; n],
        series: [f64; steps],
        times: [f64; 2],
        level: [f64; 2],
    ) {
        let m ~ Normal(0.0, 1.0);
        pairs ~ MvNormal([m, 0.0], [[4.0, 0.0], [0.0, m * m]]);
        for i in 0..n {
            if i == 0 {
                flag[i] ~ BernoulliLogit(m);
            } else {
                flag[i] ~ Bernoulli(0.25);
            }
            size[i].ln() ~ Normal(m, 1.0);
        }
        series ~ HiddenMarkov([0.5, 0.5], [[0.0, 1.0], [1.0, 0.0]], |t, k| Normal(m * k as f64, 1.0));
        let path = ode(|t, z| [-m * z[0]], [1.0], 0.0, times).tolerance(1e-12, 1e-12);
        level ~ Normal(path.column(0), 1.0);
    }

    model Counted(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        let mean = self::counted(slope * x);
        for i in 0..n {
            let mut shifted = 1.0;
            shifted += self::counted(mean[i]);
            y[i] ~ Normal(shifted, 1.0);
        }
    }

    model Separated(x: [f64; n], y: [bool; n]) {
        let slope ~ Normal(0.0, 1.0);
        let p = logistic(slope * x);
        y ~ Bernoulli(p);
    }

    model Mean(y: [f64; n]) {
        let mean ~ Normal(0.0, 10.0);
        y ~ Normal(mean, 1.0);
    }
}

#[test]
fn any_block_of_terms_has_the_values_of_the_formula() {
    let x: Vec<f64> = (0..601).map(f64::from).collect();
    let y: Vec<_> = x.iter().map(|&x| (x != 5.0).then_some(x.sin())).collect();
    let structure = Line::new(&x, &y).unwrap().structure().unwrap();
    // More draws than one batch holds, and a last batch that is short.
    let draws: Vec<[f64; 2]> = (0..300).map(|d| [f64::from(d) / 1e4, 1.0 + f64::from(d)]).collect();
    let rows: Vec<&[f64]> = draws.iter().map(|draw| &draw[..]).collect();
    for terms in [0..601, 3..9, 600..601] {
        let mut out = vec![0.0; terms.len() * 300];
        structure.log_likelihood(&rows, terms.clone(), &mut out).unwrap();
        for (i, found) in terms.zip(out.chunks(300)) {
            for (&[slope, sigma], &found) in draws.iter().zip(found) {
                match y[i] {
                    Some(y) => assert_close(found, ln_normal(y, slope * (x[i] - 300.0), sigma)),
                    None => assert!(found.is_nan()),
                }
            }
        }
    }
}

#[test]
fn a_probability_that_rounds_to_one_keeps_its_tail() {
    let model = Separated::new(&[30.0, 50.0, -800.0], &[false, false, true]).unwrap();
    let mut out = [0.0; 3];
    model.structure().unwrap().log_likelihood(&[&[1.0]], 0..3, &mut out).unwrap();
    out.into_iter().zip([-30.0, -50.0, -800.0]).for_each(|(found, tail)| assert_close(found, tail));
}

#[test]
fn a_block_costs_no_more_for_being_one_of_many() {
    let x: Vec<f64> = (0..5000).map(f64::from).collect();
    let (structure, mut out) = (Counted::new(&x, &x).unwrap().structure().unwrap(), [0.0; 6]);
    structure.likelihood_terms().unwrap();
    CALLS.set(0);
    structure.log_likelihood(&[&[1.0], &[2.0]], 4000..4003, &mut out).unwrap();
    assert_eq!(CALLS.get(), 2 * out.len());
    assert_close(out[5], ln_normal(4002.0, 8005.0, 1.0));
}

#[test]
fn a_late_block_of_a_recurrence_follows_from_the_earlier_steps() {
    let structure = Smoothing::new(&[1.0, 3.0, 0.0, 2.0]).unwrap().structure().unwrap();
    let mut out = [0.0; 2];
    structure.log_likelihood(&[&[0.5], &[0.25]], 3..4, &mut out).unwrap();
    assert_close(out[0], ln_normal(2.0, 1.0, 1.0));
    assert_close(out[1], ln_normal(2.0, 1.125, 1.0));
    structure.log_likelihood(&[&[0.5], &[0.25]], 0..1, &mut out).unwrap();
    assert!(out[0].is_nan(), "the first element is not observed");
}

#[test]
fn a_term_is_an_element_a_row_or_a_series() {
    let (pairs, times) = ([[1.0, 2.0], [3.0, 4.0]], [1.0, 2.0]);
    let model =
        Assorted::new(&pairs, &[true, false], &[1.0, 2.0], &[0.0, 1.0], &times, &[0.3, 0.1]);
    let terms = fit_of(&model.unwrap(), &[&[0.5], &[2.0]]).log_likelihood().unwrap();
    let by_row = |name| (name, vec![2]);
    let expected =
        [by_row("pairs"), by_row("flag"), by_row("size_ln"), ("series", vec![]), by_row("level")];
    assert_eq!(shapes(&terms), expected);
    for (draw, m) in [0.5_f64, 2.0].into_iter().enumerate() {
        let path = |a, b| 0.5 * (ln_normal(0.0, a, 1.0) + ln_normal(1.0, b, 1.0)).exp();
        for (name, expected) in [
            ("pairs[1]", ln_normal(3.0, m, 2.0) + ln_normal(4.0, 0.0, m)),
            ("flag[0]", -(-m).exp().ln_1p()),
            ("flag[1]", 0.75_f64.ln()),
            ("size_ln[1]", ln_normal(2.0_f64.ln(), m, 1.0)),
            ("series", (path(0.0, m) + path(m, 0.0)).ln()),
            ("level[1]", ln_normal(0.1, (-2.0 * m).exp(), 1.0)),
        ] {
            assert_close(column(&terms, name)[draw], expected);
        }
    }
}

#[test]
fn loo_matches_exact_cross_validation() {
    let y: Vec<f64> = (0..30).map(|i| 1.4 * f64::from(i).sin()).collect();
    let fit = Nuts::new().seed(3).quiet().sample(&Mean::new(&y).unwrap()).unwrap();
    let (total, precision) = (y.iter().sum::<f64>(), 29.01_f64);
    let left_out = |y: &f64| ln_normal(*y, (total - y) / precision, (1.0 + 1.0 / precision).sqrt());
    let error = fit.loo().unwrap().elpd() - y.iter().map(left_out).sum::<f64>();
    assert!(error.abs() < 0.15, "off by {error}");
}
