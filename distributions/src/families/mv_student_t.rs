//! The multivariate Student's t distribution.

use super::*;

family! {
    /// The multivariate Student's t distribution with `df` degrees of freedom. Its covariance is
    /// `scale_matrix * df / (df - 2)`.
    MvStudentT<T>(df: real in Positive, loc: vector in Real, scale_matrix: matrix in PositiveDefinite)
        -> vector in Real,
        with draws()
}

impl<T: Arrays> Formulas<T> for MvStudentT<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        let (df, size) = (self.df, T::length(&x));
        let lower = T::cholesky(&self.scale_matrix);
        let z = whiten::<T>(&x, &self.loc, &lower);
        let ratio = total(&z, T::square) / df;
        let overflowing = || {
            let unit = shift(size, |i| T::element(&z, i).abs());
            total(&z, |z: T| (z / unit).square()).ln() + unit.ln() * 2.0 - df.ln()
        };
        let ln_kernel = T::refine(ratio.above(1e100), overflowing, || ratio.ln_1p());
        (df * 0.5).ln_scaled_rising(size * 0.5)
            - size * LN_SQRT_TAU
            - ln_diagonal::<T>(&lower)
            - (df + size) * 0.5 * ln_kernel
    }
}

impl MvStudentT {
    fn draw(&self, rng: &mut dyn Rng) -> Arc<[f64]> {
        let factor = random::student_factor(self.df, rng);
        random::elliptical(&self.loc, &f64::cholesky(&self.scale_matrix), factor, rng)
    }
}
