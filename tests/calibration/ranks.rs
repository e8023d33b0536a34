//! Simulation-based calibration (Talts et al., 2018): a value from the prior has a uniform rank
//! among the posterior draws for data simulated from it. The simulation does not use the models.

use probity::prelude::*;
use probity::rand::rngs::Xoshiro256PlusPlus as Rng;
use probity::rand::{RngExt, SeedableRng};
use probity::{LogDensity, Model};
use rand_distr::{Gamma, Poisson, StandardNormal};

const REPLICATES: u64 = 1000;
const BINS: usize = 10;
/// The 99.99% point of chi-squared on nine degrees of freedom.
const CRITICAL: f64 = 33.72;

prob! {
    model Regression(x: [f64; n], y: [f64; n]) {
        let a ~ Normal(0.0, 2.0);
        let b ~ Normal(0.0, 1.0);
        let sigma ~ LogNormal(0.0, 0.5);
        y ~ Normal(a + b * x, sigma);
    }

    model Groups(group: [usize; n], y: [bool; n]) {
        let mu ~ Normal(0.0, 1.0);
        let tau ~ HalfNormal(1.0);
        let effect: [f64; 6] ~ Normal(mu, tau);
        y ~ BernoulliLogit(effect[group]);
    }

    model Counts(y: [u64; n]) {
        let base ~ Gamma(4.0, 2.0);
        let echo ~ Uniform(0.0, 0.9);
        let mut rate = base;
        for t in 0..n {
            y[t] ~ Poisson(rate);
            rate = base + echo * (0.5 * y[t] as f64 + 0.5 * rate);
        }
    }
}

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// `simulate` gives a model with its data and the true values, and `read` the same values of a draw.
fn calibrate<M: LogDensity + Model, const N: usize>(
    simulate: impl Fn(&mut Rng) -> (M, [f64; N]),
    read: impl Fn(M::Draw) -> [f64; N],
) {
    let mut counts = [[0.0; BINS]; N];
    for seed in 0..REPLICATES {
        let (model, truth) = simulate(&mut Rng::seed_from_u64(seed));
        // Thinning makes the draws nearly independent, which uniform ranks need.
        let sampler = Nuts::new().chains(1).draws(4 * BINS - 1).thin(9).seed(seed).quiet();
        let draws: Vec<[f64; N]> = sampler.sample(&model).unwrap().draws().map(&read).collect();
        for k in 0..N {
            counts[k][draws.iter().filter(|draw| draw[k] < truth[k]).count() / 4] += 1.0;
        }
    }
    let expected = REPLICATES as f64 / BINS as f64;
    for (k, counts) in counts.iter().enumerate() {
        let statistic: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
        assert!(statistic < CRITICAL, "value {k} has the ranks {counts:?}");
    }
}

#[test]
fn a_regression_is_calibrated() {
    let simulate = |rng: &mut Rng| {
        let [a, b, sigma] = [2.0 * normal(rng), normal(rng), (0.5 * normal(rng)).exp()];
        let x: Vec<f64> = (0..10).map(f64::from).collect();
        let y: Vec<f64> = x.iter().map(|x| a + b * x + sigma * normal(rng)).collect();
        (Regression::new(&x, &y).unwrap(), [a, b, sigma])
    };
    calibrate(simulate, |draw| [draw.a, draw.b, draw.sigma]);
}

#[test]
fn a_centred_hierarchy_is_calibrated() {
    let simulate = |rng: &mut Rng| {
        let (mu, tau) = (normal(rng), normal(rng).abs());
        let effects: Vec<f64> = (0..6).map(|_| mu + tau * normal(rng)).collect();
        let group: Vec<usize> = (0..90).map(|row: usize| row.isqrt().saturating_sub(4)).collect();
        let outcome = |&j: &usize| rng.random_bool(1.0 / (1.0 + (-effects[j]).exp()));
        let y: Vec<bool> = group.iter().map(outcome).collect();
        (Groups::new(&group, &y).unwrap(), [mu, tau, effects[0], effects[3]])
    };
    calibrate(simulate, |draw| [draw.mu, draw.tau, draw.effect[0], draw.effect[3]]);
}

#[test]
fn a_recurrence_of_counts_is_calibrated() {
    let simulate = |rng: &mut Rng| {
        let (base, echo) = (rng.sample(Gamma::new(4.0, 0.5).unwrap()), rng.random_range(0.0..0.9));
        let (mut rate, mut y) = (base, Vec::new());
        for _ in 0..30 {
            let count: f64 = rng.sample(Poisson::new(rate).unwrap());
            y.push(count as u64);
            rate = base + echo * (0.5 * count + 0.5 * rate);
        }
        (Counts::new(&y).unwrap(), [base, echo])
    };
    calibrate(simulate, |draw| [draw.base, draw.echo]);
}
