//! The Gumbel distribution.

use super::*;

family! {
    /// The Gumbel distribution of maxima, with mode `loc` and a long right tail.
    Gumbel<T>(loc: real in Real, scale: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for Gumbel<T> {
    fn ln_density(&self, x: T) -> T {
        let z = (x - self.loc) / self.scale;
        -z - (-z).exp() - self.scale.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = (x - self.loc) / self.scale;
        tail.opposite().of_exponential((-z).exp(), -z)
    }
}

impl Gumbel {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.loc - self.scale * (-random::uniform(rng).ln()).ln()
    }
}
