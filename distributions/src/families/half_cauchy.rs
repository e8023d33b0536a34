//! The half-Cauchy distribution.

use super::*;
use std::f64::consts::FRAC_PI_2;

family! {
    /// The absolute value of a `Cauchy(0, scale)` variable.
    HalfCauchy<T>(scale: real in Positive) -> real in NonNegative, with tails(), draws(), scale(0)
}

impl<T: Arrays> Formulas<T> for HalfCauchy<T> {
    fn ln_density(&self, x: T) -> T {
        -ln_1p_square(x / self.scale, None) - self.scale.ln() - FRAC_PI_2.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        // The logarithm of the variable is symmetric about that of the scale.
        let t = tail.orient(x.ln() - self.scale.ln());
        let ln_within = |t: T| {
            let ln_angle =
                T::branch(t.below(-20.0), || t, || T::apply(Primitive::Atan, &[t.exp()]).ln());
            ln_angle - FRAC_PI_2.ln()
        };
        T::branch(t.below(0.0), || ln_within(t), || ln_within(-t).ln_1m_exp())
    }
}

impl HalfCauchy {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.scale * (FRAC_PI_2 * random::uniform(rng)).tan()
    }
}
