//! The skew-normal distribution function.
//!
//! The usual `Φ(z) - 2 T(z, α)` cancels in the thin tail. Here that tail is integrated directly,
//! and the other three quadrants follow from it without cancellation.

use crate::stable::LN_SQRT_TAU;
use crate::{Primitive, Real, erf, ln_1m_exp, ln_normal_cdf};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

pub(super) fn ln_cdf<T: Real>(z: T, alpha: T) -> T {
    match (z > 0.0, alpha < 0.0) {
        (false, false) => ln_thin_tail(-z, alpha),
        (true, true) => ln_1m_exp(ln_thin_tail(z, -alpha)),
        (true, false) if z < 1.0 => (erf(z * FRAC_1_SQRT_2) + ln_thin_tail(z, alpha).exp()).ln(),
        (true, false) => ln_1m_exp(ln_cdf(-z, -alpha)),
        (false, true) => {
            let both = ln_normal_cdf(z) + LN_2;
            if both.is_infinite() {
                both
            } else {
                both + ln_1m_exp(ln_thin_tail(-z, -alpha) - both)
            }
        }
    }
}

/// The logarithm of the integral of `2 φ(t) Φ(-α t)` from `start`, for non-negative arguments.
fn ln_thin_tail<T: Real>(start: T, alpha: T) -> T {
    const STEP: f64 = 0.125;
    let stretch = alpha.hypot(T::one());
    let depth = start * stretch;
    let ln_front = depth * depth * -0.5 + (LN_2 - 2.0 * LN_SQRT_TAU);
    if ln_front.is_infinite() {
        return ln_front;
    }
    // The trapezoid rule after a double-exponential substitution, scaled to the integrand's decay.
    let width = 1.0 / (1.0 + depth.value());
    let node = |i: i32| {
        let t = f64::from(i) * STEP;
        let s = (t - (-t).exp()).exp();
        let offset = s * width;
        let hazard = T::primitive(Primitive::NormalHazard, &[(depth + offset) * (alpha / stretch)]);
        ((depth + 0.5 * offset) * -offset).exp() / hazard * (s * (1.0 + (-t).exp()) * STEP)
    };
    ln_front + (-30..=31).map(node).sum::<T>().ln() + width.ln() - stretch.ln()
}
