//! The Gibbs sampler's updates, against closed forms.

use crate::samplers::{Line, Pair};
use crate::support::*;
use probity::DensityFn;
use probity::prelude::*;
use std::cell::Cell;

prob! {
    model Conjugates(y: [f64; n], counts: [u64; m], exposure: [f64; m], labels: [usize; m]) {
        let precision ~ Gamma(2.0, 3.0);
        y ~ Normal(1.0, 1.0 / precision.sqrt());
        let variance ~ InverseGamma(3.0, 2.0);
        y ~ Normal(0.0, variance.sqrt());
        let rate ~ Gamma(1.5, 0.5);
        counts ~ Poisson(rate * exposure);
        let p ~ Beta(0.5, 2.0);
        counts ~ Binomial(10, p);
        let shares: [[f64; 3]; 2] ~ Dirichlet([1.0, 0.5, 2.0]);
        labels ~ Categorical(shares[1]);
        let scale ~ HalfNormal(2.0);
    }

    model Groups(y: [f64; n]) {
        let mu ~ Normal(0.0, 2.0);
        let theta: [f64; n] ~ Normal(mu, 1.0);
        y ~ Normal(theta, 1.0);
    }

    model Counted(y: [f64; n]) {
        let mu ~ Normal(0.0, 2.0);
        let theta: [f64; n] ~ Normal(mu, 1.0);
        y ~ Normal(super::gibbs::counted(theta), 1.0);
    }

    model Nested() {
        let top ~ Uniform(0.0, 1.0);
        let below ~ Uniform(0.0, top);
    }

    /// Its density goes through a factorisation, so it has no network.
    model Factorised() {
        let variance ~ Gamma(3.0, 2.0);
        let x: [f64; 2] ~ MvNormal([0.0, 0.0], [[variance, 0.0], [0.0, 1.0]]);
    }
}

fn gamma_moments(shape: f64, rate: f64) -> (f64, f64) {
    (shape / rate, shape.sqrt() / rate)
}

fn beta_moments(a: f64, b: f64) -> (f64, f64) {
    (a / (a + b), (a * b / (a + b + 1.0)).sqrt() / (a + b))
}

#[test]
fn conjugate_conditionals_are_found_and_slices_agree_with_them() {
    let model = Conjugates::new(&Y, &[3, 0, 7, 4], &[1.0, 0.5, 2.0, 1.5], &[0, 2, 2, 2]).unwrap();
    let squares = |mean: f64| Y.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / 2.0;
    let names = ["precision", "variance", "rate", "p", "shares", "scale"];
    for (sampler, how) in
        [(Gibbs::new(), "conjugate"), (Gibbs::new().block(names, Update::Slice), "slice")]
    {
        let fit = sampler.seed(1).sample(&model).unwrap();
        assert_eq!(fit.run().sampler, format!("Gibbs ({how}: {})", names.join(", ")));
        assert_moments(&fit, "precision", gamma_moments(8.0, 3.0 + squares(1.0)));
        assert_mean_of(&fit, "variance", f64::recip, 9.0 / (2.0 + squares(0.0)));
        assert_moments(&fit, "rate", gamma_moments(15.5, 5.5));
        assert_moments(&fit, "p", beta_moments(14.5, 28.0));
        assert_moments(&fit, "shares[0,1]", beta_moments(0.5, 3.0));
        assert_moments(&fit, "shares[1,2]", beta_moments(5.0, 2.5));
        assert_mean_of(&fit, "scale", |scale| scale * scale, 4.0);
        // Exact draws are independent, so none may have come from a slice.
        let lag = |name| fit.variable(name).unwrap().autocorrelation(1)[1].abs();
        assert_eq!(
            how == "conjugate",
            ["p", "scale", "shares[0,1]"].map(lag).iter().all(|&lag| lag < 0.05)
        );
    }
}

#[test]
fn a_hierarchy_is_conjugate_at_every_level() {
    let fit = Gibbs::new().seed(1).sample(&Groups::new(&Y).unwrap()).unwrap();
    assert_eq!(fit.run().sampler, "Gibbs (conjugate: mu, theta)");
    // With theta integrated out, each y is Normal(mu, sqrt 2).
    let precision: f64 = 0.25 + 6.0;
    let mu = Y.iter().sum::<f64>() / 2.0 / precision;
    assert_moments(&fit, "mu", (mu, precision.sqrt().recip()));
    assert_moments(&fit, "theta[0]", ((mu + Y[0]) / 2.0, (0.5 + 0.25 / precision).sqrt()));
}

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

fn counted<T: Real>(x: T) -> T {
    CALLS.set(CALLS.get() + 1);
    x
}

#[test]
fn a_sweep_is_linear_in_the_size_of_the_model() {
    let calls_for_a_row = |n: usize| {
        let model = Counted::new(&vec![0.5; n]).unwrap();
        CALLS.set(0);
        let fit = Gibbs::new().chains(1).threads(1).warmup(20).draws(20).seed(1).sample(&model);
        assert_eq!(fit.unwrap().run().sampler, "Gibbs (conjugate: mu; slice: theta)");
        CALLS.get() as f64 / (40 * n) as f64
    };
    let (few, many) = (calls_for_a_row(10), calls_for_a_row(1000));
    assert!(few > 3.0 && many < 1.2 * few, "{few} and then {many}");
}

#[test]
fn a_parameter_in_no_block_gets_an_update_of_its_own() {
    let (model, [slope, intercept]) = (Line::new(&X, &Y).unwrap(), line_posterior(&X, &Y));
    for (update, how) in [
        (Update::Slice, "slice"),
        (Nuts::new().into(), "NUTS"),
        (Hmc::new().into(), "HMC"),
        (Metropolis::new().into(), "Metropolis"),
    ] {
        let fit = Gibbs::new().block(["slope"], update).seed(1).sample(&model).unwrap();
        assert_eq!(fit.run().sampler, format!("Gibbs ({how}: slope; conjugate: intercept)"));
        assert_moments(&fit, "slope", slope);
        assert_moments(&fit, "intercept", intercept);
    }
}

#[test]
fn a_conditional_of_the_users_keeps_the_values_that_it_bounds() {
    // Given `below`, the density of `top` is proportional to 1 / top above it.
    let sampler = Gibbs::new().conditional("top", |state, top, rng| {
        top[0] = state["below"][0].powf(Uniform::new(0.0, 1.0).unwrap().sample(rng));
    });
    let fit = sampler.seed(1).sample(&Nested::new().unwrap()).unwrap();
    assert_eq!(fit.run().sampler, "Gibbs (your conditional: top; conjugate: below)");
    assert_moments(&fit, "top", (0.5, 12.0_f64.sqrt().recip()));
    assert_mean(&fit, "below", 0.25);
    let wrong = Gibbs::new().conditional("top", |_, top, _| top[0] = 1.5);
    assert_fails(wrong.sample(&Nested::new().unwrap()), "the conditional of `top`");
}

#[test]
fn densities_without_a_network_are_sliced_whole() {
    let fit = Gibbs::new().seed(1).sample(&Factorised::new().unwrap()).unwrap();
    assert_eq!(fit.run().sampler, "Gibbs (slice: variance, x)");
    assert_moments(&fit, "variance", gamma_moments(3.0, 2.0));
    assert_mean_of(&fit, "x[0]", |x| x * x, 1.5);

    let pair = DensityFn::new(2, |x, _| -(x[0] * x[0] - 1.6 * x[0] * x[1] + x[1] * x[1]) / 0.72);
    let sampler = Gibbs::new().conditional("x[1]", |state, own, rng| {
        own[0] = Normal::new(0.8 * state["x"][0], 0.6).unwrap().sample(rng);
    });
    assert_moments(&sampler.seed(1).sample(&pair).unwrap(), "x[0]", (0.0, 1.0));
}

#[test]
fn blocks_that_cannot_work_are_refused() {
    let model = Line::new(&X, &Y).unwrap();
    let slice = |name| Gibbs::new().block([name], Update::Slice);
    assert_fails(slice("slop").sample(&model), "did you mean `slope`");
    assert_fails(slice("slope").block(["slope"], Nuts::new()).sample(&model), "in two blocks");
    assert_fails(
        Gibbs::new().block(["slope"], Nuts::new().max_depth(0)).sample(&model),
        "max_depth",
    );
    let exact = Gibbs::new().block(["theta"], Update::Conjugate);
    assert_fails(exact.sample(&Counted::new(&Y).unwrap()), "`theta` has no conjugate conditional");
}

#[test]
fn stepping_and_resuming_give_the_draws_of_an_unbroken_run() {
    let (model, folder) = (Line::new(&X, &Y).unwrap(), tempfile::tempdir().unwrap());
    let sampler =
        Gibbs::new().block(["slope"], Nuts::new()).chains(1).warmup(100).draws(50).seed(1);
    let unbroken = sampler.sample(&model).unwrap().run().chains[0].values.clone();
    let stepped = sampler.stepper(&model).unwrap().skip(100).take(50).flat_map(|step| step.values);
    assert_eq!(stepped.collect::<Vec<_>>(), unbroken);
    let saving = sampler.checkpoint(folder.path().join("run"));
    drop(saving.clone().draws(20).sample(&model).unwrap());
    assert_eq!(saving.sample(&model).unwrap().run().chains[0].values, unbroken);
}

#[test]
fn a_multivariate_normal_is_conjugate_element_by_element() {
    let fit = Gibbs::new().draws(1).sample(&Pair::new().unwrap()).unwrap();
    assert_eq!(fit.run().sampler, "Gibbs (conjugate: x)");
}
