//! The Pareto distribution.

use super::*;

family! {
    /// The distribution whose survival function is `(minimum / x)^shape`, from `minimum` on.
    Pareto<T>(minimum: real in Positive, shape: real in Positive)
        -> real in Positive, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Pareto<T> {
    fn ln_density(&self, x: T) -> T {
        self.shape.ln() - x.ln() - self.shape * (x.ln() - self.minimum.ln())
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let ln_survival = self.shape * (self.minimum.ln() - x.ln());
        tail.pick(|| ln_survival.ln_1m_exp(), || ln_survival)
    }

    fn lower_limit(&self) -> Limit<T> {
        Some((self.minimum, "must be at least `minimum`"))
    }
}

impl Pareto {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        (self.minimum * (random::exponential(rng) / self.shape).exp()).min(f64::MAX)
    }
}
