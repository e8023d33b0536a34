//! Ordered, zero-sum and simplex vectors.

use super::Bounds;
use crate::formulas::{shift, total};
use probity_autodiff::Arrays;
use std::iter::once;

/// The reflection that takes the first `size - 1` axes onto the zero-sum plane. It keeps distances,
/// so an exchangeable prior stays round in the free coordinates.
pub(super) fn zero_sum<T: Arrays>(size: T, free: &T::Vector) -> T::Vector {
    let root = size.sqrt();
    let last = -total(free, |x: T| x) / root;
    let offset = last / (root + 1.0);
    T::vector(size, |i| T::branch(i.less(size - 1.0), || T::element(free, i) + offset, || last))
}

pub(super) fn free_zero_sum(x: &[f64]) -> Vec<f64> {
    let Some((last, rest)) = x.split_last() else { return Vec::new() };
    let offset = last / ((x.len() as f64).sqrt() + 1.0);
    rest.iter().map(|x| x - offset).collect()
}

/// The inverse of the isometric log-ratio transform: the softmax of a zero-sum vector.
pub(super) fn simplex<T: Arrays>(size: T, free: &T::Vector) -> (T::Vector, T) {
    let logs = zero_sum(size, free);
    let shift = shift(size, |i| T::element(&logs, i));
    let ln_total = total(&logs, |x: T| (x - shift).exp()).ln() + shift;
    // As exponentials, so that the logarithm that a density takes of an element cancels.
    let x = T::vector(size, |i| (T::element(&logs, i) - ln_total).exp());
    (x, size.ln() * 0.5 - size * ln_total)
}

pub(super) fn free_simplex(x: &[f64]) -> Vec<f64> {
    let mean = x.iter().map(|x| x.ln()).sum::<f64>() / x.len() as f64;
    free_zero_sum(&x.iter().map(|x| x.ln() - mean).collect::<Vec<_>>())
}

pub(super) fn ordered<T: Arrays>(bounds: Bounds<T>, size: T, free: &T::Vector) -> (T::Vector, T) {
    let at = |i| T::element(free, i);
    let running = |step: &dyn Fn(T) -> T| T::cumulative_sum(&T::vector(size, step));
    match (bounds.lower, bounds.upper) {
        (None, None) => (
            running(&|i| T::branch(i.is(0.0), || at(i), || at(i).exp())),
            T::sum(T::constant(1.0), size, at),
        ),
        (Some(lower), None) => {
            let rises = running(&|i| at(i).exp());
            (T::vector(size, |i| lower + T::element(&rises, i)), total(free, |x| x))
        }
        (None, Some(upper)) => {
            let falls = running(&|i| at(size - 1.0 - i).exp());
            (T::vector(size, |i| upper - T::element(&falls, size - 1.0 - i)), total(free, |x| x))
        }
        (Some(lower), Some(upper)) => {
            let (gaps, ln_jacobian) = simplex(size + 1.0, free);
            let (shares, width) = (T::cumulative_sum(&gaps), upper - lower);
            let x = T::vector(size, |i| lower + width * T::element(&shares, i));
            (x, ln_jacobian + size * width.ln())
        }
    }
}

pub(super) fn free_ordered(bounds: Bounds<f64>, x: &[f64]) -> Vec<f64> {
    let Some(&first) = x.first() else { return Vec::new() };
    let posts: Vec<f64> = bounds.lower.iter().chain(x).chain(&bounds.upper).copied().collect();
    let gaps = posts.windows(2).map(|pair| pair[1] - pair[0]);
    match (bounds.lower, bounds.upper) {
        (None, None) => once(first).chain(gaps.map(f64::ln)).collect(),
        (Some(_), Some(_)) => free_simplex(&gaps.collect::<Vec<_>>()),
        _ => gaps.map(f64::ln).collect(),
    }
}
