//! The multivariate normal distribution by a Cholesky factor.

use super::*;

family! {
    /// The multivariate normal distribution whose covariance has the lower Cholesky factor `chol`.
    MvNormalCholesky<T>(mean: vector in Real, chol: matrix in CholeskyFactor)
        -> vector in Real, with draws()
}

impl<T: Arrays> Formulas<T> for MvNormalCholesky<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        ln_mv_normal(&x, &self.mean, &self.chol)
    }
}

impl MvNormalCholesky {
    fn draw(&self, rng: &mut dyn Rng) -> Arc<[f64]> {
        random::elliptical(&self.mean, &self.chol, 1.0, rng)
    }
}

pub(super) fn ln_mv_normal<T: Arrays>(x: &T::Vector, mean: &T::Vector, lower: &T::Matrix) -> T {
    let distance = total(&whiten::<T>(x, mean, lower), T::square);
    distance * -0.5 - ln_diagonal::<T>(lower) - T::length(x) * LN_SQRT_TAU
}
