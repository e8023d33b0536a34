//! The logistic distribution.

use super::*;

family! {
    /// The distribution whose distribution function is `logistic((x - loc) / scale)`.
    Logistic<T>(loc: real in Real, scale: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for Logistic<T> {
    fn ln_density(&self, x: T) -> T {
        let z = (x - self.loc) / self.scale;
        -z.softplus() - (-z).softplus() - self.scale.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = tail.orient((x - self.loc) / self.scale);
        -(-z).softplus()
    }
}

impl Logistic {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.loc + self.scale * random::logistic(rng)
    }
}
