//! The negative binomial distribution by its log mean.

use super::*;

family! {
    /// `NegativeBinomial(exp(eta), dispersion)`.
    NegativeBinomialLog<T>(eta: real in Real, dispersion: real in Positive)
        -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for NegativeBinomialLog<T> {
    fn ln_density(&self, k: T) -> T {
        let Self { eta, dispersion, .. } = *self;
        let powers = k * eta - (k + dispersion) * (eta - dispersion.ln()).softplus();
        negative_binomial::ln_mass(k, eta, dispersion, powers)
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        negative_binomial::ln_tail(k, self.eta, self.dispersion, tail)
    }
}

impl NegativeBinomialLog {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        negative_binomial::draw(self.eta, self.dispersion, rng)
    }
}
