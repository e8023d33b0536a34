//! The discrete uniform distribution.

use super::*;
use rand::RngExt;

family! {
    /// Each whole number from `low` to `high`, both included, with equal probability.
    DiscreteUniform(low: integer in Real, high: integer in Real)
        -> integer in Real, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for DiscreteUniform<T> {
    fn ln_density(&self, _k: T) -> T {
        -(self.high - self.low + 1.0).ln()
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        let count = tail.pick(|| k - self.low + 1.0, || self.high - k);
        (count / (self.high - self.low + 1.0)).ln()
    }

    fn lower_limit(&self) -> Limit<T> {
        Some((self.low, "must be at least `low`"))
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((self.high, "must be at most `high`"))
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        let ordered = self.low.less_or_equal(self.high);
        conditions.require(Subject::Argument(1), ordered, "must be at least `low`");
    }
}

impl DiscreteUniform {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        let range = rand::distr::Uniform::new_inclusive(self.low as i64, self.high as i64);
        range.map_or(f64::NAN, |range| rng.sample(range) as f64)
    }
}
