//! The exponential distribution.

use super::*;

family! {
    /// The exponential distribution with mean `1 / rate`.
    Exponential<T>(rate: real in Positive) -> real in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Exponential<T> {
    fn ln_density(&self, x: T) -> T {
        self.rate.ln() - self.rate * x
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.of_exponential(self.rate * x, self.rate.ln() + x.ln())
    }
}

impl Exponential {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::exponential(rng) / self.rate
    }
}
