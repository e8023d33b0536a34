//! Triangular systems.

use super::product::{Part, Shape, add_outer};
use super::{add, for_faer, is_zero, view, view_mut};
use crate::Scratch;
use crate::lanes::{Lanes, dispatch};
use crate::slices::{add_multiple, dot};
use faer::Par;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
    solve_upper_triangular_in_place,
};

/// Solves `lower x = b`, where `b` and `x` are `n x k`. Only the lower triangle is read.
pub fn solve_lower(n: usize, k: usize, lower: &[f64], b: &[f64], x: &mut [f64]) {
    x[..n * k].copy_from_slice(&b[..n * k]);
    substitute(Triangle::Lower, n, k, lower, x);
}

/// The reverse of [`solve_lower`], given its result `x`. It adds to the lower triangle only.
#[expect(clippy::too_many_arguments, reason = "generated code passes plain slices")]
pub fn solve_lower_reverse(
    n: usize,
    k: usize,
    lower: &[f64],
    x: &[f64],
    x_adjoint: &[f64],
    lower_adjoint: Option<&mut [f64]>,
    b_adjoint: Option<&mut [f64]>,
    scratch: &mut Scratch,
) {
    if is_zero(&x_adjoint[..n * k]) {
        return;
    }
    let [weights] = scratch.numbers.take([n * k]);
    weights.copy_from_slice(&x_adjoint[..n * k]);
    substitute(Triangle::LowerTransposed, n, k, lower, weights);
    if let Some(b_adjoint) = b_adjoint {
        add(b_adjoint, weights);
    }
    if let Some(lower_adjoint) = lower_adjoint {
        let shape = Shape { rows: n, inner: n, columns: k };
        add_outer(shape, Part::Lower, -1.0, weights, x, lower_adjoint);
    }
}

/// How to read a triangular matrix from a square one.
#[derive(Clone, Copy, PartialEq)]
pub enum Triangle {
    Lower,
    /// With ones on the diagonal.
    UnitLower,
    LowerTransposed,
    Upper,
}

/// Replaces the `n x k` matrix `x` by the triangle's inverse times `x`.
pub fn substitute(triangle: Triangle, n: usize, k: usize, matrix: &[f64], x: &mut [f64]) {
    if k == 1 {
        return dispatch!(substitute_vector(triangle, matrix, &mut x[..n]));
    }
    if !for_faer(n > 16) {
        return dispatch!(substitute_rows(triangle, n, k, matrix, x));
    }
    let (matrix, x) = (view(matrix, n, n), view_mut(x, n, k));
    match triangle {
        Triangle::Lower => solve_lower_triangular_in_place(matrix, x, Par::Seq),
        Triangle::UnitLower => solve_unit_lower_triangular_in_place(matrix, x, Par::Seq),
        Triangle::LowerTransposed => {
            solve_upper_triangular_in_place(matrix.transpose(), x, Par::Seq)
        }
        Triangle::Upper => solve_upper_triangular_in_place(matrix, x, Par::Seq),
    }
}

#[inline(always)]
fn substitute_vector<L: Lanes>(token: L::Token, triangle: Triangle, matrix: &[f64], x: &mut [f64]) {
    let n = x.len();
    match triangle {
        Triangle::Lower | Triangle::UnitLower => {
            for i in 0..n {
                let row = &matrix[i * n..][..=i];
                let diagonal = if triangle == Triangle::Lower { row[i] } else { 1.0 };
                x[i] = (x[i] - dot::<L>(token, &row[..i], x)) / diagonal;
            }
        }
        Triangle::LowerTransposed => {
            for i in (0..n).rev() {
                let row = &matrix[i * n..][..=i];
                let solved = x[i] / row[i];
                x[i] = solved;
                add_multiple::<L>(token, &mut x[..i], -solved, row);
            }
        }
        Triangle::Upper => {
            for i in (0..n).rev() {
                let row = &matrix[i * n..][..n];
                x[i] = (x[i] - dot::<L>(token, &row[i + 1..], &x[i + 1..])) / row[i];
            }
        }
    }
}

#[inline(always)]
fn substitute_rows<L: Lanes>(
    token: L::Token,
    triangle: Triangle,
    n: usize,
    k: usize,
    matrix: &[f64],
    x: &mut [f64],
) {
    let downwards = matches!(triangle, Triangle::Lower | Triangle::UnitLower);
    let (down, across) = if triangle == Triangle::LowerTransposed { (1, n) } else { (n, 1) };
    for step in 0..n {
        let i = if downwards { step } else { n - 1 - step };
        let (above, rest) = x.split_at_mut(i * k);
        let (row, below) = rest.split_at_mut(k);
        let (solved, first) = if downwards { (above, 0) } else { (below, i + 1) };
        for j in 0..step {
            let entry = matrix[i * down + (first + j) * across];
            add_multiple::<L>(token, row, -entry, &solved[j * k..]);
        }
        if triangle != Triangle::UnitLower {
            row.iter_mut().for_each(|entry| *entry /= matrix[i * n + i]);
        }
    }
}
