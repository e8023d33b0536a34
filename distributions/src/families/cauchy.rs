//! The Cauchy distribution.

use super::*;

family! {
    /// The Cauchy distribution with median `loc` and quartiles `scale` away from it.
    Cauchy<T>(loc: real in Real, scale: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(0, 1)
}

impl<T: Arrays> Formulas<T> for Cauchy<T> {
    fn ln_density(&self, x: T) -> T {
        -ln_1p_square((x - self.loc) / self.scale, None) - self.scale.ln() - PI.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = tail.orient((x - self.loc) / self.scale);
        let beyond = |z: T| T::constant(1.0).atan2(z) / PI;
        // Far out the angle is `1 / |z|`, whose derivative would underflow.
        let left = || T::branch(z.below(-1e8), || -(-z).ln() - PI.ln(), || beyond(-z).ln());
        T::branch(z.below(0.0), left, || (-beyond(z)).ln_1p())
    }
}

impl Cauchy {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.loc + self.scale * (PI * (random::uniform(rng) - 0.5)).tan()
    }
}
