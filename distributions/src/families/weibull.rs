//! The Weibull distribution.

use super::*;

family! {
    /// The distribution whose survival function is `exp(-(x / scale)^shape)`.
    Weibull<T>(shape: real in Positive, scale: real in Positive)
        -> real in NonNegative, with tails(), draws(), scale(1)
}

impl<T: Arrays> Formulas<T> for Weibull<T> {
    fn ln_density(&self, x: T) -> T {
        let Self { shape, scale, .. } = *self;
        let hazard = (shape * (x.ln() - scale.ln())).exp();
        shape.ln() - shape * scale.ln() + (shape - 1.0).x_ln_y(x) - hazard
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let ln_hazard = self.shape * (x.ln() - self.scale.ln());
        tail.of_exponential(ln_hazard.exp(), ln_hazard)
    }
}

impl Weibull {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::positive(self.scale.ln() + random::exponential(rng).ln() / self.shape)
    }
}
