//! The special functions that no library has to full accuracy.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

pub(crate) fn ln_beta(a: f64, b: f64) -> f64 {
    xsf::betaln(a, b)
}

pub(crate) fn normal_hazard(z: f64) -> f64 {
    FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / xsf::erfcx(z * FRAC_1_SQRT_2)
}
