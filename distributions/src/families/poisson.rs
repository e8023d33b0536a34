//! The Poisson distribution.

use super::*;

family! {
    /// The Poisson distribution with mean `rate`.
    Poisson<T>(rate: real in NonNegative) -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Poisson<T> {
    fn ln_density(&self, k: T) -> T {
        ln_poisson(k, self.rate, self.rate.ln(), k.x_ln_y(self.rate))
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        tail.opposite().of_gamma(k + 1.0, self.rate.ln())
    }
}

impl Poisson {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::poisson(self.rate, rng)
    }
}
