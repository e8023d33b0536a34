//! Correlation factors and covariance matrices. Free coordinates fill a triangle row by row.

use crate::formulas::{sum_to, times_transpose, total};
use probity_autodiff::{Arrays, DenseMatrix};
use std::f64::consts::LN_2;

/// `1 + 2 + ... + n`
pub(super) fn triangle<T: Arrays>(n: T) -> T {
    n * (n + 1.0) / 2.0
}

fn lower_triangular<T: Arrays>(
    size: T,
    below: impl Fn(T, T) -> T,
    diagonal: impl Fn(T) -> T,
) -> T::Matrix {
    T::matrix(size, size, |i, j| {
        let elsewhere = || T::branch(i.equals(j), || diagonal(i), || T::constant(0.0));
        T::branch(j.less(i), || below(i, j), elsewhere)
    })
}

/// Each coordinate is the inverse hyperbolic tangent of a partial correlation: the share that its
/// entry takes of the length left in its row.
pub(super) fn correlation_cholesky<T: Arrays>(size: T, free: &T::Vector) -> (T::Matrix, T) {
    let ln_sech = |x: T| x + LN_2 - (x * 2.0).softplus();
    let start = |row: T| triangle(row - 1.0);
    let spent = T::cumulative_sum(&T::vector(T::length(free) + 1.0, |position| {
        T::branch(
            position.is(0.0),
            || T::constant(0.0),
            || ln_sech(T::element(free, position - 1.0)),
        )
    }));
    let ln_left = |i, j| T::element(&spent, start(i) + j) - T::element(&spent, start(i));
    let factor = lower_triangular(
        size,
        |i, j| T::element(free, start(i) + j).tanh() * ln_left(i, j).exp(),
        |i| ln_left(i, i).exp(),
    );
    (factor, total(free, ln_sech) * 2.0 + sum_to(size, |i| sum_to(i, |j| ln_left(i, j))))
}

pub(super) fn free_correlation_cholesky(factor: &DenseMatrix<f64>) -> Vec<f64> {
    let mut free = vec![0.0; factor.rows() * factor.rows().saturating_sub(1) / 2];
    for i in 1..factor.rows() {
        // From the diagonal leftwards, so that a short remainder keeps its digits.
        let mut rest = factor.get(i, i);
        for j in (0..i).rev() {
            free[i * (i - 1) / 2 + j] = (factor.get(i, j) / rest).asinh();
            rest = rest.hypot(factor.get(i, j));
        }
    }
    free
}

/// The coordinates are the Cholesky factor, with the logarithm of its diagonal.
pub(super) fn covariance<T: Arrays>(size: T, free: &T::Vector) -> (T::Matrix, T) {
    let at = |i, j| T::element(free, triangle(i) + j);
    let factor = lower_triangular(size, at, |i| at(i, i).exp());
    (times_transpose::<T>(&factor), size * LN_2 + sum_to(size, |i| (size - i + 1.0) * at(i, i)))
}

pub(super) fn free_covariance(matrix: &DenseMatrix<f64>) -> Vec<f64> {
    let factor = &f64::cholesky(matrix);
    let row = |i| (0..i).map(move |j| factor.get(i, j)).chain([factor.get(i, i).ln()]);
    (0..factor.rows()).flat_map(row).collect()
}
