//! Common functions that lanes compute from their own operations.

use super::Lanes;

/// `base` to the power `exponent`, for the lanes in `mask`. The error grows with the logarithm of
/// the result, and stays under 1e-13.
#[inline(always)]
pub fn powf<L: Lanes>(token: L::Token, base: L, exponent: L, mask: L::Mask) -> L {
    let ln_power = exponent * base.ln();
    let is_plain = ln_power.abs().less(L::splat(token, 200.0));
    let power = ln_power.exp();
    if !L::any(mask & !is_plain) {
        return power;
    }
    let careful = L::each_lane(mask & !is_plain, [base, exponent], |[a, b]| a.powf(b));
    L::select(is_plain, power, careful)
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<L: Lanes>(token: L::Token, x: L) -> L {
    let fall = (x.abs() * L::splat(token, -2.0)).exp_m1();
    let negative = fall / (fall + L::splat(token, 2.0));
    L::select(x.less(L::splat(token, 0.0)), negative, -negative)
}
