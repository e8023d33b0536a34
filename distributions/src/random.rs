//! The standard random variables that draws are built from. Invalid arguments give NaN.

use probity_autodiff::DenseMatrix;
use rand::distr::Open01;
use rand::{Rng, RngExt};
use rand_distr::{Binomial, Exp1, Gamma, Poisson, StandardNormal};
use std::sync::Arc;

/// Strictly between zero and one.
pub fn uniform(rng: &mut dyn Rng) -> f64 {
    rng.sample(Open01)
}

pub fn normal(rng: &mut dyn Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub fn exponential(rng: &mut dyn Rng) -> f64 {
    rng.sample(Exp1)
}

pub fn logistic(rng: &mut dyn Rng) -> f64 {
    probity_autodiff::logit(uniform(rng))
}

/// The logarithm of a Gamma(shape, 1) variable, which for a small shape would underflow.
pub fn ln_gamma(shape: f64, rng: &mut dyn Rng) -> f64 {
    if shape > 0.0 && shape < 1.0 {
        return (ln_gamma(shape + 1.0, rng) - exponential(rng) / shape).max(f64::MIN);
    }
    Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma).ln())
}

/// The logit of a Beta(a, b) variable.
pub fn beta_logit(a: f64, b: f64, rng: &mut dyn Rng) -> f64 {
    ln_gamma(a, rng) - ln_gamma(b, rng)
}

/// The square root of a chi-squared variable.
pub fn chi(df: f64, rng: &mut dyn Rng) -> f64 {
    positive(0.5 * (ln_gamma(0.5 * df, rng) + std::f64::consts::LN_2))
}

/// The factor that turns a normal variable into a Student's t.
pub fn student_factor(df: f64, rng: &mut dyn Rng) -> f64 {
    positive(0.5 * ((0.5 * df).ln() - ln_gamma(0.5 * df, rng)))
}

/// `e^ln_x`, kept positive and finite so that it stays inside a support.
pub fn positive(ln_x: f64) -> f64 {
    ln_x.exp().clamp(f64::MIN_POSITIVE, f64::MAX)
}

pub fn poisson(rate: f64, rng: &mut dyn Rng) -> f64 {
    if rate == 0.0 {
        0.0
    } else if rate > 1e12 {
        // The rejection test loses its digits here, and the skewness is below 1e-6.
        (rate * (1.0 + normal(rng) / rate.sqrt())).round()
    } else {
        Poisson::new(rate).map_or(f64::NAN, |poisson| rng.sample(poisson))
    }
}

pub fn binomial(n: f64, p: f64, rng: &mut dyn Rng) -> f64 {
    Binomial::new(n as u64, p).map_or(f64::NAN, |binomial| rng.sample(binomial) as f64)
}

/// As [`binomial`], for a probability that might round to one.
pub fn binomial_by_logit(n: f64, logit: f64, rng: &mut dyn Rng) -> f64 {
    let rarer = binomial(n, probity_autodiff::logistic(-logit.abs()), rng);
    if logit > 0.0 { n - rarer } else { rarer }
}

/// A position, with probability in proportion to its weight.
pub fn category(weights: &[f64], rng: &mut dyn Rng) -> f64 {
    let target = uniform(rng) * weights.iter().sum::<f64>();
    let mut reached = 0.0;
    let position = weights.iter().position(|weight| {
        reached += weight;
        reached >= target
    });
    position.map_or(f64::NAN, |position| position as f64)
}

/// `centre + factor * lower z` for standard normal `z`.
pub fn elliptical(
    centre: &[f64],
    lower: &DenseMatrix<f64>,
    factor: f64,
    rng: &mut dyn Rng,
) -> Arc<[f64]> {
    let z: Vec<f64> = centre.iter().map(|_| normal(rng)).collect();
    let offset = |i: usize| (0..=i).map(|j| lower.get(i, j) * z[j]).sum::<f64>();
    centre.iter().enumerate().map(|(i, centre)| centre + factor * offset(i)).collect()
}
