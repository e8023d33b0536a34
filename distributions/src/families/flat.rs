//! The improper constant density.

use super::*;

family! {
    /// The density one on the whole line. It is not normalised, and cannot be drawn from.
    Flat() -> real in Real
}

impl<T: Arrays> Formulas<T> for Flat<T> {
    fn ln_density(&self, _x: T) -> T {
        T::constant(0.0)
    }
}

impl Simulate for Flat {
    fn simulate(&self, _length: usize, _rng: &mut dyn Rng) -> Value<f64> {
        Value::Scalar(f64::NAN)
    }
}
