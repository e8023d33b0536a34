//! Formulas, shared by primitives and densities, that keep the digits a direct spelling loses.
//!
//! Differences of `ln_gamma` cancel when the arguments are large. Here Stirling's approximation is
//! taken out by hand, and only its small remainder is computed.

use crate::{Primitive, Scalar};

/// `ln sqrt(2π)`
pub const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// From here on the Stirling series below are exact to rounding.
const STIRLING_START: f64 = 15.0;

/// The Bernoulli numbers `B(2)`, `B(4)`, ...
const BERNOULLI: [f64; 6] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];

/// The sum of `coefficient(i) x^i` for `i` in `0..terms`.
fn polynomial<T: Scalar>(x: T, terms: usize, coefficient: impl Fn(usize) -> f64) -> T {
    let highest = T::constant(coefficient(terms - 1));
    (0..terms - 1).rev().fold(highest, |total, i| total * x + coefficient(i))
}

/// `ln_gamma(x) - ((x - 1/2) ln x - x + ln sqrt(2π))` for large `x`.
fn stirling_remainder<T: Scalar>(x: T) -> T {
    let inverse = x.recip();
    let coefficient = |i: usize| BERNOULLI[i] / ((2 * i + 1) * (2 * i + 2)) as f64;
    polynomial(inverse.square(), BERNOULLI.len(), coefficient) * inverse
}

/// The derivative of [`stirling_remainder`].
fn stirling_slope<T: Scalar>(x: T) -> T {
    let inverse_square = x.recip().square();
    let coefficient = |i: usize| -BERNOULLI[i] / (2 * i + 2) as f64;
    polynomial(inverse_square, BERNOULLI.len(), coefficient) * inverse_square
}

/// `ln(1 + x) - x`
fn ln_1p_minus_x<T: Scalar>(x: T) -> T {
    let series = || {
        // `ln(1 + x)` is `2 atanh(r)`, whose first term cancels against `x` by hand.
        let r = x / (x + 2.0);
        r * (r.square() * polynomial(r.square(), 7, |i| 2.0 / (2 * i + 3) as f64) - x)
    };
    T::branch(x.abs().below(0.1), series, || x.ln_1p() - x)
}

/// The definition of [`Primitive::LnScaledRising`].
pub(crate) fn ln_scaled_rising<T: Scalar>(x: T, k: T) -> T {
    let end = x + k;
    T::branch(
        x.below(STIRLING_START),
        || end.ln_gamma() - x.ln_gamma() - k * x.ln(),
        || (end - 0.5) * (k / x).ln_1p() - k + (stirling_remainder(end) - stirling_remainder(x)),
    )
}

/// `digamma(x + k) - digamma(x)`
pub(crate) fn digamma_gap<T: Scalar>(x: T, k: T) -> T {
    let end = x + k;
    let poles = k / end / x;
    T::branch(
        x.below(STIRLING_START),
        || poles + ((end + 1.0).digamma() - (x + 1.0).digamma()),
        || (k / x).ln_1p() + poles * 0.5 + (stirling_slope(end) - stirling_slope(x)),
    )
}

pub(crate) fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    if large < STIRLING_START {
        libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b)
    } else if small < STIRLING_START {
        libm::lgamma(small) - small * large.ln() - ln_scaled_rising(large, small)
    } else {
        let remainders = stirling_remainder(a) + stirling_remainder(b) - stirling_remainder(a + b);
        let powers = (small - 0.5) * (large / small).ln_1p() + large * (small / large).ln_1p();
        LN_SQRT_TAU - 0.5 * large.ln() - powers + remainders
    }
}

/// `shape ln x - x - ln_gamma(shape)`, the log density of the logarithm of a gamma variable, in
/// saddle-point form. `ln_x` is given too, since `x` may have underflowed.
pub fn ln_gamma_kernel<T: Scalar>(shape: T, x: T, ln_x: T) -> T {
    let saddle_point = || {
        let excess = (x - shape) / shape;
        let fall = T::branch(
            excess.above(-0.9) & excess.below(9.0),
            || shape * ln_1p_minus_x(excess),
            || shape * (ln_x - shape.ln()) + (shape - x),
        );
        fall + (shape.ln() * 0.5 - LN_SQRT_TAU - stirling_remainder(shape))
    };
    T::branch(shape.below(STIRLING_START), || shape * ln_x - x - shape.ln_gamma(), saddle_point)
}

/// `a ln p + b ln(1 - p) - ln_beta(a, b)`, the log density of the logit of a beta variable, in
/// saddle-point form.
pub fn ln_beta_kernel<T: Scalar>(a: T, b: T, logit: T) -> T {
    let total = a + b;
    let ln_total = total.ln();
    let share = |shape, logit: T| {
        ln_gamma_kernel(shape, total * logit.logistic(), ln_total - (-logit).softplus())
    };
    share(a, logit) + share(b, -logit) - ln_gamma_kernel(total, total, ln_total)
}

/// `normal_hazard(z) - z`, the derivative of the hazard's logarithm.
pub fn normal_hazard_excess<T: Scalar>(z: T) -> T {
    const SERIES: [f64; 6] = [1.0, -2.0, 10.0, -74.0, 706.0, -8162.0];
    T::branch(
        z.above(50.0),
        || polynomial(z.recip().square(), SERIES.len(), |i| SERIES[i]) / z,
        || T::apply(Primitive::NormalHazard, &[z]) - z,
    )
}
