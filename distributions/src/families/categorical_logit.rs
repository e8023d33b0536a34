//! The categorical distribution by its log weights.

use super::*;

family! {
    /// The position `k`, from zero, with probability in proportion to `exp(eta[k])`.
    CategoricalLogit<T>(eta: vector in Extended) -> category in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for CategoricalLogit<T> {
    fn ln_density(&self, k: T) -> T {
        let shift = self.greatest();
        (T::element(&self.eta, k) - shift) - total(&self.eta, |eta: T| (eta - shift).exp()).ln()
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        let shift = self.greatest();
        let ln_weight = |tail: Tail| {
            ln_sum_exp(
                T::length(&self.eta),
                |i| tail.contains(k, i),
                |i| T::element(&self.eta, i) - shift,
            )
        };
        -(ln_weight(tail.opposite()) - ln_weight(tail)).softplus()
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((T::length(&self.eta) - 1.0, "must be less than the length of `eta`"))
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        let finite = self.greatest().abs().below(f64::INFINITY);
        conditions.require(Subject::Argument(0), finite, "must have a finite greatest element");
    }
}

impl CategoricalLogit {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        let shift = self.greatest();
        random::category(&self.eta.iter().map(|eta| (eta - shift).exp()).collect::<Vec<_>>(), rng)
    }
}

impl<T: Arrays> CategoricalLogit<T> {
    fn greatest(&self) -> T {
        T::ceiling(T::constant(0.0), T::length(&self.eta), |i| T::element(&self.eta, i))
    }
}
