//! SMC, nested sampling and bridge sampling.

use crate::conjugate::{Regression, exact};
use crate::support::{assert_clean, assert_near, assert_refused, assert_warns};
use probity::prelude::*;
use probity::{DensityFn, Evidence, WarningKind};
use std::f64::consts::TAU;

prob! {
    model TwoModes(y: f64) {
        let x: [f64; 2] ~ Normal(0.0, 10.0);
        let narrow = Normal(10.0, 0.2).ln_pdf(x).sum() + 0.75_f64.ln();
        let wide = Normal(-10.0, 0.4).ln_pdf(x).sum() + 0.25_f64.ln();
        y ~ Custom(|y| y + [narrow, wide].ln_sum_exp());
    }

    /// The likelihood is 1 / 0.2 on a tenth of the prior, and zero elsewhere.
    model Plateau(y: f64) {
        let m ~ Uniform(-1.0, 1.0);
        y ~ Uniform(m - 0.1, m + 0.1);
    }

    model Improper(y: [f64; n]) {
        let spread ~ HalfNormal(1.0);
        let level ~ Flat;
        y ~ Normal(level, spread);
    }

    model Switch(y: f64) {
        let on ~ Bernoulli(0.25);
        let m ~ Normal(0.0, 1.0);
        y ~ Normal(if on { m + 1.0 } else { m }, 1.0);
    }

    model Latent(y: f64) {
        let count ~ Poisson(3.0);
        let m ~ Normal(0.0, 1.0);
        y ~ Normal(m + count as f64, 1.0);
    }

    model Factored() {
        let a ~ Normal(0.0, 1.0);
        factor(-a * a);
    }
}

/// Checks that errors over 50 seeds are those of a standard normal, within about 3.5 standard
/// errors: in their mean and sd, and in how often they stay within 1 and within 2.
fn assert_coverage(estimate: impl Fn(&Regression, u64) -> Evidence) {
    for dim in [2, 20] {
        let exact = exact(dim);
        let estimates: Vec<Evidence> = (0..50).map(|seed| estimate(&exact.model, seed)).collect();
        let score = |e: &Evidence| (e.ln_evidence() - exact.ln_evidence) / e.ln_evidence_error();
        let scores = probity::Variable::from_chains(&[Vec::from_iter(estimates.iter().map(score))]);
        let scores = scores.unwrap();
        let within = [1.0, 2.0].map(|k| scores.values().iter().filter(|z| z.abs() < k).count());
        let (mean, sd, first) = (scores.mean(), scores.sd(), &estimates[0]);
        let found = format!("D = {dim}: mean {mean:.2}, sd {sd:.2}, within {within:?}; {first}");
        println!("{found}");
        assert!(mean.abs() < 0.5 && (0.65..1.35).contains(&sd), "{found}");
        assert!((23..=45).contains(&within[0]) && within[1] >= 43, "{found}");
        let doubts = estimates.iter().flat_map(Evidence::warnings);
        assert_eq!(doubts.filter(|w| w.kind == WarningKind::UnreliableEvidence).count(), 0);
    }
}

#[test]
fn smc_covers_the_exact_evidence() {
    let smc = Smc::new().particles(500).threads(1);
    assert_coverage(|model, seed| smc.clone().seed(seed).run(model).unwrap().evidence().clone());
}

#[test]
fn nested_sampling_covers_the_exact_evidence() {
    let nested = NestedSampling::new().live_points(75).draws(10).threads(1);
    assert_coverage(|model, seed| nested.clone().seed(seed).run(model).unwrap().evidence().clone());
}

#[test]
fn bridge_sampling_covers_the_exact_evidence() {
    assert_coverage(|model, seed| {
        let fit = Nuts::new().chains(2).threads(1).seed(seed).sample(model).unwrap();
        Bridge::new().threads(1).run(model, &fit).unwrap()
    });
}

#[test]
fn the_draws_are_those_of_the_posterior() {
    let exact = exact(5);
    exact.assert_moments(&Smc::new().seed(1).run(&exact.model).unwrap(), [0.1, 0.07]);
    exact.assert_moments(&NestedSampling::new().seed(1).run(&exact.model).unwrap(), [0.15, 0.1]);
}

#[test]
fn smc_and_nested_sampling_weigh_two_far_modes() {
    let model = TwoModes::new(0.0).unwrap();
    let mass = |weight: f64, variance: f64| weight * (-100.0 / variance).exp() / (TAU * variance);
    let (narrow, wide) = (mass(0.75, 100.04), mass(0.25, 100.16));
    for seed in 0..4 {
        let (smc, nested) = (Smc::new().seed(seed), NestedSampling::new().seed(seed));
        for fit in [smc.run(&model).unwrap(), nested.run(&model).unwrap()] {
            let share =
                fit.draws().filter(|draw| draw.x[0] > 0.0).count() as f64 / fit.len() as f64;
            assert_clean(&fit);
            // From seed to seed, the share has an sd of about 0.02.
            assert_near(share, narrow / (narrow + wide), 0.08);
            assert_near(fit.ln_evidence(), (narrow + wide).ln(), 4.0 * fit.ln_evidence_error());
        }
    }
}

#[test]
fn a_likelihood_that_is_zero_or_constant_has_its_evidence() {
    let model = Plateau::new(0.3).unwrap();
    let (smc, nested) = (Smc::new().particles(1000).seed(1), NestedSampling::new().seed(1));
    for fit in [smc.run(&model).unwrap(), nested.run(&model).unwrap()] {
        // The binomial error of a tenth of 1000.
        assert_near(fit.ln_evidence_error(), 0.095, 0.02);
        assert_near(fit.ln_evidence(), 0.5_f64.ln(), 0.38);
        assert!(fit.draws().all(|draw| (0.2..=0.4).contains(&draw.m)));
        assert_clean(&fit);
    }
    assert_refused(Smc::new().run(&Plateau::new(5.0).unwrap()), "only 0 of 2000 draws");
}

#[test]
fn nested_sampling_warns_where_its_points_barely_move() {
    let lazy = NestedSampling::new().live_points(100).slices(1).seed(1);
    assert_warns(&lazy.run(&exact(20).model).unwrap(), WarningKind::UnreliableEvidence, "`slices`");
}

#[test]
fn discrete_parameters_are_summed_out_or_refused() {
    let model = Switch::new(1.0).unwrap();
    let evidence = Bridge::new().run(&model, &Nuts::new().seed(1).sample(&model).unwrap()).unwrap();
    let exact = (0.25 + 0.75 * (-0.25_f64).exp()) / (2.0 * TAU).sqrt();
    assert_near(evidence.ln_evidence(), exact.ln(), 4.0 * evidence.ln_evidence_error());
    assert_clean(&Optimize::new().seed(1).run(&model).unwrap());
    assert_refused(Smc::new().run(&model), "discrete parameter `on`");
    assert_refused(Advi::new().run(&Latent::new(1.0).unwrap()), "`count` cannot be summed out");
}

#[test]
fn an_improper_prior_is_refused_by_name() {
    let model = Improper::new(&[0.1, 0.5, -0.3]).unwrap();
    let fit = Nuts::new().draws(100).seed(1).sample(&model).unwrap();
    assert_refused(Smc::new().run(&model), "let level ~ Flat");
    assert_refused(NestedSampling::new().run(&model), "let level ~ Flat");
    assert_refused(Bridge::new().run(&model, &fit), "let level ~ Flat");
    assert_refused(Smc::new().run(&Factored::new().unwrap()), "factor(-a * a)");
    assert_refused(Smc::new().run(&DensityFn::new(1, |_, _| 0.0)), "needs a `prob!` model");
}

#[test]
fn bridge_sampling_refuses_what_is_not_a_sample_of_its_model() {
    let (model, other) = (Plateau::new(0.3).unwrap(), Plateau::new(0.31).unwrap());
    let sampler = Metropolis::new().seed(1);
    assert_refused(Bridge::new().run(&other, &sampler.sample(&model).unwrap()), "other data");
    assert_refused(
        Bridge::new().run(&model, &sampler.draws(5).sample(&model).unwrap()),
        "40 draws",
    );
    let model = exact(2).model;
    assert_refused(Bridge::new().run(&model, &Advi::new().run(&model).unwrap()), "mean-field ADVI");
}
