//! The Bernoulli distribution.

use super::*;

family! {
    /// `true` with probability `p`.
    Bernoulli<T>(p: real in UnitInterval) -> bool in UnitInterval, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Bernoulli<T> {
    fn ln_density(&self, k: T) -> T {
        T::branch(k.is(1.0), || self.p.ln(), || (-self.p).ln_1p())
    }

    fn ln_tail(&self, _k: T, tail: Tail) -> T {
        tail.pick(|| (-self.p).ln_1p(), || self.p.ln())
    }
}

impl Bernoulli {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        (random::uniform(rng) < self.p).into()
    }
}
