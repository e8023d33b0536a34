//! Densities that have no answer end in an error or a warning.

use crate::support::{assert_refused, assert_warns};
use probity::prelude::*;
use probity::{DensityFn, Error, LogDensity, Stop, WarningKind};

prob! {
    /// With equal values, the density grows without bound as `sigma` shrinks.
    model Collapsing(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        let sigma ~ HalfNormal(1.0);
        y ~ Normal(mu, sigma);
    }

    model Ridge(y: [f64; n]) {
        let left ~ Flat;
        let right ~ Flat;
        let sigma ~ HalfNormal(1.0);
        y ~ Normal(left + 2.0 * right, sigma);
    }

    model Separated(x: [f64; n], y: [bool; n]) {
        let intercept ~ Flat;
        let slope ~ Flat;
        y ~ BernoulliLogit(intercept + slope * x);
    }

    model Bounded(y: f64) {
        let top ~ HalfNormal(5.0);
        y ~ Uniform(0.0, top);
    }
}

fn every_method(model: &impl LogDensity, init: &Init, seed: u64) -> [Result<Draws, Error>; 6] {
    let (advi, pathfinder) = (
        Advi::new().init(init.clone()).seed(seed),
        Pathfinder::new().init(init.clone()).seed(seed),
    );
    [
        Optimize::new().init(init.clone()).seed(seed).run(model).map(Draws::from),
        LaplaceApproximation::new().init(init.clone()).seed(seed).run(model).map(Draws::from),
        pathfinder.run(model).map(Draws::from),
        pathfinder.paths(1).run(model).map(Draws::from),
        advi.run(model).map(Draws::from),
        advi.full_rank().run(model).map(Draws::from),
    ]
}

#[track_caller]
fn assert_none_looks_clean(model: &impl LogDensity) {
    for seed in 0..5 {
        for result in every_method(model, &Init::default(), seed) {
            match result {
                Ok(draws) => assert!(!draws.warnings().is_empty(), "{}", draws.summary()),
                Err(error) => assert!(matches!(error, Error::Inference(_)), "{error}"),
            }
        }
    }
}

#[test]
fn an_unbounded_density_never_looks_clean() {
    let slope = DensityFn::new(2, |x, gradient| {
        gradient.copy_from_slice(&[-x[0], 1.0]);
        x[1] - 0.5 * x[0] * x[0]
    });
    assert_none_looks_clean(&slope);
    assert_refused(Optimize::new().seed(1).run(&slope), "infinity along `x[1]`");

    let model = Collapsing::new(&[0.5; 4]).unwrap();
    assert_none_looks_clean(&model);
    assert_warns(
        &Optimize::new().seed(1).run(&model).unwrap(),
        WarningKind::NotConverged,
        "unbounded",
    );
    let (smc, nested) = (Smc::new().particles(200).seed(1), NestedSampling::new().live_points(50));
    for result in [smc.run(&model), nested.seed(1).run(&model)] {
        match result {
            Ok(fit) => assert_warns(&fit, WarningKind::UnreliableEvidence, "unbounded"),
            refused => assert_refused(refused, "unbounded"),
        }
    }
}

#[test]
fn a_flat_ridge_never_looks_clean() {
    let model = Ridge::new(&[0.3, 1.1, -0.4, 0.9, 0.2, 0.6]).unwrap();
    assert_none_looks_clean(&model);
    for seed in 0..20 {
        let optimum = Optimize::new().seed(seed).run(&model).unwrap();
        assert_eq!(optimum.stop(), Stop::Level);
        assert_warns(&optimum, WarningKind::NoSingleMode, "`left`");
        assert_refused(
            LaplaceApproximation::new().seed(seed).run(&model),
            "no Laplace approximation",
        );
    }
}

#[test]
fn separated_outcomes_never_look_clean() {
    let x = [-2.0, -1.0, -0.5, 0.7, 1.0, 3.0];
    assert_none_looks_clean(&Separated::new(&x, &x.map(|x| x > 0.0)).unwrap());
}

#[test]
fn a_mode_at_a_wall_never_looks_clean() {
    assert_none_looks_clean(&Bounded::new(2.0).unwrap());
}

#[test]
fn a_start_at_minus_infinity_is_an_error_that_names_the_statement() {
    for result in every_method(&Bounded::new(2.0).unwrap(), &[("top", 1.0)].into(), 1) {
        assert_refused(result, "y ~ Uniform(0.0, top)");
    }
    let nowhere = DensityFn::new(1, |_, _| f64::NEG_INFINITY);
    for result in every_method(&nowhere, &Init::default(), 1) {
        assert_refused(result, "found no starting point");
    }
}
