//! Loops over slices of any length, for routines that are generic over their lanes.

use crate::Lanes;

/// The inner product over the length of `a`.
#[inline(always)]
pub fn dot<L: Lanes>(token: L::Token, a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (a.chunks_exact(L::WIDTH), b[..a.len()].chunks_exact(L::WIDTH));
    // Adding minus zero changes nothing, so a short loop that is unrolled starts with a product.
    let mut total = -0.0;
    for (&a, &b) in a.remainder().iter().zip(b.remainder()) {
        total = L::scalar_mul_add(a, b, total);
    }
    if a.len() > 0 {
        let mut sum = L::splat(token, 0.0);
        for (a, b) in a.zip(b) {
            sum = L::load(token, a, 0).mul_add(L::load(token, b, 0), sum);
        }
        total += sum.sum();
    }
    total
}

/// `target += factor * source`, over the length of `target`.
#[inline(always)]
pub fn add_multiple<L: Lanes>(token: L::Token, target: &mut [f64], factor: f64, source: &[f64]) {
    let mut source = source[..target.len()].chunks_exact(L::WIDTH);
    let mut target = target.chunks_exact_mut(L::WIDTH);
    let factors = L::splat(token, factor);
    for (target, source) in target.by_ref().zip(source.by_ref()) {
        L::load(token, source, 0).mul_add(factors, L::load(token, target, 0)).store(target, 0);
    }
    for (target, &source) in target.into_remainder().iter_mut().zip(source.remainder()) {
        *target = L::scalar_mul_add(source, factor, *target);
    }
}
