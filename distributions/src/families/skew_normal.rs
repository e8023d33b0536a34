//! The skew-normal distribution.

use super::*;

family! {
    /// The density `2 φ(z) Φ(alpha z) / scale`, where `z` is `(x - loc) / scale`.
    SkewNormal<T>(loc: real in Real, scale: real in Positive, alpha: real in Real)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for SkewNormal<T> {
    fn ln_density(&self, x: T) -> T {
        let z = (x - self.loc) / self.scale;
        ln_normal(z, self.scale) + (self.alpha * z).ln_normal_cdf() + LN_2
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = tail.orient((x - self.loc) / self.scale);
        T::apply(Primitive::LnSkewNormalCdf, &[z, tail.orient(self.alpha), T::constant(0.0)])
    }
}

impl SkewNormal {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        let z = random::normal(rng);
        let kept = random::normal(rng) < self.alpha * z;
        self.loc + self.scale * if kept { z } else { -z }
    }
}
