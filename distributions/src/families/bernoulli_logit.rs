//! The Bernoulli distribution by its log odds.

use super::*;

family! {
    /// `true` with probability `logistic(eta)`.
    BernoulliLogit<T>(eta: real in Extended) -> bool in UnitInterval, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for BernoulliLogit<T> {
    fn ln_density(&self, k: T) -> T {
        -(self.eta * T::select(k.is(1.0), T::constant(-1.0), T::constant(1.0))).softplus()
    }

    fn ln_tail(&self, _k: T, tail: Tail) -> T {
        -tail.orient(self.eta).softplus()
    }
}

impl BernoulliLogit {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        (random::logistic(rng) < self.eta).into()
    }
}
