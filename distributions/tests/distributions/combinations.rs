//! Intervals, mixtures and extra zeros, against sums written out.

use crate::{assert_close, scalars};
use probity_autodiff::Dual;
use probity_distributions::Poisson;
use probity_distributions::generic::*;

const NEVER: f64 = f64::NEG_INFINITY;

fn poisson(k: u64) -> f64 {
    Poisson::new(2.5).unwrap().ln_pdf(k)
}

#[test]
fn a_discrete_interval_holds_the_whole_numbers_inside_it() {
    let within = |bounds| Family::Poisson.ln_probability(&scalars(&[2.5]), bounds).exp();
    let sum = |from, to| (from..=to).map(|k| poisson(k).exp()).sum();
    assert_close(within(Censoring::Right.bounds(3.0)), sum(3, 60), 1e-13);
    assert_close(within(Censoring::Left.bounds(3.0)), sum(0, 3), 1e-13);
    assert_close(within(Censoring::Interval(4.0).bounds(4.0)), sum(4, 4), 1e-13);
    assert_close(within(Censoring::Interval(4.5).bounds(0.5)), sum(1, 4), 1e-13);
    assert_eq!(within(Censoring::Interval(4.7).bounds(4.2)), 0.0);
    assert_eq!(within(Censoring::Interval(-1.0).bounds(-5.0)), 0.0);
    assert_eq!(within(Censoring::Interval(f64::INFINITY).bounds(NEVER)), 1.0);
}

#[test]
fn an_empty_interval_is_impossible() {
    for (lower, upper) in [(1.0, 1.0), (2.0, 1.0), (-3.0, -2.0)] {
        let bounds = Censoring::Interval(upper).bounds(lower);
        assert_eq!(Family::Exponential.ln_probability(&scalars(&[1.0]), bounds), NEVER);
    }
}

#[test]
fn a_mixture_survives_components_that_underflow() {
    let expected = (0.3 + 0.7 * (-1.0_f64).exp()).ln() - 5000.0;
    assert_close(ln_mixture(&[0.3, 0.7], &[-5000.0, -5001.0]), expected, 1e-15);
    assert_close(ln_mixture(&[0.3, 0.7, 0.0], &[-5000.0, -5001.0, 0.0]), expected, 1e-15);
    assert_eq!(ln_mixture(&[0.0, 1.0], &[0.0, -5000.0]), -5000.0);
    assert_eq!(ln_mixture(&[0.5, 0.5], &[NEVER, 0.0]), 0.5_f64.ln());
    assert_eq!(ln_mixture(&[0.5, 0.5], &[NEVER; 2]), NEVER);
    assert_eq!(ln_mixture(&[0.5, 0.25, 0.25], &[NEVER; 3]), NEVER);
    assert_eq!(ln_mixture_of_vectors::<f64>(&[0.5; 2].into(), &[NEVER; 2].into()), NEVER);
}

#[test]
fn tied_components_share_the_gradient_by_weight() {
    let mixture = ln_mixture(&[0.25, 0.75].map(Dual::constant), &Dual::variables([-1.0, -1.0]));
    assert_eq!(mixture.tangents, [0.25, 0.75]);
}

#[test]
fn extra_zeros_have_their_share_and_leave_a_distribution() {
    let inflated = |k| ln_zero_inflated(0.3, k as f64, poisson(k)).exp();
    let hurdle = |k| ln_hurdle(0.3, k as f64, poisson(k), Some(poisson(0))).exp();
    assert_close(inflated(0), 0.3 + 0.7 * (-2.5_f64).exp(), 1e-15);
    assert_close(hurdle(0), 0.3, 1e-15);
    assert_close((0..60).map(inflated).sum(), 1.0, 1e-14);
    assert_close((0..60).map(hurdle).sum(), 1.0, 1e-14);
    assert_close(ln_hurdle(0.3, 0.0, f64::NAN, None), 0.3_f64.ln(), 1e-15);
    assert_close(ln_hurdle(0.3, 1.5, -2.0, None), 0.7_f64.ln() - 2.0, 1e-15);
}
