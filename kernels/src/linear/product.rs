//! Matrix products.

use super::{for_faer, is_zero, view, view_mut};
use crate::lanes::{Lanes, dispatch};
use crate::slices::{add_multiple, dot};
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, Par};

/// `out = a b`, where `a` is `rows x inner` and `b` is `inner x columns`.
pub fn product(rows: usize, inner: usize, columns: usize, a: &[f64], b: &[f64], out: &mut [f64]) {
    let shape = Shape { rows, inner, columns };
    if shape.is_for_faer() {
        let (a, b) = (view(a, rows, inner), view(b, inner, columns));
        matmul(view_mut(out, rows, columns), Accum::Replace, a, b, 1.0, Par::Seq);
    } else {
        dispatch!(small_product(shape, a, b, out));
    }
}

/// The reverse of [`product`].
#[expect(clippy::too_many_arguments, reason = "generated code passes plain slices")]
pub fn product_reverse(
    rows: usize,
    inner: usize,
    columns: usize,
    a: &[f64],
    b: &[f64],
    out_adjoint: &[f64],
    a_adjoint: Option<&mut [f64]>,
    b_adjoint: Option<&mut [f64]>,
) {
    let shape = Shape { rows, inner, columns };
    if is_zero(&out_adjoint[..rows * columns]) {
        return;
    }
    if let Some(a_adjoint) = a_adjoint {
        add_outer(shape, Part::Whole, 1.0, out_adjoint, b, a_adjoint);
    }
    let Some(b_adjoint) = b_adjoint else { return };
    if shape.is_for_faer() {
        let (a, adjoint) = (view(a, rows, inner), view(out_adjoint, rows, columns));
        matmul(
            view_mut(b_adjoint, inner, columns),
            Accum::Add,
            a.transpose(),
            adjoint,
            1.0,
            Par::Seq,
        );
    } else {
        dispatch!(small_transposed_product(shape, a, out_adjoint, b_adjoint));
    }
}

/// The dimensions of a product of a `rows x inner` and an `inner x columns` matrix.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
}

impl Shape {
    fn is_for_faer(self) -> bool {
        for_faer(self.columns > 1 && self.rows * self.inner * self.columns > 100)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Lower,
}

/// Adds `factor * left * right^T` to a part of the `rows x inner` matrix `target`.
pub fn add_outer(
    shape: Shape,
    part: Part,
    factor: f64,
    left: &[f64],
    right: &[f64],
    target: &mut [f64],
) {
    use triangular::BlockStructure::{Rectangular, TriangularLower};
    let Shape { rows, inner, columns } = shape;
    if !shape.is_for_faer() {
        return dispatch!(small_outer(shape, part, factor, left, right, target));
    }
    triangular::matmul(
        view_mut(target, rows, inner),
        if part == Part::Lower { TriangularLower } else { Rectangular },
        Accum::Add,
        view(left, rows, columns),
        Rectangular,
        view(right, inner, columns).transpose(),
        Rectangular,
        factor,
        Par::Seq,
    );
}

#[inline(always)]
fn small_product<L: Lanes>(token: L::Token, shape: Shape, a: &[f64], b: &[f64], out: &mut [f64]) {
    let Shape { rows, inner, columns } = shape;
    for row in 0..rows {
        let (a, out) = (&a[row * inner..][..inner], &mut out[row * columns..][..columns]);
        if let [out] = out {
            *out = dot::<L>(token, a, b);
        } else {
            out.fill(0.0);
            for (k, &factor) in a.iter().enumerate() {
                add_multiple::<L>(token, out, factor, &b[k * columns..]);
            }
        }
    }
}

/// `target += a^T right`
#[inline(always)]
fn small_transposed_product<L: Lanes>(
    token: L::Token,
    shape: Shape,
    a: &[f64],
    right: &[f64],
    target: &mut [f64],
) {
    let Shape { rows, inner, columns } = shape;
    for row in 0..rows {
        let (a, right) = (&a[row * inner..][..inner], &right[row * columns..][..columns]);
        if let &[factor] = right {
            add_multiple::<L>(token, &mut target[..inner], factor, a);
        } else {
            for (k, &factor) in a.iter().enumerate() {
                add_multiple::<L>(token, &mut target[k * columns..][..columns], factor, right);
            }
        }
    }
}

#[inline(always)]
fn small_outer<L: Lanes>(
    token: L::Token,
    shape: Shape,
    part: Part,
    factor: f64,
    left: &[f64],
    right: &[f64],
    target: &mut [f64],
) {
    let Shape { rows, inner, columns } = shape;
    for row in 0..rows {
        let length = if part == Part::Lower { row + 1 } else { inner };
        let (left, target) =
            (&left[row * columns..][..columns], &mut target[row * inner..][..length]);
        if let [left] = left {
            add_multiple::<L>(token, target, factor * left, right);
        } else {
            for (k, target) in target.iter_mut().enumerate() {
                *target += factor * dot::<L>(token, left, &right[k * columns..]);
            }
        }
    }
}
