//! The log-normal distribution.

use super::*;

family! {
    /// The exponential of a `Normal(mu, sigma)` variable.
    LogNormal<T>(mu: real in Real, sigma: real in Positive)
        -> real in Positive, with tails(), draws(), log_location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for LogNormal<T> {
    fn ln_density(&self, x: T) -> T {
        ln_normal((x.ln() - self.mu) / self.sigma, self.sigma) - x.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.orient((x.ln() - self.mu) / self.sigma).ln_normal_cdf()
    }
}

impl LogNormal {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::positive(self.mu + self.sigma * random::normal(rng))
    }
}
