//! Inputs on which other tools have gone wrong. The exact values are from closed forms or mpmath.

use crate::judge::{assert_near, has_density, is_refused, results};
use probity::__private::Compiled;
use probity::prelude::*;

prob! {
    model FarTail() {
        let x ~ Flat;
        factor(Normal(0.0, 1.0).ln_cdf(x));
    }

    model FarCensoring(y: [f64; n]) {
        let mean ~ Flat;
        y ~ Normal(mean, 1.0).right_censored(true);
    }

    model Dispersed(y: [u64; n]) {
        let ln_dispersion ~ Flat;
        y ~ NegativeBinomial(5.0, ln_dispersion.exp());
    }

    model Certain(expert: [bool; n], plain: [bool; m]) {
        let eta ~ Flat;
        expert ~ BernoulliLogit(eta);
        plain ~ Bernoulli(logistic(eta));
    }

    model OneTrial(y: [u64; n]) {
        let eta ~ Flat;
        y ~ BinomialLogit(1, eta);
    }

    model NoRate(y: [u64; n]) {
        let excess ~ Flat;
        y ~ Poisson(excess - 1.0);
    }

    model EmptyComponent(y: [f64; n]) {
        let free: [f64; 4] ~ Flat;
        y ~ Mixture(free[..2], |k| Normal(free[2 + k], 1.0));
    }

    model Positive(y: [u64; n]) {
        let ln_rate ~ Flat;
        y ~ Poisson(ln_rate.exp()).above(1);
    }

    model Corners() {
        let unused ~ Normal(0.0, 1.0);
        pub let shares = Dirichlet([1e-5; 3]).draw();
    }

    model TwoLogistics(y: [usize; n]) {
        let eta ~ Flat;
        y ~ Categorical([logistic(eta), logistic(-eta)]);
    }

    model BelowAnother() {
        let x ~ Normal(0.0, 1.0);
        let y ~ Normal(0.0, 1.0).below(x);
    }

    model Waiting(y: [f64; n], mean: [f64; n]) {
        let shape ~ Exponential(1.0);
        y ~ Gamma(shape, shape / mean);
    }
}

/// Checks the value and the first partials for one row, given a model of `rows` equal ones.
#[track_caller]
fn gives(
    model: Result<impl AsRef<Compiled>, probity::Error>,
    rows: f64,
    position: &[f64],
    expected: &[f64],
) {
    for (name, value, gradient) in results(&model.unwrap(), position) {
        for (found, &expected) in [value].into_iter().chain(gradient).zip(expected) {
            assert_near(&name, found / rows, expected, 1e-12 * expected.abs() + 1e-300);
        }
    }
}

#[test]
fn a_normal_tail_is_finite_at_minus_forty() {
    gives(FarTail::new(), 1.0, &[-40.0], &[-804.608442013754, 40.0249688472073]);
}

#[test]
fn censoring_at_nine_equals_the_lower_tail_at_minus_nine() {
    gives(FarCensoring::new(&[9.0; 9]), 9.0, &[0.0], &[-43.6281491133321]);
    gives(FarTail::new(), 1.0, &[-9.0], &[-43.6281491133321]);
}

#[test]
fn a_negative_binomial_nears_the_poisson_without_a_jump() {
    gives(Dispersed::new(&[20; 9]), 9.0, &[1e16_f64.ln()], &[-15.1468582120715]);
    gives(Dispersed::new(&[20; 9]), 9.0, &[1e5_f64.ln()], &[-15.1458333147268]);
}

#[test]
fn a_nearly_certain_outcome_keeps_its_slope_in_either_spelling() {
    let expected = [-9.357_622_968_839_737e-14, 9.3576229688393e-14];
    gives(Certain::new(&[true; 9], &[]), 9.0, &[30.0], &expected);
    gives(Certain::new(&[], &[true; 9]), 9.0, &[30.0], &expected);
    gives(Certain::new(&[], &[false; 9]), 9.0, &[900.0], &[-900.0, -1.0]);
}

#[test]
fn a_huge_logit_gives_zero_and_minus_itself() {
    gives(OneTrial::new(&[1; 9]), 9.0, &[900.0], &[0.0]);
    gives(OneTrial::new(&[0; 9]), 9.0, &[900.0], &[-900.0, -1.0]);
}

#[test]
fn a_rate_of_zero_makes_zero_certain() {
    gives(NoRate::new(&[0; 9]), 9.0, &[1.0], &[0.0, -1.0]);
    gives(NoRate::new(&[0; 9]), 9.0, &[0.5], &[f64::NEG_INFINITY]);
}

#[test]
fn a_component_of_weight_zero_has_a_gradient() {
    let expected = [-1.41893853320467, 1.64872127070013, 1.0, 0.0, -1.0];
    gives(EmptyComponent::new(&[0.0; 9]), 9.0, &[0.0, 1.0, 0.0, 1.0], &expected);
}

#[test]
fn a_truncated_count_includes_its_bound() {
    gives(Positive::new(&[1; 9]), 9.0, &[0.0], &[-0.541324854612918]);
}

#[test]
fn a_dirichlet_of_tiny_shapes_draws_its_corners_evenly() {
    let fit = Nuts::new().seed(1).chains(1).warmup(100).draws(10_000).quiet();
    let mut totals = [0.0; 3];
    for CornersDraw { shares, .. } in fit.sample(&Corners::new().unwrap()).unwrap().draws() {
        assert_near("the sum", shares.iter().sum(), 1.0, 1e-12);
        totals.iter_mut().zip(shares).for_each(|(total, share)| *total += share);
    }
    // Four standard deviations.
    totals.into_iter().for_each(|total| assert_near("a corner", total, 3333.3, 190.0));
}

#[test]
fn a_category_of_two_logistics_is_not_mistaken_for_a_softmax() {
    gives(TwoLogistics::new(&[0; 9]), 9.0, &[2.0], &[-0.126_928_011_042_972_5]);
    // The interpreter too, which runs the model with no optimisation.
    has_density(&TwoLogistics::new(&[0]).unwrap(), |eta| -(-eta[0]).exp().ln_1p());
}

#[test]
fn a_bound_that_is_a_parameter_keeps_its_normaliser() {
    let fit = Nuts::new().seed(1).quiet().sample(&BelowAnother::new().unwrap()).unwrap();
    assert!(fit.draws().all(|draw| draw.y < draw.x));
    let x = fit.variable("x").unwrap();
    assert!(x.mcse_mean() < 0.05);
    assert_near("the mean", x.mean(), 0.0, 4.0 * x.mcse_mean());
}

#[test]
fn lengths_that_differ_are_both_named() {
    is_refused(Waiting::new(&[1.0; 6], &[1.0; 5]), &["`y`", "6", "`mean`", "5"]);
}

fn csv(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn a_fraction_in_a_column_of_counts_is_named_by_its_row() {
    is_refused(NoRate::load(csv("y\n1\n2.7\n")), &["`y` in row 3", "2.7", "whole number"]);
}

#[test]
fn an_observation_outside_the_support_is_refused_before_sampling() {
    let refused = Waiting::load(csv("y,mean\n1.2,1\n-0.4,1\n"));
    is_refused(refused, &["`y` in row 3", "-0.4", "Gamma", "must not be negative"]);
}

#[test]
fn a_missing_value_is_named_by_its_column_and_row() {
    is_refused(NoRate::load(csv("y\n0\nNA\n1\n")), &["`y` in row 3", "missing"]);
}
