//! The continuous uniform distribution.

use super::*;

family! {
    /// The constant density from `low` to `high`.
    Uniform<T>(low: real in Real, high: real in Real) -> real in Real, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Uniform<T> {
    fn ln_density(&self, _x: T) -> T {
        -ln_distance(self.low, self.high)
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let (from, to) = tail.pick(|| (self.low, x), || (x, self.high));
        ln_distance(from, to) - ln_distance(self.low, self.high)
    }

    fn lower_limit(&self) -> Limit<T> {
        Some((self.low, "must be at least `low`"))
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((self.high, "must be at most `high`"))
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        conditions.require(Subject::Argument(1), self.low.less(self.high), "must be above `low`");
    }
}

impl Uniform {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        let share = random::uniform(rng);
        (self.low * (1.0 - share) + self.high * share).max(self.low).min(self.high)
    }
}

fn ln_distance<T: Scalar>(from: T, to: T) -> T {
    let distance = to - from;
    T::refine(distance.is(f64::INFINITY), || (to * 0.5 - from * 0.5).ln() + LN_2, || distance.ln())
}
