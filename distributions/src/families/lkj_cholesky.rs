//! The LKJ distribution of correlation matrices, on their Cholesky factors.

use super::*;

family! {
    /// The lower Cholesky factor of a `k` by `k` correlation matrix whose density is in proportion
    /// to its determinant to the power `eta - 1`.
    LkjCholesky<T>(k: count in Positive, eta: real in Positive)
        -> matrix in CorrelationCholesky, with draws()
}

impl<T: Arrays> Formulas<T> for LkjCholesky<T> {
    fn ln_density(&self, x: T::Matrix) -> T {
        let Self { k, eta, .. } = *self;
        let rows = |term: &dyn Fn(T) -> T| T::sum(T::constant(1.0), k, term);
        rows(&|i| (k - i - 3.0 + eta * 2.0) * T::entry(&x, i, i).ln())
            - rows(&|i| i * (eta + (i - 1.0) * 0.5).ln_beta(T::constant(0.5)))
    }
}

impl LkjCholesky {
    fn draw(&self, rng: &mut dyn Rng) -> DenseMatrix<f64> {
        // Each row is the direction of a vector of normal variables that ends in a chi variable.
        let size = self.k as usize;
        let row = |i: usize| {
            let mut row: Vec<f64> = (0..i).map(|_| random::normal(rng)).collect();
            row.push(random::chi((size - 1 - i) as f64 + 2.0 * self.eta, rng));
            let length = row.iter().copied().fold(0.0, f64::hypot);
            row.iter().map(|x| x / length).collect()
        };
        let rows: Vec<Vec<f64>> = (0..size).map(row).collect();
        DenseMatrix::from_fn(size, size, |i, j| rows[i].get(j).copied().unwrap_or(0.0))
    }
}
