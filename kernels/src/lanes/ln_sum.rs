//! Sums of logarithms, taken as the logarithm of a product.
//!
//! When a product would leave its range, its powers of two move into a plain sum. That step calls
//! no function, so a loop keeps the accumulator in registers.

use super::Lanes;
use std::f64::consts::LN_2;
use std::hint::cold_path;

/// A running sum of `ln x`.
#[derive(Clone, Copy)]
pub struct LnSum<L: Lanes> {
    token: L::Token,
    product: L,
    sum: L,
}

/// A running sum of `ln(1 + x)`, in which tiny `x` keep their relative accuracy.
#[derive(Clone, Copy)]
pub struct Ln1pSum<L: Lanes> {
    token: L::Token,
    product_less_one: L,
    sum: L,
}

impl<L: Lanes> LnSum<L> {
    /// The empty sum.
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        Self { token, product: L::splat(token, 1.0), sum: L::splat(token, 0.0) }
    }

    /// Adds `ln x` for the lanes in `mask`.
    #[inline(always)]
    pub fn add(&mut self, x: L, mask: L::Mask) {
        let mut next = L::select(mask, self.product * x, self.product);
        let outside = outside(self.token, next, 1e-300);
        if L::any(outside) {
            cold_path();
            let product =
                rescaled_product(self.token, self.product, x, outside & mask, &mut self.sum);
            next = L::select(outside & mask, product, next);
        }
        self.product = next;
    }

    /// Adds `weight * ln x` for the lanes in `mask`. A zero weight adds zero.
    #[inline(always)]
    pub fn add_weighted(&mut self, x: L, weight: L, mask: L::Mask) {
        if L::any(mask & !weight.equal(L::splat(self.token, 1.0))) {
            self.sum = plus_weighted(self.token, self.sum, x.ln(), weight, mask);
        } else {
            self.add(x, mask);
        }
    }

    /// The sum so far, over all lanes.
    #[inline(always)]
    pub fn total(self) -> f64 {
        (self.sum + self.product.ln()).sum()
    }
}

impl<L: Lanes> Ln1pSum<L> {
    /// The empty sum.
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        Self { token, product_less_one: L::splat(token, 0.0), sum: L::splat(token, 0.0) }
    }

    /// Adds `ln(1 + x)` for the lanes in `mask`.
    #[inline(always)]
    pub fn add(&mut self, x: L, mask: L::Mask) {
        let (one, last) = (L::splat(self.token, 1.0), self.product_less_one);
        let mut next = L::select(mask, last.mul_add(one + x, x), last);
        // Nearer to -1, the product itself would lose digits.
        let outside = outside(self.token, next, -0.75);
        if L::any(outside) {
            cold_path();
            let product =
                rescaled_product(self.token, one + last, one + x, outside & mask, &mut self.sum);
            next = L::select(outside & mask, product - one, next);
        }
        self.product_less_one = next;
    }

    /// Adds `weight * ln(1 + x)` for the lanes in `mask`. A zero weight adds zero.
    #[inline(always)]
    pub fn add_weighted(&mut self, x: L, weight: L, mask: L::Mask) {
        if L::any(mask & !weight.equal(L::splat(self.token, 1.0))) {
            self.sum = plus_weighted(self.token, self.sum, x.ln_1p(), weight, mask);
        } else {
            self.add(x, mask);
        }
    }

    /// The sum so far, over all lanes.
    #[inline(always)]
    pub fn total(self) -> f64 {
        (self.sum + self.product_less_one.ln_1p()).sum()
    }
}

/// The lanes that are at most `least`, near overflow, or NaN.
#[inline(always)]
fn outside<L: Lanes>(token: L::Token, x: L, least: f64) -> L::Mask {
    !L::splat(token, least).less(x) | !x.less(L::splat(token, 1e300))
}

/// Returns `a * b` without its powers of two, whose logarithm goes into `sum` in the given lanes.
#[inline(always)]
fn rescaled_product<L: Lanes>(token: L::Token, a: L, b: L, lanes: L::Mask, sum: &mut L) -> L {
    let (a, a_exponent) = a.mantissa_and_exponent();
    let (b, b_exponent) = b.mantissa_and_exponent();
    *sum = L::select(lanes, (a_exponent + b_exponent).mul_add(L::splat(token, LN_2), *sum), *sum);
    a * b
}

#[inline(always)]
fn plus_weighted<L: Lanes>(token: L::Token, sum: L, term: L, weight: L, mask: L::Mask) -> L {
    L::select(mask & !weight.equal(L::splat(token, 0.0)), weight.mul_add(term, sum), sum)
}
