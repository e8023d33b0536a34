//! The multivariate normal distribution.

use super::*;

family! {
    /// The multivariate normal distribution with a `mean` and a covariance matrix `cov`.
    MvNormal<T>(mean: vector in Real, cov: matrix in PositiveDefinite)
        -> vector in Real, with draws()
}

impl<T: Arrays> Formulas<T> for MvNormal<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        mv_normal_cholesky::ln_mv_normal(&x, &self.mean, &T::cholesky(&self.cov))
    }
}

impl MvNormal {
    fn draw(&self, rng: &mut dyn Rng) -> Arc<[f64]> {
        random::elliptical(&self.mean, &f64::cholesky(&self.cov), 1.0, rng)
    }
}
