//! The geometric distribution.

use super::*;

family! {
    /// The number of failures before the first success, in trials with probability `p`.
    Geometric<T>(p: real in UnitInterval) -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Geometric<T> {
    fn ln_density(&self, k: T) -> T {
        self.p.ln() + k.x_ln_1p_y(-self.p)
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        let ln_survival = (k + 1.0) * (-self.p).ln_1p();
        tail.pick(|| ln_survival.ln_1m_exp(), || ln_survival)
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        conditions.require(Subject::Argument(0), self.p.above(0.0), "must be positive");
    }
}

impl Geometric {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        (random::exponential(rng) / -(-self.p).ln_1p()).floor()
    }
}
