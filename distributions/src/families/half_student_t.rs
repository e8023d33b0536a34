//! The half Student's t distribution.

use super::*;

family! {
    /// The absolute value of a `StudentT(df, 0, scale)` variable.
    HalfStudentT<T>(df: real in Positive, scale: real in Positive)
        -> real in NonNegative, with tails(), draws(), scale(1)
}

impl<T: Arrays> Formulas<T> for HalfStudentT<T> {
    fn ln_density(&self, x: T) -> T {
        student_t::ln_standard(x / self.scale, self.df) - self.scale.ln() + LN_2
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        student_t::ln_folded_tail(x / self.scale, self.df, tail)
    }
}

impl HalfStudentT {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        self.scale * random::normal(rng).abs() * random::student_factor(self.df, rng)
    }
}
