//! One interface to a plain `f64` and to eight of them in vector registers.
//!
//! Vector instructions exist only inside [`Lanes::vectorize`], so everything between its closure
//! and an operation must be `#[inline(always)]`: a function left out of line is many times slower.

mod composite;
mod elementary;
mod gamma;
mod levels;
mod ln_sum;
mod normal;
mod positions;
mod scalar;
mod vector;

pub use composite::{powf, tanh};
pub use levels::{Narrow, Wide};
pub use ln_sum::{Ln1pSum, LnSum};
pub use normal::{erfc, ln_normal_cdf, normal_hazard};
pub use positions::Positions;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// [`WIDTH`](Self::WIDTH) numbers that are computed on together.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Proof that the processor has the instructions.
    type Token: Copy + Send + Sync + 'static;
    /// One truth value a lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// The number of lanes: 1 or 8.
    const WIDTH: usize;

    /// The token, if this processor has the instructions.
    fn token() -> Option<Self::Token>;
    /// Runs `body`, which must be marked `#[inline(always)]`, with the instructions enabled.
    fn vectorize<R>(token: Self::Token, body: impl FnOnce() -> R) -> R;

    /// `value` in every lane.
    fn splat(token: Self::Token, value: f64) -> Self;
    /// `value` in every lane.
    fn splat_mask(token: Self::Token, value: bool) -> Self::Mask;
    /// The lanes below `count`, which may exceed the width.
    fn first(token: Self::Token, count: usize) -> Self::Mask;
    /// Whether any lane is set.
    fn any(mask: Self::Mask) -> bool;

    /// Reads `array[at + lane]`.
    fn load(token: Self::Token, array: &[f64], at: usize) -> Self;
    /// Writes `array[at + lane]`.
    fn store(self, array: &mut [f64], at: usize);
    /// Reads `array[offset + positions[at + lane]]`, where `at` is a multiple of the width.
    fn gather(
        token: Self::Token,
        array: &[f64],
        offset: usize,
        positions: &Positions,
        at: usize,
    ) -> Self;
    /// Adds to the elements that [`gather`](Self::gather) reads. Lanes that collide all count, so
    /// those past the end of `positions` must hold zero.
    fn scatter_add(self, array: &mut [f64], offset: usize, positions: &Positions, at: usize);

    /// `self < other`
    fn less(self, other: Self) -> Self::Mask;
    /// `self <= other`
    fn less_or_equal(self, other: Self) -> Self::Mask;
    /// `self == other`
    fn equal(self, other: Self) -> Self::Mask;
    /// `then` where `mask` is set and `otherwise` elsewhere.
    fn select(mask: Self::Mask, then: Self, otherwise: Self) -> Self;

    /// `self * factor + term`, rounded once by vectors and twice by `f64`.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `a * b + c` on plain numbers, rounded as by [`mul_add`](Self::mul_add).
    fn scalar_mul_add(a: f64, b: f64, c: f64) -> f64;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The lesser number. Like [`f64::min`], it ignores a NaN.
    fn min(self, other: Self) -> Self;
    /// The greater number. Like [`f64::max`], it ignores a NaN.
    fn max(self, other: Self) -> Self;
    /// The greatest whole number that is no greater.
    fn floor(self) -> Self;
    /// `(m, e)` with `ln self = ln m + e ln 2` for every `self`. Unless that is NaN, `m` lies in
    /// `0.75..1.5` and `e` is whole or infinite.
    fn mantissa_and_exponent(self) -> (Self, Self);

    /// `e^self`, within 2 ulp.
    fn exp(self) -> Self;
    /// `e^self - 1`, within 3 ulp.
    fn exp_m1(self) -> Self;
    /// The natural logarithm, within 2 ulp.
    fn ln(self) -> Self;
    /// `ln(1 + self)`, within 3 ulp.
    fn ln_1p(self) -> Self;
    /// The sine.
    fn sin(self) -> Self;
    /// The cosine.
    fn cos(self) -> Self;
    /// `ln |Γ(self)|`. Near its roots a vector's error is absolute, about 1e-14.
    fn ln_gamma(self) -> Self;
    /// The derivative of [`ln_gamma`](Self::ln_gamma), with the same kind of error.
    fn digamma(self) -> Self;

    /// The sum of the lanes.
    fn sum(self) -> f64;
    /// The greatest lane. Like [`f64::max`], it ignores a NaN.
    fn greatest(self) -> f64;
    /// Calls `function` for each lane in `mask`, in order. The other lanes are zero.
    fn each_lane<const N: usize>(
        mask: Self::Mask,
        arguments: [Self; N],
        function: impl FnMut([f64; N]) -> f64,
    ) -> Self;
}

/// Calls `function::<L>(token, arguments..)`, which must be `#[inline(always)]`, on the widest
/// lanes of this processor. Unoptimised vectors are slower than `f64`, so such builds use that.
macro_rules! dispatch {
    ($function:ident $(::<_, $constant:tt>)? ($($argument:expr),* $(,)?)) => {{
        use $crate::lanes::{Lanes, Narrow, Wide};
        let optimised = !cfg!(debug_assertions);
        if optimised && Wide::WIDTH > 1 && let Some(token) = Wide::token() {
            Wide::vectorize(token, #[inline(always)] || $function::<Wide $(, $constant)?>(token, $($argument),*))
        } else if optimised && let Some(token) = Narrow::token() {
            Narrow::vectorize(token, #[inline(always)] || $function::<Narrow $(, $constant)?>(token, $($argument),*))
        } else {
            $function::<f64 $(, $constant)?>((), $($argument),*)
        }
    }};
}

pub(crate) use dispatch;
