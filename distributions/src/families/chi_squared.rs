//! The chi-squared distribution.

use super::*;

family! {
    /// The chi-squared distribution with `df` degrees of freedom.
    ChiSquared<T>(df: real in Positive) -> real in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for ChiSquared<T> {
    fn ln_density(&self, x: T) -> T {
        ln_gamma_density(x, self.df * 0.5, T::constant(0.5))
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.of_gamma(self.df * 0.5, x.ln() - LN_2)
    }
}

impl ChiSquared {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::positive(random::ln_gamma(self.df * 0.5, rng) + LN_2)
    }
}
