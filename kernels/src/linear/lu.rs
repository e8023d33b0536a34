//! General systems and determinants, by elimination with row pivoting.

use super::product::{Part, Shape, add_outer};
use super::triangular::{Triangle, substitute};
use super::{add, for_faer, is_zero, transpose, view_mut};
use crate::lanes::{Lanes, LnSum, dispatch};
use crate::scratch::{Scratch, Stack};
use crate::slices::add_multiple;
use faer::Par;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};

/// Solves `a x = b`, where `b` and `x` are `n x k`.
pub fn solve(n: usize, k: usize, a: &[f64], b: &[f64], x: &mut [f64], scratch: &mut Scratch) {
    let [factors] = scratch.numbers.take([n * n]);
    factors.copy_from_slice(&a[..n * n]);
    Lu::new(n, factors, &mut scratch.indices, &mut scratch.stack).solve(k, |i, j| b[i * k + j], x);
}

/// The reverse of [`solve`], given its result `x`.
#[expect(clippy::too_many_arguments, reason = "generated code passes plain slices")]
pub fn solve_reverse(
    n: usize,
    k: usize,
    a: &[f64],
    x: &[f64],
    x_adjoint: &[f64],
    a_adjoint: Option<&mut [f64]>,
    b_adjoint: Option<&mut [f64]>,
    scratch: &mut Scratch,
) {
    if is_zero(&x_adjoint[..n * k]) {
        return;
    }
    let weights = solve_transposed(n, k, a, |i, j| x_adjoint[i * k + j], scratch);
    if let Some(b_adjoint) = b_adjoint {
        add(b_adjoint, weights);
    }
    if let Some(a_adjoint) = a_adjoint {
        add_outer(
            Shape { rows: n, inner: n, columns: k },
            Part::Whole,
            -1.0,
            weights,
            x,
            a_adjoint,
        );
    }
}

/// The logarithm of the absolute value of the determinant.
pub fn ln_det(n: usize, a: &[f64], scratch: &mut Scratch) -> f64 {
    let [factors] = scratch.numbers.take([n * n]);
    factors.copy_from_slice(&a[..n * n]);
    let lu = Lu::new(n, factors, &mut scratch.indices, &mut scratch.stack);
    let mut sum = LnSum::<f64>::new(());
    for pivot in lu.factors.iter().step_by(n + 1) {
        // The pivots after a zero one are NaN.
        if *pivot == 0.0 {
            return f64::NEG_INFINITY;
        }
        sum.add(pivot.abs(), true);
    }
    sum.total()
}

/// The reverse of [`ln_det`].
pub fn ln_det_reverse(
    n: usize,
    a: &[f64],
    adjoint: f64,
    a_adjoint: &mut [f64],
    scratch: &mut Scratch,
) {
    if adjoint != 0.0 {
        add(
            a_adjoint,
            solve_transposed(n, n, a, |i, j| if i == j { adjoint } else { 0.0 }, scratch),
        );
    }
}

/// The `n x k` solution of `a^T x = b`.
fn solve_transposed<'a>(
    n: usize,
    k: usize,
    a: &[f64],
    b: impl Fn(usize, usize) -> f64,
    scratch: &'a mut Scratch,
) -> &'a [f64] {
    let [factors, x] = scratch.numbers.take([n * n, n * k]);
    transpose(n, a, factors);
    Lu::new(n, factors, &mut scratch.indices, &mut scratch.stack).solve(k, b, x);
    x
}

struct Lu<'a> {
    factors: &'a [f64],
    /// The matrix's row behind each row of the factors.
    order: &'a [usize],
}

impl<'a> Lu<'a> {
    fn new(
        n: usize,
        matrix: &'a mut [f64],
        indices: &'a mut Vec<usize>,
        stack: &mut Stack,
    ) -> Self {
        indices.clear();
        indices.extend((0..n).chain(0..n));
        let (order, inverse) = indices.split_at_mut(n);
        if for_faer(n > 64) {
            let stack =
                stack.take(lu_in_place_scratch::<usize, f64>(n, n, Par::Seq, Default::default()));
            lu_in_place(
                view_mut(matrix, n, n),
                order,
                inverse,
                Par::Seq,
                stack,
                Default::default(),
            );
        } else {
            dispatch!(eliminate(matrix, order));
        }
        Self { factors: matrix, order }
    }

    fn solve(&self, k: usize, b: impl Fn(usize, usize) -> f64, x: &mut [f64]) {
        for (i, &source) in self.order.iter().enumerate() {
            for (j, x) in x[i * k..][..k].iter_mut().enumerate() {
                *x = b(source, j);
            }
        }
        substitute(Triangle::UnitLower, self.order.len(), k, self.factors, x);
        substitute(Triangle::Upper, self.order.len(), k, self.factors, x);
    }
}

#[inline(always)]
fn eliminate<L: Lanes>(token: L::Token, matrix: &mut [f64], order: &mut [usize]) {
    let n = order.len();
    for j in 0..n {
        let largest = (j..n).max_by_key(|i| matrix[i * n + j].abs().to_bits()).unwrap_or(j);
        let (pivot_row, below) = matrix[j * n..].split_at_mut(n);
        if largest > j {
            pivot_row.swap_with_slice(&mut below[(largest - j - 1) * n..][..n]);
            order.swap(j, largest);
        }
        for i in 0..n - j - 1 {
            let row = &mut below[i * n..][..n];
            let multiplier = row[j] / pivot_row[j];
            row[j] = multiplier;
            add_multiple::<L>(token, &mut row[j + 1..], -multiplier, &pivot_row[j + 1..]);
        }
    }
}
