//! The ordered logistic distribution.

use super::*;

family! {
    /// The number of `cutpoints` that lie below a `Logistic(eta, 1)` variable.
    OrderedLogistic<T>(eta: real in Real, cutpoints: vector in Ordered)
        -> category in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for OrderedLogistic<T> {
    fn ln_density(&self, k: T) -> T {
        let (below, above) = (T::element(&self.cutpoints, k - 1.0), T::element(&self.cutpoints, k));
        let (has_below, has_above) = (k.above(0.0), k.less(T::length(&self.cutpoints)));
        let zero = || T::constant(0.0);
        // The difference of two logistic functions, as a product that cannot cancel.
        T::branch(has_below & has_above, || (below - above).ln_1m_exp(), zero)
            - T::branch(has_below, || (below - self.eta).softplus(), zero)
            - T::branch(has_above, || (self.eta - above).softplus(), zero)
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        -tail.orient(self.eta - T::element(&self.cutpoints, k)).softplus()
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((T::length(&self.cutpoints), "must be at most the number of `cutpoints`"))
    }
}

impl OrderedLogistic {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        let latent = self.eta + random::logistic(rng);
        self.cutpoints.partition_point(|&cutpoint| cutpoint < latent) as f64
    }
}
