//! The gamma distribution.

use super::*;

family! {
    /// The gamma distribution with mean `shape / rate`.
    Gamma<T>(shape: real in Positive, rate: real in Positive)
        -> real in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Gamma<T> {
    fn ln_density(&self, x: T) -> T {
        ln_gamma_density(x, self.shape, self.rate)
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.of_gamma(self.shape, self.rate.ln() + x.ln())
    }
}

impl Gamma {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::positive(random::ln_gamma(self.shape, rng) - self.rate.ln())
    }
}
