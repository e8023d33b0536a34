//! The modified Bessel function of order zero, which normalises the von Mises density.

use crate::{Real, stable::LN_SQRT_TAU};

/// `ln I0(x) - x` for `x >= 0`.
pub(super) fn ln_scaled_i0<T: Real>(x: T) -> T {
    // The sum of the products `ratio(1) ... ratio(j)`, for `j` from 1 to `terms`.
    let series = |terms: u32, ratio: &dyn Fn(f64) -> T| {
        (1..=terms).rev().fold(T::zero(), |rest, j| ratio(j.into()) * (rest + 1.0))
    };
    if x < 25.0 {
        let quarter_square = x * x * 0.25;
        series(12 + (1.5 * x.value()) as u32, &|j| quarter_square / (j * j)).ln_1p() - x
    } else {
        let inverse = x.recip();
        let asymptotic = series(20, &|j| inverse * ((2.0 * j - 1.0).powi(2) / (8.0 * j)));
        asymptotic.ln_1p() - x.ln() * 0.5 - LN_SQRT_TAU
    }
}
