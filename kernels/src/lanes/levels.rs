//! The instruction sets in use, and the operations for which one of them has a shorter way.

use super::elementary;
use fearless_simd::{f64x8, mask64x8, prelude::*};

/// An instruction set with fused multiply-add, whose `min` and `max` pass on a NaN on their right.
pub trait Level: Simd {
    /// The token, if this processor has the instructions.
    fn detect() -> Option<Self>;

    /// The lanes below `count`.
    #[inline(always)]
    fn first(self, count: usize) -> mask64x8<Self> {
        const WINDOW: [i64; 16] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];
        let start = 8 - count.min(8);
        mask64x8::from_slice(self, &WINDOW[start..start + 8])
    }

    /// See [`Lanes::exp`](super::Lanes::exp).
    #[inline(always)]
    fn exp(x: f64x8<Self>) -> f64x8<Self> {
        elementary::exp(x)
    }

    /// See [`Lanes::mantissa_and_exponent`](super::Lanes::mantissa_and_exponent).
    #[inline(always)]
    fn mantissa_and_exponent(x: f64x8<Self>) -> (f64x8<Self>, f64x8<Self>) {
        elementary::mantissa_and_exponent(x)
    }
}

/// AVX-512 lanes on x86-64. Elsewhere it is `f64`, so prefer it only if its width exceeds 1.
pub type Wide = cfg_select! {
    target_arch = "x86_64" => { super::vector::Vector<fearless_simd::Avx512> }
    _ => { f64 }
};

/// AVX2 lanes on x86-64, NEON lanes on AArch64, and `f64` elsewhere.
pub type Narrow = cfg_select! {
    target_arch = "x86_64" => { super::vector::Vector<fearless_simd::Avx2> }
    target_arch = "aarch64" => { super::vector::Vector<fearless_simd::Neon> }
    _ => { f64 }
};

#[cfg(target_arch = "aarch64")]
impl Level for fearless_simd::Neon {
    #[inline(always)]
    fn detect() -> Option<Self> {
        fearless_simd::Level::new().as_neon()
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Level, elementary};
    use fearless_simd::{Avx2, Avx512, f64x8, mask64x8, prelude::*};
    use std::arch::x86_64::*;

    impl Level for Avx2 {
        #[inline(always)]
        fn detect() -> Option<Self> {
            fearless_simd::Level::new().as_avx2()
        }
    }

    impl Level for Avx512 {
        #[inline(always)]
        fn detect() -> Option<Self> {
            fearless_simd::Level::new().as_avx512()
        }

        #[inline(always)]
        fn first(self, count: usize) -> mask64x8<Self> {
            mask64x8::from_bitmask(self, !(u64::MAX << count.min(8)))
        }

        /// Writes `x` as `k ln 2 + r` with `k` in sixteenths, which a table in two registers
        /// covers, so that `r` needs half the polynomial.
        #[inline(always)]
        fn exp(x: f64x8<Self>) -> f64x8<Self> {
            /// `(e^r - 1 - r) / r^2` for `|r| <= ln 2 / 32`, by Chebyshev interpolation.
            const TAIL: [f64; 5] = [
                0.5,
                0.1666666666530169,
                0.04166666666496045,
                0.008333449701253456,
                0.0013889034348599464,
            ];
            let (bits, k, r) = elementary::reduce(x, elementary::ROUNDER / 16.0);
            let power = sixteenth_power_of_two(x.simd, bits);
            let square = r * r;
            let high = square.mul_add(TAIL[4], elementary::line(r, TAIL[2], TAIL[3]));
            let tail = square.mul_add(high, elementary::line(r, TAIL[0], TAIL[1]));
            scale(x.simd, square.mul_add(tail, r).mul_add(power, power), k)
        }

        #[inline(always)]
        fn mantissa_and_exponent(x: f64x8<Self>) -> (f64x8<Self>, f64x8<Self>) {
            take_apart(x.simd, x)
        }
    }

    fearless_simd::kernel!(
        /// `2^(j / 16)`, where `j` is the last four bits of a lane.
        #[inline(always)]
        fn sixteenth_power_of_two(token: Avx512, bits: f64x8<Avx512>) -> f64x8<Avx512> {
            let low = _mm512_setr_pd(
                1.0,
                1.0442737824274138,
                1.0905077326652577,
                1.1387886347566916,
                1.189207115002721,
                1.241857812073484,
                1.2968395546510096,
                1.3542555469368927,
            );
            let high = _mm512_setr_pd(
                std::f64::consts::SQRT_2,
                1.4768261459394993,
                1.5422108254079407,
                1.6104903319492543,
                1.681792830507429,
                1.7562521603732995,
                1.8340080864093424,
                1.9152065613971474,
            );
            _mm512_permutex2var_pd(low, _mm512_castpd_si512(bits.into()), high).simd_into(token)
        }
    );

    fearless_simd::kernel!(
        /// `x * 2^floor(k)`
        #[inline(always)]
        fn scale(token: Avx512, x: f64x8<Avx512>, k: f64x8<Avx512>) -> f64x8<Avx512> {
            _mm512_scalef_pd(x.into(), k.into()).simd_into(token)
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn take_apart(token: Avx512, x: f64x8<Avx512>) -> (f64x8<Avx512>, f64x8<Avx512>) {
            // Both bits: NaN for a negative number, and no sign for minus zero.
            const SIGN: i32 = _MM_MANT_SIGN_NAN | _MM_MANT_SIGN_ZERO;
            let mantissa = _mm512_getmant_pd::<_MM_MANT_NORM_P75_1P5, SIGN>(x.into());
            let exponent = _mm512_sub_pd(_mm512_getexp_pd(x.into()), _mm512_getexp_pd(mantissa));
            (mantissa.simd_into(token), exponent.simd_into(token))
        }
    );
}
