//! The Poisson distribution by its log mean.

use super::*;

family! {
    /// The Poisson distribution with mean `exp(eta)`.
    PoissonLog<T>(eta: real in Extended) -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for PoissonLog<T> {
    fn ln_density(&self, k: T) -> T {
        let eta = self.eta;
        let limit = || T::select(k.is(0.0) & eta.below(0.0), T::constant(0.0), impossible());
        T::refine(eta.abs().is(f64::INFINITY), limit, || ln_poisson(k, eta.exp(), eta, k * eta))
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        tail.opposite().of_gamma(k + 1.0, self.eta)
    }
}

impl PoissonLog {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::poisson(self.eta.exp(), rng)
    }
}
