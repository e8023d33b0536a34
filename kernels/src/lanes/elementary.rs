//! Exponentials, logarithms and waves on eight lanes.
//!
//! Kernels often wait on these rather than on throughput, so polynomials are evaluated as trees
//! (Estrin's scheme), and special arguments take no branch.

use super::levels::Level;
use fearless_simd::{f64x8, prelude::*};
use std::f64::consts::{LN_2, LOG2_E};

/// Adding this rounds a small number to a whole one and leaves it in the last bits of the sum.
pub const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// `intercept + slope * x`
#[inline(always)]
pub fn line<S: Level>(x: f64x8<S>, intercept: f64, slope: f64) -> f64x8<S> {
    x.mul_add(slope, intercept)
}

/// The polynomial with these coefficients, the constant first.
#[inline(always)]
pub fn polynomial<S: Level>(x: f64x8<S>, c: &[f64; 8]) -> f64x8<S> {
    let square = x * x;
    let low = square.mul_add(line(x, c[2], c[3]), line(x, c[0], c[1]));
    let high = square.mul_add(line(x, c[6], c[7]), line(x, c[4], c[5]));
    (square * square).mul_add(high, low)
}

/// Returns `(k + rounder, k, r)` with `x = k ln 2 + r`, where adding `rounder` has rounded `k`.
/// `x` is first clamped to just outside the range in which `e^x` is finite and positive.
#[inline(always)]
pub fn reduce<S: Level>(x: f64x8<S>, rounder: f64) -> (f64x8<S>, f64x8<S>, f64x8<S>) {
    const LN_2_ROUNDING_ERROR: f64 = 2.3190468138462996e-17;
    // With `x` on the right, NaN passes through.
    let x = f64x8::splat(x.simd, 710.0).min(f64x8::splat(x.simd, -746.0).max(x));
    let bits = x.mul_add(LOG2_E, rounder);
    let k = bits - rounder;
    (bits, k, k.mul_add(-LN_2_ROUNDING_ERROR, k.mul_add(-LN_2, x)))
}

/// Returns `(q, a, b)` with `e^x = (1 + q) a b`. Two powers of two reach overflow and the
/// subnormal numbers, which one does not.
#[inline(always)]
fn exp_factors<S: Level>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>, f64x8<S>) {
    // `(e^r - 1 - r) / r^2` for `|r| <= ln 2 / 2`, by Chebyshev interpolation.
    const LOW: [f64; 2] = [0.5000000000000001, 0.16666666666666669];
    const HIGH: [f64; 8] = [
        0.041666666666624164,
        0.008333333333330065,
        0.0013888888917196719,
        0.00019841269863040545,
        2.4801521322368692e-05,
        2.7557268480310024e-06,
        2.7620075879983367e-07,
        2.5100375832561234e-08,
    ];
    let (bits, _, r) = reduce(x, ROUNDER + 2.0 * 1023.0);
    let square = r * r;
    let tail = square.mul_add(polynomial(r, &HIGH), line(r, LOW[0], LOW[1]));
    let half = bits.to_bits() >> 1;
    let rest = bits.to_bits() - half;
    (square.mul_add(tail, r), f64x8::from_bits(half << 52), f64x8::from_bits(rest << 52))
}

#[inline(always)]
pub fn exp<S: Level>(x: f64x8<S>) -> f64x8<S> {
    let (q, a, b) = exp_factors(x);
    q.mul_add(a, a) * b
}

#[inline(always)]
pub fn exp_m1<S: Level>(x: f64x8<S>) -> f64x8<S> {
    let (q, a, b) = exp_factors(x);
    let power = a * b;
    // For large `x` the one no longer counts, and `power` may overflow before the result does.
    x.simd_gt(40.0).select(q.mul_add(a, a) * b, q.mul_add(power, power - 1.0))
}

#[inline(always)]
pub fn mantissa_and_exponent<S: Level>(x: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    const LEAST_MANTISSA: u64 = 0.75f64.to_bits();
    let token = x.simd;
    let subnormal = x.simd_lt(f64::MIN_POSITIVE);
    // The addition carries into the exponent from 1.5 upwards.
    let bits = subnormal.select(x * TWO_TO_52, x).to_bits() + (1f64.to_bits() - LEAST_MANTISSA);
    let mantissa = f64x8::from_bits((bits & ((1u64 << 52) - 1)) + LEAST_MANTISSA);
    let bias = subnormal
        .select(f64x8::splat(token, TWO_TO_52 + 1075.0), f64x8::splat(token, TWO_TO_52 + 1023.0));
    let exponent = f64x8::from_bits((bits >> 52) | TWO_TO_52.to_bits()) - bias;
    let edge = x.simd_eq(0.0).select(f64x8::splat(token, f64::NEG_INFINITY), x);
    let edge = x.simd_lt(0.0).select(f64x8::splat(token, f64::NAN), edge);
    (mantissa, (x.simd_gt(0.0) & x.simd_lt(f64::INFINITY)).select(exponent, edge))
}

/// `ln(1 + f) + exponent * ln 2` for `f` in `-0.25..0.5`, from `ln(1 + f) = 2 atanh(s)`.
#[inline(always)]
fn ln_of_parts<S: Level>(f: f64x8<S>, exponent: f64x8<S>) -> f64x8<S> {
    /// `(2 atanh(s) / s - 2) / s^2` in `s^2 <= 0.04`, by Chebyshev interpolation.
    const TAIL: [f64; 8] = [
        0.6666666666666666,
        0.400000000000078,
        0.2857142856733919,
        0.22222223037807243,
        0.18181738454723026,
        0.15388834677801916,
        0.1321036048513262,
        0.13604015707124079,
    ];
    let s = f / (f + 2.0);
    let square = s * s;
    // `2 s = f - s f` keeps the rounding of the division out of the leading term.
    s.mul_add(square.mul_sub(polynomial(square, &TAIL), f), exponent.mul_add(LN_2, f))
}

#[inline(always)]
pub fn ln<S: Level>(x: f64x8<S>) -> f64x8<S> {
    let (mantissa, exponent) = S::mantissa_and_exponent(x);
    ln_of_parts(mantissa - 1.0, exponent)
}

#[inline(always)]
pub fn ln_1p<S: Level>(x: f64x8<S>) -> f64x8<S> {
    let (mantissa, exponent) = S::mantissa_and_exponent(x + 1.0);
    ln_of_parts(exponent.simd_eq(0.0).select(x, mantissa - 1.0), exponent)
}

macro_rules! waves {
    ($($name:ident),*) => {$(
        /// Out of line: reducing a huge argument takes more code than a model should compile.
        #[inline(never)]
        pub fn $name(mut x: [f64; 8]) -> [f64; 8] {
            #[inline(always)]
            fn in_place<S: Simd>(token: S, x: &mut [f64]) {
                for part in x.chunks_exact_mut(S::f64s::LEN) {
                    let argument = S::f64s::from_slice(token, part);
                    elem_simd_math::f64x::u10::$name(token, argument).store_slice(part);
                }
            }
            fearless_simd::dispatch!(fearless_simd::Level::new(), token => in_place(token, &mut x));
            x
        }
    )*};
}

waves!(sin, cos);
