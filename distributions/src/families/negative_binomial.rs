//! The negative binomial distribution.

use super::*;

family! {
    /// Counts with this `mean` and variance `mean + mean^2 / dispersion`.
    NegativeBinomial<T>(mean: real in NonNegative, dispersion: real in Positive)
        -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for NegativeBinomial<T> {
    fn ln_density(&self, k: T) -> T {
        let Self { mean, dispersion, .. } = *self;
        let ratio = mean / dispersion;
// The derivative of a huge ratio would overflow.
let ln_growth = T::refine(ratio.above(1e100), || mean.ln() - dispersion.ln(), || ratio.ln_1p());
let powers = k.x_ln_y(mean) - (k + dispersion) * ln_growth;
        ln_mass(k, mean.ln(), dispersion, powers)
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        ln_tail(k, self.mean.ln(), self.dispersion, tail)
    }
}

impl NegativeBinomial {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        draw(self.mean.ln(), self.dispersion, rng)
    }
}

/// `powers` is `k ln mean - (k + dispersion) ln(1 + mean / dispersion)`, in the caller's own
/// spelling. Each summand tends to the Poisson one as the dispersion grows.
pub(super) fn ln_mass<T: Scalar>(k: T, ln_mean: T, dispersion: T, powers: T) -> T {
    T::refine(
        k.above(LARGE),
        || ln_beta_kernel(k, dispersion, ln_mean - dispersion.ln()) - k.ln(),
        || powers + dispersion.ln_scaled_rising(k) - (k + 1.0).ln_gamma(),
    )
}

pub(super) fn ln_tail<T: Scalar>(k: T, ln_mean: T, dispersion: T, tail: Tail) -> T {
    tail.of_beta(dispersion, k + 1.0, dispersion.ln() - ln_mean)
}

pub(super) fn draw(ln_mean: f64, dispersion: f64, rng: &mut dyn Rng) -> f64 {
    let ln_rate = ln_mean + random::ln_gamma(dispersion, rng) - dispersion.ln();
    random::poisson(ln_rate.exp(), rng)
}
