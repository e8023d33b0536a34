//! The categorical distribution.

use super::*;

family! {
    /// The position `k`, from zero, with probability `p[k]`.
    Categorical<T>(p: vector in Simplex) -> category in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Categorical<T> {
    fn ln_density(&self, k: T) -> T {
        T::element(&self.p, k).ln()
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        let mass = |i| T::select(tail.contains(k, i), T::element(&self.p, i), T::constant(0.0));
        sum_to(T::length(&self.p), mass).ln().min(T::constant(0.0))
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((T::length(&self.p) - 1.0, "must be less than the length of `p`"))
    }
}

impl Categorical {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::category(&self.p, rng)
    }
}
