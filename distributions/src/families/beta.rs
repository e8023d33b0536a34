//! The beta distribution.

use super::*;

family! {
    /// The beta distribution with mean `a / (a + b)`.
    Beta<T>(a: real in Positive, b: real in Positive)
        -> real in UnitInterval, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Beta<T> {
    fn ln_density(&self, x: T) -> T {
        let Self { a, b, .. } = *self;
        let extreme = (a + b).above(LARGE) | (a + b).below(TINY);
        let plain = || ln_powers(x, a, b) + (a + b).ln_gamma() - a.ln_gamma() - b.ln_gamma();
        T::refine(extreme, || ln_careful(x, a, b), plain)
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        tail.of_beta(self.a, self.b, x.logit())
    }
}

impl Beta {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        // Kept off the ends, where the density may be infinite.
        random::beta_logit(self.a, self.b, rng)
            .logistic()
            .clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())
    }
}

fn ln_powers<T: Scalar>(x: T, a: T, b: T) -> T {
    (a - 1.0).x_ln_y(x) + (b - 1.0).x_ln_1p_y(-x)
}

/// The log density for shapes of any size.
pub(super) fn ln_careful<T: Scalar>(x: T, a: T, b: T) -> T {
    T::branch(
        a.min(b).above(100.0) & x.above(0.0) & x.below(1.0),
        || ln_beta_kernel(a, b, x.logit()) - x.ln() - (-x).ln_1p(),
        || ln_powers(x, a, b) - a.ln_beta(b),
    )
}
