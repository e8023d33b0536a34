//! The Cholesky factor.
//!
//! The small routines pad their rows and update them by whole vectors. What that spills into the
//! other triangle is never read.

use super::{add, for_faer, is_zero, transpose, view, view_mut};
use crate::Scratch;
use crate::lanes::{Lanes, dispatch};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

/// The largest matrix that our own loops take.
const SMALL: usize = 64;

/// Writes the lower factor of `a`, with zeros above the diagonal. Only the lower triangle of `a`
/// is read. The diagonal is NaN unless `a` is finite and positive definite.
pub fn cholesky(n: usize, a: &[f64], lower: &mut [f64], scratch: &mut Scratch) {
    let lower = &mut lower[..n * n];
    let definite = if for_faer(n > SMALL) {
        large(n, a, lower, scratch)
    } else {
        dispatch!(small(n, a, lower, scratch))
    };
    if !definite {
        lower.fill(0.0);
        lower.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal = f64::NAN);
    }
}

/// The reverse of [`cholesky`], given its result. It reads and adds to lower triangles only.
pub fn cholesky_reverse(
    n: usize,
    lower: &[f64],
    lower_adjoint: &[f64],
    a_adjoint: &mut [f64],
    scratch: &mut Scratch,
) {
    if is_zero(&lower_adjoint[..n * n]) {
        return;
    }
    if for_faer(n > SMALL) {
        return large_reverse(n, lower, lower_adjoint, a_adjoint, scratch);
    }
    let padded = n * n.next_multiple_of(8);
    let [work] = scratch.numbers.take([2 * padded + n]);
    dispatch!(small_reverse(n, n, lower, lower_adjoint, a_adjoint, work));
}

/// Factors as `U^T D^-1 U` with `D` the diagonal of `U`, so that no row waits for a square root.
#[inline(always)]
fn small<L: Lanes>(
    token: L::Token,
    n: usize,
    a: &[f64],
    lower: &mut [f64],
    scratch: &mut Scratch,
) -> bool {
    let stride = n.next_multiple_of(8);
    let [upper, inverses] = scratch.numbers.take([n * stride, n]);
    for i in 0..n {
        for (j, &entry) in a[i * n..][..=i].iter().enumerate() {
            upper[j * stride + i] = entry;
        }
    }
    lower.fill(0.0);
    for j in 0..n {
        let (done, row) = upper.split_at_mut(j * stride);
        let mut at = j - j % L::WIDTH;
        while at < n {
            let mut rest = L::load(token, row, at);
            for (k, inverse) in inverses[..j].iter().enumerate() {
                let factor = L::splat(token, -inverse * done[k * stride + j]);
                rest = L::load(token, done, k * stride + at).mul_add(factor, rest);
            }
            rest.store(row, at);
            at += L::WIDTH;
        }
        let pivot = row[j];
        if !(f64::MIN_POSITIVE..f64::INFINITY).contains(&pivot) {
            return false;
        }
        inverses[j] = 1.0 / pivot;
        let root = pivot.sqrt();
        lower[j * n + j] = root;
        for i in j + 1..n {
            lower[i * n + j] = row[i] * (1.0 / root);
        }
    }
    true
}

fn large(n: usize, a: &[f64], lower: &mut [f64], scratch: &mut Scratch) -> bool {
    // `faer` has vector code only for matrices stored by columns.
    let [columns] = scratch.numbers.take([n * n]);
    transpose(n, a, columns);
    let stack =
        scratch.stack.take(cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default()));
    let matrix = view_mut(columns, n, n).transpose_mut();
    let outcome =
        cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default());
    transpose(n, columns, lower);
    for (i, row) in lower.chunks_exact_mut(n).enumerate() {
        row[i + 1..].fill(0.0);
    }
    outcome.is_ok() && lower.iter().step_by(n + 1).all(|diagonal| diagonal.is_finite())
}

/// Undoes the factorisation column by column. The two inputs have rows `pitch` apart, and
/// `work` holds two padded matrices and a column.
#[inline(always)]
fn small_reverse<L: Lanes>(
    token: L::Token,
    n: usize,
    pitch: usize,
    lower: &[f64],
    lower_adjoint: &[f64],
    a_adjoint: &mut [f64],
    work: &mut [f64],
) {
    let stride = n.next_multiple_of(8);
    let (factor, work) = work.split_at_mut(n * stride);
    let (adjoint, column) = work.split_at_mut(n * stride);
    copy_lower::<L>(token, n, lower, pitch, factor);
    copy_lower::<L>(token, n, lower_adjoint, pitch, adjoint);
    for j in (0..n).rev() {
        let inverse = 1.0 / factor[j * stride + j];
        let mut diagonal = adjoint[j * stride + j];
        for i in j + 1..n {
            column[i] = adjoint[i * stride + j] * inverse;
            a_adjoint[i * n + j] += column[i];
            diagonal = L::scalar_mul_add(-column[i], factor[i * stride + j], diagonal);
        }
        diagonal *= inverse;
        a_adjoint[j * n + j] += 0.5 * diagonal;
        let mut at = 0;
        while at < j {
            let pivot_row = L::load(token, factor, j * stride + at);
            let mut rest = L::load(token, adjoint, j * stride + at);
            for (i, &weight) in column[..n].iter().enumerate().skip(j + 1) {
                let (weight, place) = (L::splat(token, -weight), i * stride + at);
                rest = L::load(token, factor, place).mul_add(weight, rest);
                pivot_row.mul_add(weight, L::load(token, adjoint, place)).store(adjoint, place);
            }
            pivot_row.mul_add(L::splat(token, -diagonal), rest).store(adjoint, j * stride + at);
            at += L::WIDTH;
        }
    }
}

/// Copies at least the lower triangle into rows that are padded to whole vectors.
#[inline(always)]
fn copy_lower<L: Lanes>(
    token: L::Token,
    n: usize,
    source: &[f64],
    pitch: usize,
    target: &mut [f64],
) {
    let stride = n.next_multiple_of(8);
    for i in 0..n {
        let (source, target) = (&source[i * pitch..], &mut target[i * stride..]);
        if source.len() < stride {
            target[..=i].copy_from_slice(&source[..=i]);
            continue;
        }
        for vector in 0..=i / L::WIDTH {
            L::load(token, source, vector * L::WIDTH).store(target, vector * L::WIDTH);
        }
    }
}

/// The same sweep by blocks of columns, so that matrix products do most of the work.
fn large_reverse(
    n: usize,
    lower: &[f64],
    lower_adjoint: &[f64],
    a_adjoint: &mut [f64],
    scratch: &mut Scratch,
) {
    const BLOCK: usize = 32;
    let [adjoint, block, work] =
        scratch.numbers.take([n * n, BLOCK * BLOCK, (2 * BLOCK + 1) * BLOCK]);
    adjoint.copy_from_slice(&lower_adjoint[..n * n]);
    for start in (0..n).step_by(BLOCK).rev() {
        let size = BLOCK.min(n - start);
        let (end, corner) = (start + size, start * n + start);
        let (beside, diagonal, far, below) =
            view(lower, n, n).get(start.., ..end).split_at(size, start);
        let (beside_adjoint, diagonal_adjoint, far_adjoint, mut below_adjoint) =
            view_mut(adjoint, n, n).get_mut(start.., ..end).split_at_mut(size, start);
        solve_upper_triangular_in_place(
            diagonal.transpose(),
            below_adjoint.rb_mut().transpose_mut(),
            Par::Seq,
        );
        subtract(far_adjoint, below_adjoint.rb(), beside);
        subtract(diagonal_adjoint, below_adjoint.rb().transpose(), below);
        subtract(beside_adjoint, below_adjoint.rb().transpose(), far);

        block.fill(0.0);
        dispatch!(small_reverse(size, n, &lower[corner..], &adjoint[corner..], block, work));
        for i in 0..size {
            add(&mut a_adjoint[corner + i * n..], &block[i * size..][..=i]);
            for j in 0..=i {
                block[j * size + i] += block[i * size + j];
            }
        }
        for i in end..n {
            add(&mut a_adjoint[i * n + start..], &adjoint[i * n + start..][..size]);
        }
        subtract(
            view_mut(adjoint, n, n).get_mut(start..end, ..start),
            view(block, size, size),
            beside,
        );
    }
}

fn subtract(target: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    matmul(target, Accum::Add, a, b, -1.0, Par::Seq);
}
