//! The inverse gamma distribution.

use super::*;

family! {
    /// The reciprocal of a gamma variable with this `shape` whose rate is `scale`.
    InverseGamma<T>(shape: real in Positive, scale: real in Positive)
        -> real in Positive, with tails(), draws(), scale(1)
}

impl<T: Arrays> Formulas<T> for InverseGamma<T> {
    fn ln_density(&self, x: T) -> T {
        let Self { shape, scale, .. } = *self;
        T::refine(
            shape.above(LARGE),
            || ln_gamma_kernel(shape, scale / x, scale.ln() - x.ln()) - x.ln(),
            || shape * scale.ln() - shape.ln_gamma() - (shape + 1.0) * x.ln() - scale / x,
        )
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.opposite().of_gamma(self.shape, self.scale.ln() - x.ln())
    }
}

impl InverseGamma {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::positive(self.scale.ln() - random::ln_gamma(self.shape, rng))
    }
}
