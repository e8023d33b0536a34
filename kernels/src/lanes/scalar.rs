//! A plain `f64` as a single lane, for unoptimised builds and processors without vectors.

use super::{Lanes, Positions};
use probity_autodiff::Primitive;

impl Lanes for f64 {
    type Token = ();
    type Mask = bool;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn token() -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn vectorize<R>((): (), body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat((): (), value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn splat_mask((): (), value: bool) -> bool {
        value
    }

    #[inline(always)]
    fn first((): (), count: usize) -> bool {
        count > 0
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn load((): (), array: &[f64], at: usize) -> f64 {
        array[at]
    }

    #[inline(always)]
    fn store(self, array: &mut [f64], at: usize) {
        array[at] = self;
    }

    #[inline(always)]
    fn gather((): (), array: &[f64], offset: usize, positions: &Positions, at: usize) -> f64 {
        array[offset + positions.get(at)]
    }

    #[inline(always)]
    fn scatter_add(self, array: &mut [f64], offset: usize, positions: &Positions, at: usize) {
        array[offset + positions.get(at)] += self;
    }

    #[inline(always)]
    fn less(self, other: f64) -> bool {
        self < other
    }

    #[inline(always)]
    fn less_or_equal(self, other: f64) -> bool {
        self <= other
    }

    #[inline(always)]
    fn equal(self, other: f64) -> bool {
        self == other
    }

    #[inline(always)]
    fn select(mask: bool, then: f64, otherwise: f64) -> f64 {
        if mask { then } else { otherwise }
    }

    #[inline(always)]
    fn mul_add(self, factor: f64, term: f64) -> f64 {
        self * factor + term
    }

    #[inline(always)]
    fn scalar_mul_add(a: f64, b: f64, c: f64) -> f64 {
        a * b + c
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> f64 {
        f64::abs(self)
    }

    #[inline(always)]
    fn min(self, other: f64) -> f64 {
        f64::min(self, other)
    }

    #[inline(always)]
    fn max(self, other: f64) -> f64 {
        f64::max(self, other)
    }

    #[inline(always)]
    fn floor(self) -> f64 {
        f64::floor(self)
    }

    #[inline(always)]
    fn mantissa_and_exponent(self) -> (f64, f64) {
        mantissa_and_exponent(self)
    }

    #[inline(always)]
    fn exp(self) -> f64 {
        f64::exp(self)
    }

    #[inline(always)]
    fn exp_m1(self) -> f64 {
        f64::exp_m1(self)
    }

    #[inline(always)]
    fn ln(self) -> f64 {
        f64::ln(self)
    }

    #[inline(always)]
    fn ln_1p(self) -> f64 {
        f64::ln_1p(self)
    }

    #[inline(always)]
    fn sin(self) -> f64 {
        f64::sin(self)
    }

    #[inline(always)]
    fn cos(self) -> f64 {
        f64::cos(self)
    }

    #[inline(always)]
    fn ln_gamma(self) -> f64 {
        Primitive::LnGamma.value(&[self])
    }

    #[inline(always)]
    fn digamma(self) -> f64 {
        Primitive::Digamma.value(&[self])
    }

    #[inline(always)]
    fn sum(self) -> f64 {
        self
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        self
    }

    #[inline(always)]
    fn each_lane<const N: usize>(
        mask: bool,
        arguments: [f64; N],
        mut function: impl FnMut([f64; N]) -> f64,
    ) -> f64 {
        if mask { function(arguments) } else { 0.0 }
    }
}

fn mantissa_and_exponent(x: f64) -> (f64, f64) {
    if !(x > 0.0 && x < f64::INFINITY) {
        return (1.0, x.ln());
    }
    let (mantissa, exponent) = libm::frexp(x);
    if mantissa < 0.75 {
        (2.0 * mantissa, f64::from(exponent - 1))
    } else {
        (mantissa, f64::from(exponent))
    }
}
