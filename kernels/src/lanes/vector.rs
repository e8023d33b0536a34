//! Eight lanes at any level: one register with AVX-512, two with AVX2 and four with NEON.

use super::levels::Level;
use super::{Lanes, Positions, elementary, gamma};
use fearless_simd::{f64x8, mask64x8, prelude::*};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Eight numbers in the registers of level `S`.
#[derive(Clone, Copy, Debug)]
pub struct Vector<S: Level>(f64x8<S>);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Level> $operator for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Level> Neg for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Level> Lanes for Vector<S> {
    type Token = S;
    type Mask = mask64x8<S>;
    const WIDTH: usize = 8;

    #[inline(always)]
    fn token() -> Option<S> {
        S::detect()
    }

    #[inline(always)]
    fn vectorize<R>(token: S, body: impl FnOnce() -> R) -> R {
        token.vectorize(body)
    }

    #[inline(always)]
    fn splat(token: S, value: f64) -> Self {
        Self(f64x8::splat(token, value))
    }

    #[inline(always)]
    fn splat_mask(token: S, value: bool) -> Self::Mask {
        mask64x8::splat(token, value)
    }

    #[inline(always)]
    fn first(token: S, count: usize) -> Self::Mask {
        token.first(count)
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn load(token: S, array: &[f64], at: usize) -> Self {
        Self(f64x8::from_slice(token, &array[at..at + 8]))
    }

    #[inline(always)]
    fn store(self, array: &mut [f64], at: usize) {
        self.0.store_slice(&mut array[at..at + 8]);
    }

    #[inline(always)]
    fn gather(token: S, array: &[f64], offset: usize, positions: &Positions, at: usize) -> Self {
        Self(positions.chunk(at).gather(token, &array[offset..]))
    }

    #[inline(always)]
    fn scatter_add(self, array: &mut [f64], offset: usize, positions: &Positions, at: usize) {
        positions.chunk(at).scatter_add(self.0, &mut array[offset..]);
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn less_or_equal(self, other: Self) -> Self::Mask {
        self.0.simd_le(other.0)
    }

    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        self.0.simd_eq(other.0)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, then: Self, otherwise: Self) -> Self {
        Self(mask.select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0))
    }

    #[inline(always)]
    fn scalar_mul_add(a: f64, b: f64, c: f64) -> f64 {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min_precise(other.0))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.max_precise(other.0))
    }

    #[inline(always)]
    fn floor(self) -> Self {
        Self(self.0.floor())
    }

    #[inline(always)]
    fn mantissa_and_exponent(self) -> (Self, Self) {
        let (mantissa, exponent) = S::mantissa_and_exponent(self.0);
        (Self(mantissa), Self(exponent))
    }

    #[inline(always)]
    fn exp(self) -> Self {
        Self(S::exp(self.0))
    }

    #[inline(always)]
    fn exp_m1(self) -> Self {
        Self(elementary::exp_m1(self.0))
    }

    #[inline(always)]
    fn ln(self) -> Self {
        Self(elementary::ln(self.0))
    }

    #[inline(always)]
    fn ln_1p(self) -> Self {
        Self(elementary::ln_1p(self.0))
    }

    #[inline(always)]
    fn sin(self) -> Self {
        Self(elementary::sin(self.0.to_array()).simd_into(self.0.simd))
    }

    #[inline(always)]
    fn cos(self) -> Self {
        Self(elementary::cos(self.0.to_array()).simd_into(self.0.simd))
    }

    #[inline(always)]
    fn ln_gamma(self) -> Self {
        Self(gamma::ln_gamma(self.0))
    }

    #[inline(always)]
    fn digamma(self) -> Self {
        Self(gamma::digamma(self.0))
    }

    #[inline(always)]
    fn sum(self) -> f64 {
        self.0.reduce_sum()
    }

    #[inline(always)]
    fn greatest(self) -> f64 {
        self.0.reduce_max_precise()
    }

    #[inline(always)]
    fn each_lane<const N: usize>(
        mask: Self::Mask,
        arguments: [Self; N],
        function: impl FnMut([f64; N]) -> f64,
    ) -> Self {
        let mut columns = [[0.0; 8]; N];
        for k in 0..N {
            columns[k] = arguments[k].0.to_array();
        }
        Self(each_set_lane(mask.to_bitmask(), &columns, function).simd_into(mask.token()))
    }
}

/// Out of line, so that a kernel saves its registers once and not around every call.
#[inline(never)]
fn each_set_lane<const N: usize>(
    mut lanes: u64,
    columns: &[[f64; 8]; N],
    mut function: impl FnMut([f64; N]) -> f64,
) -> [f64; 8] {
    let mut results = [0.0; 8];
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize % 8;
        results[lane] = function(std::array::from_fn(|k| columns[k][lane]));
        lanes &= lanes - 1;
    }
    results
}
