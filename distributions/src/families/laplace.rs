//! The Laplace distribution.

use super::*;

family! {
    /// The double exponential distribution about `loc`, with mean absolute deviation `scale`.
    Laplace<T>(loc: real in Real, scale: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for Laplace<T> {
    fn ln_density(&self, x: T) -> T {
        -((x - self.loc).abs() / self.scale) - self.scale.ln() - LN_2
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = tail.orient((x - self.loc) / self.scale);
        T::branch(z.below(0.0), || z - LN_2, || ((-z).exp() * -0.5).ln_1p())
    }
}

impl Laplace {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.loc + self.scale * (random::exponential(rng) - random::exponential(rng))
    }
}
