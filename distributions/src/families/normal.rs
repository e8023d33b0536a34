//! The normal distribution.

use super::*;

family! {
    /// The normal distribution with a `mean` and a standard deviation `sd`.
    Normal<T>(mean: real in Real, sd: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for Normal<T> {
    fn ln_density(&self, x: T) -> T {
        ln_normal((x - self.mean) / self.sd, self.sd)
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.orient((x - self.mean) / self.sd).ln_normal_cdf()
    }
}

impl Normal {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.mean + self.sd * random::normal(rng)
    }
}
