//! The tails of the normal distribution, to a relative error of 1e-12.
//!
//! All three functions start from the same two values, which a loop that calls several of them
//! computes once.

use super::Lanes;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

/// The normal density at zero.
const PEAK: f64 = 0.5 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;

/// `(u + 4) e^(u²) erfc(u)` in powers of `(u - 4) / (u + 4)`, by Chebyshev interpolation.
const SCALED: [f64; 22] = [
    1.0959956610004917,
    -0.9765487290808821,
    0.773208702265087,
    -0.5408538313132265,
    0.33085158788403357,
    -0.17401093724027128,
    0.07638151481492944,
    -0.02637005333530504,
    0.00611205641582098,
    -0.0002809589027232773,
    -0.00045505626172326444,
    0.0001768129723057041,
    -3.624661258673423e-06,
    -1.886125175868638e-05,
    4.674603923675233e-06,
    1.4246600917926605e-06,
    -8.223652366675742e-07,
    -7.574212784148622e-08,
    1.0670130275362857e-07,
    7.231975946692043e-10,
    -8.623492880969132e-09,
    2.84577746713224e-10,
];

/// `e^(u²) erfc(u)` and `e^(-u²)`, for `u >= 0`.
#[inline(always)]
fn factors<L: Lanes>(token: L::Token, u: L) -> (L, L) {
    let reciprocal = L::splat(token, 1.0) / (u + L::splat(token, 4.0));
    let t = reciprocal.mul_add(L::splat(token, -8.0), L::splat(token, 1.0));
    let (square, mut even, mut odd) =
        (t * t, L::splat(token, SCALED[20]), L::splat(token, SCALED[21]));
    for k in (0..10).rev() {
        even = even.mul_add(square, L::splat(token, SCALED[2 * k]));
        odd = odd.mul_add(square, L::splat(token, SCALED[2 * k + 1]));
    }
    (odd.mul_add(t, even) * reciprocal, (-(u * u)).exp())
}

/// The complementary error function.
#[inline(always)]
pub fn erfc<L: Lanes>(token: L::Token, x: L) -> L {
    let (scaled, decay) = factors(token, x.abs());
    L::select(x.less(L::splat(token, 0.0)), L::splat(token, 2.0) - scaled * decay, scaled * decay)
}

/// `ln Φ(z)`
#[inline(always)]
pub fn ln_normal_cdf<L: Lanes>(token: L::Token, z: L) -> L {
    let (u, zero) = (z.abs() * L::splat(token, FRAC_1_SQRT_2), L::splat(token, 0.0));
    let ((scaled, decay), is_low) = (factors(token, u), z.less(zero));
    let half = scaled * L::splat(token, 0.5);
    // Where the subtraction loses the digits of a small `half`, `u²` dwarfs its logarithm.
    let low = (half - L::splat(token, 1.0)).max(L::splat(token, f64::EPSILON - 1.0));
    L::select(is_low, low, -(half * decay)).ln_1p() - L::select(is_low, u * u, zero)
}

/// `φ(z) / Φ(-z)`
#[inline(always)]
pub fn normal_hazard<L: Lanes>(token: L::Token, z: L) -> L {
    let (scaled, decay) = factors(token, z.abs() * L::splat(token, FRAC_1_SQRT_2));
    let (half, one) = (scaled * L::splat(token, 0.5), L::splat(token, 1.0));
    let is_low = z.less(L::splat(token, 0.0));
    L::splat(token, PEAK) * L::select(is_low, decay, one)
        / L::select(is_low, one - half * decay, half)
}
