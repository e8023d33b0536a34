//! The zero-sum normal distribution.

use super::*;
use crate::transform::Constraint;
use rand_distr::Distribution;
use std::fmt::Debug;

family! {
    /// Independent `Normal(0, sd)` variables less their mean. Each of `n` elements has variance
    /// `sd^2 (n - 1) / n`, and the density is that on the plane where they sum to zero.
    ZeroSumNormal<T>(sd: real in Positive) -> vector in ZeroSum, with sized_draws()
}

impl<T: Arrays> Formulas<T> for ZeroSumNormal<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        total(&x, |x: T| (x / self.sd).square()) * -0.5
            - (T::length(&x) - 1.0) * (self.sd.ln() + LN_SQRT_TAU)
    }
}

impl ZeroSumNormal {
    /// The distribution of vectors of this length, to draw from.
    pub fn with_length(self, length: usize) -> impl Distribution<Vec<f64>> + Clone + Debug {
        WithLength { family: self, length }
    }
}

#[derive(Clone, Debug)]
struct WithLength {
    family: ZeroSumNormal,
    length: usize,
}

impl Distribution<Vec<f64>> for WithLength {
    fn sample<R: Rng + ?Sized>(&self, mut rng: &mut R) -> Vec<f64> {
        self.family.simulate(self.length, &mut rng).numbers().to_vec()
    }
}

impl Simulate for ZeroSumNormal {
    fn simulate(&self, length: usize, rng: &mut dyn Rng) -> Value<f64> {
        let free = (1..length).map(|_| self.sd * random::normal(rng)).collect();
        Constraint::ZeroSum.constrain(length as f64, &free).0
    }
}
