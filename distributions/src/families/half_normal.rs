//! The half-normal distribution.

use super::*;
use std::f64::consts::FRAC_1_SQRT_2;

family! {
    /// The absolute value of a `Normal(0, sd)` variable.
    HalfNormal<T>(sd: real in Positive) -> real in NonNegative, with tails(), draws(), scale(0)
}

impl<T: Arrays> Formulas<T> for HalfNormal<T> {
    fn ln_density(&self, x: T) -> T {
        ln_normal(x / self.sd, self.sd) + LN_2
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = x / self.sd;
        let ln_beyond = || (-z).ln_normal_cdf() + LN_2;
        let ln_within = || T::apply(Primitive::Erf, &[z * FRAC_1_SQRT_2]).ln();
        T::branch(
            z.below(1.0),
            || tail.pick(ln_within, || ln_within().ln_1m_exp()),
            || tail.pick(|| ln_beyond().ln_1m_exp(), ln_beyond),
        )
    }
}

impl HalfNormal {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.sd * random::normal(rng).abs()
    }
}
