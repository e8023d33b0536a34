//! Discrete parameters, against exact enumeration.

use crate::support::*;
use probity::prelude::*;
use probity::{Evaluator, LogDensity};

prob! {
    model Switch(y: f64) {
        let k ~ Bernoulli(0.5);
        let m ~ Normal(0.0, 1.0);
        y ~ Normal(m + 10.0 * k as f64, 1.0);
    }

    model ChangePoint(counts: [u64; n]) {
        let change ~ DiscreteUniform(1, n - 1);
        let early ~ Gamma(2.0, 1.0);
        let late ~ Gamma(2.0, 1.0);
        for t in 0..n {
            counts[t] ~ Poisson(if t < change { early } else { late });
        }
    }

    model Labelled(y: [f64; n]) {
        let weights ~ Dirichlet([1.0, 1.0]);
        let mean: [f64; 2] ~ Normal([-1.0, 1.5], 0.5);
        let label: [usize; n] ~ Categorical(weights);
        y ~ Normal(mean[label], 1.0);
    }

    model Clusters(k: usize, y: [f64; n]) {
        let weights ~ Dirichlet([2.0; k]);
        let spread ~ HalfNormal(2.0);
        let mean: [f64; k] ~ Normal(0.0, spread);
        for i in 0..n {
            let label ~ Categorical(weights);
            y[i] ~ StudentT(4.0, mean[label], 1.0);
        }
    }

    model ClustersByHand(k: usize, y: [f64; n]) {
        let weights ~ Dirichlet([2.0; k]);
        let spread ~ HalfNormal(2.0);
        let mean: [f64; k] ~ Normal(0.0, spread);
        y ~ Mixture(weights, |label| StudentT(4.0, mean[label], 1.0));
    }

    model Thinned(seen: [Option<u64>; n]) {
        let rate ~ Gamma(20.0, 0.1);
        for i in 0..n {
            let present ~ Poisson(rate);
            seen[i] ~ Binomial(present, 0.3);
        }
    }

    model Sticky(y: [f64; n]) {
        let state: [bool; n];
        state[0] ~ Bernoulli(0.5);
        for t in 1..n {
            state[t] ~ Bernoulli(if state[t - 1] { 0.8 } else { 0.2 });
        }
        y ~ Normal(state as f64, 0.7);
    }

    model Gaps(seen: [Option<u64>; n]) {
        let p ~ Beta(1.0, 1.0);
        let hits ~ Binomial(5, p).given(seen);
    }
}

/// Each log weight as a probability.
fn normalised(ln_weights: &[f64]) -> Vec<f64> {
    let top = ln_weights.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = ln_weights.iter().map(|weight| (weight - top).exp()).sum();
    ln_weights.iter().map(|weight| (weight - top).exp() / total).collect()
}

fn ln_factorial(n: u64) -> f64 {
    (1..=n).map(|k| (k as f64).ln()).sum()
}

#[test]
fn every_chain_crosses_to_the_likely_side_of_a_switch() {
    for seed in 0..5 {
        let fit = Nuts::new().seed(seed).sample(&Switch::new(10.0).unwrap()).unwrap();
        assert_eq!(fit.run().sampler, "NUTS with k summed out");
        assert!(fit.draws().all(|draw| draw.k));
        assert_moments(&fit, "m", (0.0, 0.5_f64.sqrt()));
        assert_eq!(fit.warnings(), []);
    }
    // Halfway, the two sides are equally likely.
    let fit = ParallelTempering::new().seed(1).sample(&Switch::new(5.0).unwrap()).unwrap();
    assert_mean(&fit, "k", 0.5);
}

#[test]
fn a_change_point_matches_enumeration() {
    let counts = [4, 5, 4, 1, 3, 4, 2, 3, 1, 2, 0, 1, 2, 0, 1, 1];
    // The shape and rate of a segment's posterior, and its evidence up to a shared factor.
    let posterior = |part: &[u64]| (2 + part.iter().sum::<u64>(), 1.0 + part.len() as f64);
    let evidence = |(shape, rate): (u64, f64)| ln_factorial(shape - 1) - shape as f64 * rate.ln();
    let sides: Vec<_> =
        (1..16).map(|k| [posterior(&counts[..k]), posterior(&counts[k..])]).collect();
    let shares = normalised(&Vec::from_iter(sides.iter().map(|&[a, b]| evidence(a) + evidence(b))));
    let mean = |side: usize| -> f64 {
        sides.iter().zip(&shares).map(|(own, share)| share * own[side].0 as f64 / own[side].1).sum()
    };
    let model = ChangePoint::new(&counts).unwrap();
    for (fit, sampler) in [
        (Nuts::new().seed(1).sample(&model), "NUTS with change summed out"),
        (Gibbs::new().seed(1).sample(&model), "Gibbs (conjugate: early, late; enumerated: change)"),
    ] {
        let fit = fit.unwrap();
        assert_eq!(fit.run().sampler, sampler);
        assert_mean(&fit, "early", mean(0));
        assert_mean(&fit, "late", mean(1));
        for k in 3..=10 {
            assert_mean_of(&fit, "change", |change| f64::from(change == k as f64), shares[k - 1]);
        }
    }
}

#[test]
fn a_mixture_with_labels_matches_enumeration() {
    let y = [-1.6, -0.9, -0.2, 0.1, 0.4, 0.9, 1.4, 2.0];
    // The members of a component, the posterior mean of its mean, and its share of the evidence.
    let component = |labels: usize, k: usize| {
        let members: Vec<f64> = (0..8).filter(|i| labels >> i & 1 == k).map(|i| y[i]).collect();
        let (count, precision) = (members.len() as u64, 4.0 + members.len() as f64);
        let mean = (4.0 * [-1.0, 1.5][k] + members.iter().sum::<f64>()) / precision;
        (count, mean, ln_factorial(count) + 0.5 * (precision * mean * mean - precision.ln()))
    };
    let shares =
        normalised(&Vec::from_iter((0..256).map(|z| component(z, 0).2 + component(z, 1).2)));
    let expected = |value: &dyn Fn(usize) -> f64| (0..256).map(|z| shares[z] * value(z)).sum();
    let model = Labelled::new(&y).unwrap();
    let around_nuts = Gibbs::new().block(["weights", "mean"], Nuts::new());
    for (fit, sampler) in [
        (Nuts::new().seed(1).sample(&model), "NUTS with label summed out"),
        (Ensemble::new().seed(1).sample(&model), "ensemble with label summed out"),
        (
            Gibbs::new().seed(1).sample(&model),
            "Gibbs (conjugate: weights, mean; enumerated: label)",
        ),
        (around_nuts.seed(1).sample(&model), "Gibbs (NUTS: weights, mean; enumerated: label)"),
    ] {
        let fit = fit.unwrap();
        assert_eq!(fit.run().sampler, sampler);
        assert_mean(&fit, "weights[1]", expected(&|z| (1 + component(z, 1).0) as f64 / 10.0));
        assert_mean(&fit, "mean[0]", expected(&|z| component(z, 0).1));
        assert_mean(&fit, "mean[1]", expected(&|z| component(z, 1).1));
        for i in 1..7 {
            assert_mean(&fit, &format!("label[{i}]"), expected(&|z| (z >> i & 1) as f64));
        }
    }
}

#[test]
fn summing_labels_out_gives_the_density_and_gradient_of_a_mixture_at_any_centring() {
    let (summed, by_hand) = (Clusters::new(3, &Y).unwrap(), ClustersByHand::new(3, &Y).unwrap());
    let position = [0.3, -0.4, 0.2, -1.0, 0.5, 2.0];
    assert_eq!(summed.dim(), 6);
    let measure = |evaluator: &mut dyn Evaluator| {
        let mut all = vec![0.0; 6];
        evaluator.set_centring(&[1.0, 1.0, 1.0, 0.2, 0.5, 0.9], &[0.0, 0.0, 0.0, 0.1, -0.3, 0.7]);
        let log_density = evaluator.log_density(&position, &mut all);
        [all, vec![log_density]].concat()
    };
    for (found, wanted) in
        measure(&mut summed.evaluator()).iter().zip(measure(&mut by_hand.evaluator()))
    {
        assert!((found - wanted).abs() < 1e-10, "{found} is not {wanted}");
    }
}

#[test]
fn labels_are_summed_out_until_there_are_too_many() {
    for (rows, how) in [(10_000, "label summed out"), (40_000, "Gibbs steps for label")] {
        let y: Vec<f64> = (0..rows).map(|row| f64::from(row).sin()).collect();
        let sampler = Metropolis::new().chains(1).warmup(0).draws(1).seed(1);
        let fit = sampler.sample(&Labelled::new(&y).unwrap()).unwrap();
        assert_eq!(fit.run().sampler, format!("Metropolis with {how}"));
    }
}

#[test]
fn counts_without_an_end_get_gibbs_steps() {
    let model = Thinned::new(&[Some(52), Some(71), None]).unwrap();
    // What is seen is Poisson(0.3 rate), and what is missed is Poisson(0.7 rate).
    let (shape, rate) = (20.0_f64 + 52.0 + 71.0, 0.1 + 2.0 * 0.3);
    for (fit, sampler) in [
        (Nuts::new().draws(3000).seed(1).sample(&model), "NUTS with Gibbs steps for present"),
        (
            Gibbs::new().draws(3000).seed(1).sample(&model),
            "Gibbs (conjugate: rate; slice: present)",
        ),
    ] {
        let fit = fit.unwrap();
        assert_eq!(fit.run().sampler, sampler);
        assert_moments(&fit, "rate", (shape / rate, shape.sqrt() / rate));
        assert_mean(&fit, "present[1]", 71.0 + 0.7 * shape / rate);
        assert_mean(&fit, "present[2]", shape / rate);
    }
    assert_fails(Ensemble::new().sample(&model), "`present` cannot be summed out");
    assert_fails(
        Gibbs::new().block(["present"], Nuts::new()).sample(&model),
        "`present` is discrete",
    );
    assert_fails(
        Gibbs::new().block(["present"], Update::Enumeration).sample(&model),
        "too many values",
    );
}

#[test]
fn a_chain_of_states_matches_the_forward_algorithm() {
    let y: Vec<f64> = (0..40).map(|t| 0.5 + (0.4 * f64::from(t)).sin()).collect();
    let last = y.iter().enumerate().fold(0.5, |before: f64, (t, y)| {
        let prior = if t == 0 { 0.5 } else { 0.2 + 0.6 * before };
        let odds = prior / (1.0 - prior) * ((y - 0.5) / 0.49).exp();
        odds / (1.0 + odds)
    });
    let fit = Nuts::new().seed(1).sample(&Sticky::new(&y).unwrap()).unwrap();
    assert_eq!(fit.run().sampler, "Gibbs (enumerated: state)");
    assert_mean(&fit, "state[39]", last);
}

#[test]
fn missing_counts_are_imputed() {
    let fit =
        Nuts::new().seed(1).sample(&Gaps::new(&[Some(4), None, Some(3), None]).unwrap()).unwrap();
    assert!(fit.draws().all(|draw| draw.hits[0] == 4 && draw.hits[2] == 3));
    assert_mean(&fit, "p", 8.0 / 12.0);
    assert_mean(&fit, "hits[3]", 5.0 * 8.0 / 12.0);
}

#[test]
fn a_start_may_name_a_discrete_parameter() {
    let model = Thinned::new(&[Some(52)]).unwrap();
    let start =
        |present| Gibbs::new().init([("present", present), ("rate", 9.0)]).warmup(0).draws(1);
    assert!(start(60.0).sample(&model).is_ok());
    assert_fails(start(51.0).sample(&model), "cannot start");
    assert_fails(start(60.5).sample(&model), "outside the support");
}

#[test]
fn checks_after_a_fit_read_the_recovered_draws() {
    let fit = Nuts::new().seed(1).sample(&Switch::new(10.0).unwrap()).unwrap();
    assert_moments(&fit.posterior_predictive().unwrap(), "y", (10.0, 1.5_f64.sqrt()));
}

#[test]
fn do_notation_takes_discrete_samples_too() {
    use probity::monadic::*;
    let (y, means) = ([-0.4, 0.9, 2.0], [0.0, 1.0]);
    let model = || {
        prob! {
            let labels <- plate!(i in 0..y.len() => {
                let z <- sample(addr!("z", i), Categorical::new(&[0.25, 0.75]).unwrap());
                observe(addr!("y", i), Normal::new(means[z], 1.0).unwrap(), y[i]);
                pure(z)
            });
            let flip <- sample(addr!("flip"), Bernoulli::new(0.5).unwrap());
            factor(if flip { 1.0 } else { 0.0 });
            pure((labels, flip))
        }
    };
    let chain = adaptive_mcmc_chain(&mut StdRng::seed_from_u64(1), model, 4000, 100);
    assert!(
        chain.iter().all(|((labels, _), trace)| trace.get_usize(&addr!("z", 1)) == Some(labels[1]))
    );
    let odds = 3.0 * (0.9_f64 - 0.5).exp();
    assert_chains(
        &[Vec::from_iter(chain.iter().map(|((z, _), _)| z[1] as f64))],
        odds / (1.0 + odds),
        "z",
    );
    let flips = chain.iter().map(|((_, flip), _)| f64::from(*flip));
    assert_chains(&[flips.collect::<Vec<_>>()], 1.0 / (1.0 + (-1.0_f64).exp()), "flip");
}
