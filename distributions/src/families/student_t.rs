//! Student's t distribution.

use super::*;

family! {
    /// Student's t distribution with `df` degrees of freedom, moved to `loc` and stretched by
    /// `scale`.
    StudentT<T>(df: real in Positive, loc: real in Real, scale: real in Positive)
        -> real in Real, with tails(), draws(), location_scale(1, 2)
}

impl<T: Arrays> Formulas<T> for StudentT<T> {
    fn ln_density(&self, x: T) -> T {
        ln_standard((x - self.loc) / self.scale, self.df) - self.scale.ln()
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        let z = tail.orient((x - self.loc) / self.scale);
        // The logarithm of `|z|` has no derivative at the centre, where the tangent line serves.
        let central = z.square().less(self.df.min(T::constant(1.0)) * 1e-11);
        let tangent = || (z * ln_peak(self.df).exp() + 0.5).ln();
        T::branch(central, tangent, || {
            let ln_beyond = ln_folded_tail(z.abs(), self.df, Tail::Upper) - LN_2;
            T::branch(z.below(0.0), || ln_beyond, || ln_beyond.ln_1m_exp())
        })
    }
}

impl StudentT {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.loc + self.scale * random::normal(rng) * random::student_factor(self.df, rng)
    }
}

fn ln_peak<T: Scalar>(df: T) -> T {
    (df * 0.5).ln_scaled_rising(T::constant(0.5)) - LN_SQRT_TAU
}

pub(super) fn ln_standard<T: Scalar>(z: T, df: T) -> T {
    ln_peak(df) - (df + 1.0) * 0.5 * ln_1p_square(z, Some(df))
}

/// A tail of the absolute value of a standard variable.
pub(super) fn ln_folded_tail<T: Scalar>(z: T, df: T, tail: Tail) -> T {
    tail.of_beta(T::constant(0.5), df * 0.5, z.ln() * 2.0 - df.ln())
}
