//! The log gamma function and its derivative on eight lanes.
//!
//! Stirling's series serves from 8 upwards, and smaller arguments are first raised by 8. The two
//! functions spell their common steps alike, so that a kernel which needs both computes them once.

use super::Lanes;
use super::elementary::{ln, polynomial};
use super::levels::Level;
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// The Bernoulli numbers `B(2)`, `B(4)`, ...
const BERNOULLI: [f64; 8] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
];

/// `B(n) / n` for the digamma series; once integrated, `B(n) / (n (n - 1))`.
const fn series(integrated: bool) -> [f64; 8] {
    let mut terms = BERNOULLI;
    let mut k = 0;
    while k < 8 {
        let n = 2.0 * (k + 1) as f64;
        terms[k] /= if integrated { n * (n - 1.0) } else { n };
        k += 1;
    }
    terms
}

struct Raised<S: Level> {
    small: mask64x8<S>,
    /// `x + 8` where it is small, and `x` elsewhere.
    z: f64x8<S>,
    /// `x (x + 1) ... (x + 7)` where it is small, and 1 elsewhere.
    product: f64x8<S>,
    /// The derivative of `product` where `x` is small.
    slope: f64x8<S>,
}

#[inline(always)]
fn raise<S: Level>(x: f64x8<S>) -> Raised<S> {
    let small = x.simd_lt(8.0);
    // Factors pair off from both ends: `(x + i)(x + 7 - i) = y + i (7 - i)`.
    let y = x * (x + 7.0);
    let (outer, inner) = (y * (y + 6.0), (y + 10.0) * (y + 12.0));
    let slope_in_y = y.mul_add(2.0, 6.0).mul_add(inner, y.mul_add(2.0, 22.0) * outer);
    Raised {
        small,
        z: small.select(x + 8.0, x),
        product: small.select(outer * inner, f64x8::splat(x.simd, 1.0)),
        slope: slope_in_y * x.mul_add(2.0, 7.0),
    }
}

#[inline(always)]
pub fn ln_gamma<S: Level>(x: f64x8<S>) -> f64x8<S> {
    const HALF_LN_TAU_LESS_HALF: f64 = 0.4189385332046727;
    let Raised { z, product, .. } = raise(x);
    let inverse = z.recip();
    let tail = polynomial(inverse * inverse, &const { series(true) });
    let rest = inverse.mul_add(tail, HALF_LN_TAU_LESS_HALF) - ln(product);
    let result = (z - 0.5).mul_add(ln(z) - 1.0, rest);
    mend(x.simd_lt(0.0), x, result, <f64 as Lanes>::ln_gamma)
}

#[inline(always)]
pub fn digamma<S: Level>(x: f64x8<S>) -> f64x8<S> {
    let Raised { small, z, product, slope } = raise(x);
    let inverse = z.recip();
    let tail = polynomial(inverse * inverse, &const { series(false) });
    let raised = ln(z) - inverse * inverse.mul_add(tail, 0.5);
    let result = small.select(raised - slope / product, raised);
    mend(x.simd_le(0.0), x, result, <f64 as Lanes>::digamma)
}

/// Replaces the `odd` lanes of `result` by `function(x)`.
#[inline(always)]
fn mend<S: Level>(
    odd: mask64x8<S>,
    x: f64x8<S>,
    result: f64x8<S>,
    function: fn(f64) -> f64,
) -> f64x8<S> {
    if odd.any_true() {
        std::hint::cold_path();
        return odd.select(map(x.to_array(), function).simd_into(x.simd), result);
    }
    result
}

#[inline(never)]
fn map(x: [f64; 8], function: fn(f64) -> f64) -> [f64; 8] {
    x.map(function)
}
