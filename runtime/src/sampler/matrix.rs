//! The few matrix operations of warm-up.
//!
//! `faer`'s short forms follow a global thread setting that any crate in the program can change.
//! These always run on the chain's own thread, so its draws depend on the seed alone.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{cholesky::llt::factor, evd, matmul::matmul, triangular_solve};
use faer::{Accum, Mat, MatRef, Par, diag::Diag};

pub fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut product, Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

pub fn add_product(sum: &mut Mat<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(sum, Accum::Add, left, right, 1.0, Par::Seq);
}

/// `columns columnsᵀ + ridge I`.
pub fn scatter(columns: MatRef<f64>, ridge: f64) -> Mat<f64> {
    let mut scatter = product(columns, columns.transpose());
    (0..scatter.nrows()).for_each(|i| scatter[(i, i)] += ridge);
    scatter
}

/// The lower Cholesky factor, if the matrix is positive definite. Reads the lower triangle.
pub fn cholesky(mut matrix: Mat<f64>) -> Option<Mat<f64>> {
    let size = matrix.nrows();
    let scratch = factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(scratch);
    let (stack, exact) = (MemStack::new(&mut memory), Default::default());
    factor::cholesky_in_place(matrix.as_mut(), exact, Par::Seq, stack, Default::default()).ok()?;
    (1..size).for_each(|column| matrix.col_as_slice_mut(column)[..column].fill(0.0));
    matrix.is_all_finite().then_some(matrix)
}

/// `lower⁻ᵀ right`.
pub fn solve_transposed(lower: MatRef<f64>, mut right: Mat<f64>) -> Mat<f64> {
    triangular_solve::solve_upper_triangular_in_place(lower.transpose(), right.as_mut(), Par::Seq);
    right
}

/// The eigenvalues, in increasing order, and eigenvectors of a symmetric matrix.
pub fn eigen(matrix: MatRef<f64>) -> Option<(Vec<f64>, Mat<f64>)> {
    if !matrix.is_all_finite() {
        return None;
    }
    let size = matrix.nrows();
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let wanted = evd::ComputeEigenvectors::Yes;
    let scratch = evd::self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(scratch);
    let (stack, into) = (MemStack::new(&mut memory), Some(vectors.as_mut()));
    evd::self_adjoint_evd(matrix, values.as_mut(), into, Par::Seq, stack, Default::default())
        .ok()?;
    Some((values.column_vector().iter().copied().collect(), vectors))
}
