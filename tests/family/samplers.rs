//! What every sampler must get right on a compiled model.

use crate::support::*;
use probity::WarningKind;
use probity::prelude::*;
use std::cell::Cell;

prob! {
    pub model Line(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 2.5);
        let intercept ~ Normal(0.0, 2.5);
        y ~ Normal(slope * x + intercept, 0.8);
    }

    pub model Pair() {
        let x: [f64; 2] ~ MvNormal([0.0, 0.0], [[1.0, 0.8], [0.8, 1.0]]);
        pub let product = x[0] * x[1];
    }

    model TwoNormals(mean: [f64; 2], sd: [f64; 2]) {
        let x ~ Mixture([0.3, 0.7], |k| Normal(mean[k], sd[k]));
    }

    model Bounded(y: f64) {
        let m ~ Uniform(-0.5, 2.0);
        y ~ Normal(m, 0.3);
    }

    model Watched() {
        let x ~ Normal(0.0, 1.0);
        factor(super::samplers::watched(x));
    }
}

macro_rules! for_every_sampler {
    (|$sampler:ident| $body:expr) => {
        for_every_sampler!(@ $sampler, $body;
            Nuts::new(),
            Hmc::new(),
            Metropolis::new().thin(10),
            Metropolis::new().scale(0.4).thin(40),
            Metropolis::new().single_site().thin(10),
            Gibbs::new().thin(3),
            ParallelTempering::new(),
            ParallelTempering::new().over_metropolis(Metropolis::new()).thin(5),
            Ensemble::new()
        )
    };
    (@ $sampler:ident, $body:expr; $($each:expr),*) => {{
        $({
            let $sampler = $each.seed(1).threads(1).quiet();
            $body;
        })*
    }};
}

#[test]
fn every_sampler_recovers_a_line() {
    let (model, [slope, intercept]) = (Line::new(&X, &Y).unwrap(), line_posterior(&X, &Y));
    for_every_sampler!(|sampler| {
        let fit = sampler.sample(&model).unwrap();
        assert_moments(&fit, "slope", slope);
        assert_moments(&fit, "intercept", intercept);
    });
}

#[test]
fn every_sampler_recovers_a_correlated_pair() {
    for_every_sampler!(|sampler| {
        let fit = sampler.sample(&Pair::new().unwrap()).unwrap();
        assert_moments(&fit, "x[0]", (0.0, 1.0));
        assert_moments(&fit, "x[1]", (0.0, 1.0));
        assert_mean(&fit, "product", 0.8);
    });
}

#[test]
fn every_sampler_recovers_an_overlapping_mixture() {
    let model = TwoNormals::new(&[2.0, -1.0], &[0.8, 1.2]).unwrap();
    for_every_sampler!(|sampler| {
        let fit = sampler.sample(&model).unwrap();
        assert_mean(&fit, "x", 0.3 * 2.0 - 0.7);
        assert_mean_of(&fit, "x", |x| x * x, 0.3 * (4.0 + 0.64) + 0.7 * (1.0 + 1.44));
    });
}

#[test]
fn tempering_weighs_far_modes_that_nuts_warns_of() {
    let model = TwoNormals::new(&[-10.0, 10.0], &[1.0, 1.0]).unwrap();
    let warnings = Nuts::new().seed(1).sample(&model).unwrap().warnings();
    assert!(warnings.iter().any(|warning| warning.kind == WarningKind::HighRHat));
    let fit = ParallelTempering::new().init([("x", -10.0)]).draws(2000).seed(1).sample(&model);
    assert_mean_of(&fit.unwrap(), "x", |x| f64::from(x > 0.0), 0.7);
}

#[test]
fn every_sampler_respects_the_bounds_of_a_uniform_prior() {
    for_every_sampler!(|sampler| {
        let fit = sampler.sample(&Bounded::new(0.1).unwrap()).unwrap();
        assert_mean(&fit, "m", 0.116574);
        assert_mean_of(&fit, "m", |m| f64::from(m < 0.0), 0.354762);
    });
}

#[test]
fn a_seed_fixes_the_draws_whatever_the_threads() {
    let model = Line::new(&X, &Y).unwrap();
    for_every_sampler!(|sampler| {
        let [one, four] = [1, 4].map(|threads| {
            let fit = sampler.clone().draws(30).threads(threads).sample(&model).unwrap();
            fit.variable("slope").unwrap().chains()
        });
        assert_eq!(one, four);
        assert!((1..4).all(|k| !one[..k].contains(&one[k])));
    });
}

thread_local!(static DERIVATIVES: Cell<usize> = const { Cell::new(0) });

/// Counts the calls that carry a derivative.
fn watched<T: Real>(x: T) -> T {
    DERIVATIVES.set(DERIVATIVES.get() + usize::from(size_of::<T>() > size_of::<f64>()));
    x * 0.5
}

#[test]
fn metropolis_computes_no_derivative() {
    let model = Watched::new().unwrap();
    let fit = Metropolis::new().thin(5).threads(1).seed(1).sample(&model).unwrap();
    assert_moments(&fit, "x", (0.5, 1.0));
    assert_eq!(DERIVATIVES.get(), 0);
    drop(Nuts::new().threads(1).sample(&model).unwrap());
    assert!(DERIVATIVES.get() > 4000);
}
