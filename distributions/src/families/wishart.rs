//! The Wishart distribution.

use super::*;
use std::cmp::Ordering;

family! {
    /// Positive definite matrices with mean `df * scale`. `df` must exceed the number of rows less
    /// one.
    Wishart<T>(df: real in Positive, scale: matrix in PositiveDefinite)
        -> matrix in PositiveDefinite, with draws()
}

impl<T: Arrays> Formulas<T> for Wishart<T> {
    fn ln_density(&self, x: T::Matrix) -> T {
        // In Bartlett's decomposition `lower⁻¹ root` has chi variables on its diagonal and normal ones
        // below it.
        let size = T::rows(&x);
        let (root, lower) = (T::cholesky(&x), T::cholesky(&self.scale));
        let bartlett = T::solve_lower_matrix(&lower, &root);
        let square = |i, j| T::entry(&bartlett, i, j).square();
        sum_to(size, |i| {
            let chi = ln_gamma_density(square(i, i), (self.df - i) * 0.5, T::constant(0.5));
            let normals = sum_to(i, |j| square(i, j)) * -0.5 - i * LN_SQRT_TAU;
            let ln_jacobian = (i + 1.0 - size) * T::entry(&root, i, i).ln()
                - (i + 2.0) * T::entry(&lower, i, i).ln();
            chi + normals + ln_jacobian
        })
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        let enough = (T::rows(&self.scale) - 1.0).less(self.df);
        conditions.require(Subject::Argument(0), enough, "must exceed the number of rows less one");
    }
}

impl Wishart {
    fn draw(&self, rng: &mut dyn Rng) -> DenseMatrix<f64> {
        let lower = f64::cholesky(&self.scale);
        let size = lower.rows();
        let bartlett = DenseMatrix::from_fn(size, size, |i, j| match j.cmp(&i) {
            Ordering::Less => random::normal(rng),
            Ordering::Equal => random::chi(self.df - i as f64, rng),
            Ordering::Greater => 0.0,
        });
        let entry = |i, j| (j..=i).map(|m| lower.get(i, m) * bartlett.get(m, j)).sum();
        times_transpose::<f64>(&DenseMatrix::from_fn(size, size, entry))
    }
}
