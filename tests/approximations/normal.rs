//! `Pathfinder` and `Advi`, and the checks on every normal approximation.

use crate::conjugate::exact;
use crate::support::{assert_clean, assert_near, assert_warns};
use probity::autodiff::Float;
use probity::prelude::*;
use probity::{DensityFn, Differentiated, LogDensity, WarningKind, autodiff::ln_add_exp};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use std::f64::consts::TAU;

prob! {
    model Funnel() {
        let v ~ Normal(0.0, 3.0);
        let _x: [f64; 9] ~ Normal(0.0, (v / 2.0).exp());
    }

    model Kidiq(score: [f64; n], school: [f64; n], iq: [f64; n]) {
        let beta: [f64; 4] ~ Flat;
        let sigma ~ HalfCauchy(2.5);
        score ~ Normal(beta[0] + beta[1] * school + beta[2] * iq + beta[3] * school * iq, sigma);
    }
}

/// Simulated with the size, the predictors' moments and the estimates of posteriordb's `kidiq`.
fn kidiq() -> Kidiq {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let school: Vec<f64> = (0..434).map(|_| f64::from(rng.random_bool(0.79))).collect();
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let iq: Vec<f64> = school.iter().map(|s| 92.0 + 10.0 * s + 14.4 * normal()).collect();
    let score = |(s, iq): (&f64, &f64)| -11.5 + 51.3 * s + (0.97 - 0.48 * s) * iq + 18.0 * normal();
    Kidiq::new(&Vec::from_iter(school.iter().zip(&iq).map(score)), &school, &iq).unwrap()
}

/// Means 10 and -20, sds 2 and 0.1, and a density that integrates to 1.
fn correlated(correlation: f64) -> impl LogDensity {
    let rest = 1.0 - correlation * correlation;
    DensityFn::new(2, move |x, gradient| {
        let (a, b) = ((x[0] - 10.0) / 2.0, (x[1] + 20.0) / 0.1);
        let (by_a, by_b) = ((correlation * b - a) / rest, (correlation * a - b) / rest);
        gradient.copy_from_slice(&[by_a / 2.0, by_b / 0.1]);
        0.5 * (a * by_a + b * by_b) - (TAU * 0.2 * rest.sqrt()).ln()
    })
}

/// Within four standard errors of 1000 independent draws.
#[track_caller]
fn assert_correlated_moments(draws: &Draws, narrowing: f64) {
    for (x, (mean, sd)) in draws.elements("x").unwrap().iter().zip([(10.0, 2.0), (-20.0, 0.1)]) {
        assert_near(x.mean(), mean, 0.13 * sd);
        assert_near(x.sd(), narrowing * sd, 0.09 * narrowing * sd);
    }
}

#[test]
fn advi_reaches_the_known_optimum_of_each_family() {
    let density = correlated(0.95);
    let full = Advi::new().full_rank().seed(1).run(&density).unwrap();
    assert_correlated_moments(&full, 1.0);
    assert_near(*full.elbo_trace().last().unwrap(), 0.0, 1e-6);
    assert!(full.converged() && full.elbo_trace()[0] < -0.1);
    assert_clean(&full);

    // The best independent coordinates have the conditional sds, and fall short by their log.
    let (mean_field, narrowing) = (Advi::new().seed(1).run(&density).unwrap(), 0.0975_f64.sqrt());
    assert_correlated_moments(&mean_field, narrowing);
    assert_near(*mean_field.elbo_trace().last().unwrap(), narrowing.ln(), 1e-6);
    assert_warns(&mean_field, WarningKind::PoorApproximation, "wider along `x[");
}

#[test]
fn advi_converges_on_a_skewed_density() {
    // For the logarithm of an exponential variable, the best normal has mean -1/2 and sd 1.
    let gumbel = Differentiated::new(1, |x| x[0] - x[0].exp());
    for seed in 0..10 {
        let fit = Advi::new().tolerance(1e-4).draws(10_000).seed(seed).run(&gumbel).unwrap();
        let x = fit.variable("x[0]").unwrap();
        assert!(fit.converged());
        assert_near(x.mean(), -0.5, 0.05);
        assert_near(x.sd(), 1.0, 0.07);
    }
    let short = Advi::new().max_iterations(2).seed(1).run(&gumbel).unwrap();
    assert!(!short.converged());
    assert_warns(&short, WarningKind::NotConverged, "after 2 iterations");
}

#[test]
fn mean_field_advi_warns_on_the_funnel_and_on_kidiq() {
    let (funnel, kidiq) = (Funnel::new().unwrap(), kidiq());
    let mut high = [0; 2];
    for seed in 0..20 {
        let advi = Advi::new().seed(seed);
        let (funnel, kidiq) = (advi.run(&funnel).unwrap(), advi.run(&kidiq).unwrap());
        high[0] += usize::from(funnel.pareto_k() > 0.7);
        high[1] += usize::from(kidiq.pareto_k() > 0.7);
        assert_warns(&funnel, WarningKind::PoorApproximation, "cannot be trusted");
        assert_warns(&kidiq, WarningKind::PoorApproximation, "`beta`");
    }
    assert!(high.iter().all(|&count| count >= 10), "k is high for {high:?} of 20 seeds");
}

#[test]
fn approximations_with_correlations_are_clean_on_kidiq() {
    let model = kidiq();
    for seed in 0..10 {
        assert_clean(&Advi::new().full_rank().seed(seed).run(&model).unwrap());
        assert_clean(&LaplaceApproximation::new().seed(seed).run(&model).unwrap());
        assert_clean(&Pathfinder::new().seed(seed).run(&model).unwrap());
    }
}

#[test]
fn pareto_k_is_that_of_the_weights() {
    // Mean-field has k equal to the correlation. The tail of 100,000 draws fixes it to about 0.05.
    let fit = Advi::new().draws(100_000).seed(1).run(&correlated(0.5)).unwrap();
    assert_near(fit.pareto_k(), 0.5, 0.15);
    assert_clean(&fit);
}

#[test]
fn pathfinder_recovers_normal_and_conjugate_posteriors() {
    for paths in [1, 4] {
        let fit = Pathfinder::new().paths(paths).seed(1).run(&correlated(0.95)).unwrap();
        assert_correlated_moments(&fit, 1.0);
        assert_clean(&fit);
    }
    let exact = exact(5);
    exact.assert_moments(&Pathfinder::new().seed(1).run(&exact.model).unwrap(), [0.15, 0.12]);
}

#[test]
fn a_mode_gains_no_weight_from_the_number_of_paths_that_find_it() {
    let two_modes = Differentiated::new(1, |x| {
        ln_add_exp((x[0] + 20.0).powi(2) * -0.5, (x[0] - 20.0).powi(2) * -0.5)
    });
    let starts = Init::per_chain([[-25.0], [15.0], [22.0], [30.0]]);
    let fit = Pathfinder::new().init(starts).seed(1).run(&two_modes).unwrap();
    assert_near(fit.variable("x[0]").unwrap().mean(), 0.0, 1.0);
}

#[test]
fn chains_start_at_different_draws_of_an_approximation() {
    let density = correlated(0.5);
    let approximation = Pathfinder::new().seed(1).run(&density).unwrap();
    let frozen = Metropolis::new().scale(1e-12).warmup(0).draws(1).init(&approximation);
    let fit = frozen.seed(1).sample(&density).unwrap();
    let mut starts = fit.variable("x[1]").unwrap().values().to_vec();
    starts.sort_by(f64::total_cmp);
    starts.iter().for_each(|&x| assert_near(x, -20.0, 0.5));
    assert!(starts.windows(2).all(|pair| pair[1] - pair[0] > 1e-6), "{starts:?}");
}
