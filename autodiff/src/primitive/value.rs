//! What each primitive computes: directly on `f64`, or in terms of simpler primitives.

use super::NORMAL_PEAK;
use crate::{Primitive, Scalar, iterative, stable};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};

impl Primitive {
    /// The result on plain numbers.
    ///
    /// # Panics
    /// If there are fewer arguments than the arity.
    // Once inlined, only the arm of a constant `self` remains; unoptimised, all would.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value(self, arguments: &[f64]) -> f64 {
        use Primitive::*;
        let a = arguments[0];
        let b = || arguments[1];
        match self {
            Add => a + b(),
            Sub => a - b(),
            Mul => a * b(),
            Div => a / b(),
            Rem => a % b(),
            Neg => -a,
            Detach => a,
            Square => a * a,
            MulAdd => a.mul_add(b(), arguments[2]),
            Sqrt => a.sqrt(),
            Cbrt => a.cbrt(),
            Hypot => a.hypot(b()),
            Pow => a.powf(b()),
            Abs => a.abs(),
            Signum => a.signum(),
            Copysign => a.copysign(b()),
            Min => a.min(b()),
            Max => a.max(b()),
            Floor => a.floor(),
            Ceil => a.ceil(),
            Round => a.round(),
            RoundTiesEven => a.round_ties_even(),
            Trunc => a.trunc(),
            DivEuclid => a.div_euclid(b()),
            RemEuclid => a.rem_euclid(b()),
            Exp => a.exp(),
            Exp2 => a.exp2(),
            ExpM1 => a.exp_m1(),
            Ln => a.ln(),
            Ln1p => a.ln_1p(),
            Log2 => a.log2(),
            Log10 => a.log10(),
            Sin => a.sin(),
            Cos => a.cos(),
            Tan => a.tan(),
            Asin => a.asin(),
            Acos => a.acos(),
            Atan => a.atan(),
            Atan2 => a.atan2(b()),
            Sinh => a.sinh(),
            Cosh => a.cosh(),
            Tanh => a.tanh(),
            Asinh => libm::asinh(a),
            Acosh => libm::acosh(a),
            Atanh => libm::atanh(a),
            LnGamma => libm::lgamma(a),
            Digamma => xsf::digamma(a),
            Polygamma if a == 0.0 => xsf::digamma(b()),
            Polygamma => xsf::polygamma(a as u32, b()),
            LnBeta => stable::ln_beta(a, b()),
            Erf => libm::erf(a),
            Erfc => libm::erfc(a),
            LnNormalCdf => xsf::log_ndtr(a),
            NormalHazard => 2.0 * NORMAL_PEAK / xsf::erfcx(a * FRAC_1_SQRT_2),
            NormalQuantile => xsf::ndtri(a),
            LnGammaLower | LnGammaUpper | LnBetaLower | LnSkewNormalCdf | LnScaledBesselI0 => {
                iterative::value(self, arguments)
            }
            LnScaledRising | Recip | Midpoint | Clamp | Fract | Log | ToDegrees | ToRadians
            | XLnY | XLn1pY | Softplus | Logistic | LnLogistic | Logit | Ln1mExp | LnAddExp
            | NormalCdf => self.composite_value(arguments),
        }
    }

    /// Apart from `value`, so that `value` is not recursive and can be inlined.
    fn composite_value(self, arguments: &[f64]) -> f64 {
        self.expand(arguments).expect("a primitive with no value of its own has a definition")
    }

    /// The definition of a composite primitive in terms of others, which may be composite too.
    ///
    /// It gives the value only: differentiate first, since a definition may have kinks that the
    /// function has not.
    #[inline]
    pub fn expand<T: Scalar>(self, arguments: &[T]) -> Option<T> {
        use Primitive::*;
        let a = arguments[0];
        let b = || arguments[1];
        let (zero, one) = (|| T::constant(0.0), || T::constant(1.0));
        // Softplus and logistic, of `a` and of `-a`, all share this exponential.
        let decay = || (-a.abs()).exp();
        Some(match self {
            Recip => one() / a,
            Midpoint => a * 0.5 + b() * 0.5,
            Clamp => {
                let high = arguments[2];
                T::branch(a.less(b()), b, || T::select(high.less(a), high, a))
            }
            Fract => a - T::apply(Trunc, &[a]),
            Log => a.ln() / b().ln(),
            ToDegrees => a * (180.0 / PI),
            ToRadians => a * (PI / 180.0),
            XLnY => T::branch(a.is(0.0), zero, || a * b().ln()),
            XLn1pY => T::branch(a.is(0.0), zero, || a * b().ln_1p()),
            Softplus => a.max(zero()) + decay().ln_1p(),
            Logistic => {
                let decay = decay();
                T::select(a.above(0.0), one(), decay) * (one() / (decay + 1.0))
            }
            LnLogistic => -(-a).softplus(),
            Logit => {
                let rest = one() - a;
                T::branch(a.below(0.25), || (a / rest).ln(), || ((a * 2.0 - 1.0) / rest).ln_1p())
            }
            // Near zero the subtraction cancels; far from zero it rounds to one.
            Ln1mExp => T::branch(a.above(-LN_2), || (-a.exp_m1()).ln(), || (-a.exp()).ln_1p()),
            LnAddExp => a.max(b()) + (-gap(a, b()).abs()).exp().ln_1p(),
            LnScaledRising => stable::ln_scaled_rising(a, b()),
            NormalCdf => T::apply(Erfc, &[a * -FRAC_1_SQRT_2]) * 0.5,
            _ => return None,
        })
    }
}

/// `a - b`, and zero for equal infinities.
pub(super) fn gap<T: Scalar>(a: T, b: T) -> T {
    let infinite_tie = a.equals(b) & a.abs().is(f64::INFINITY);
    T::branch(infinite_tie, || T::constant(0.0), || a - b)
}
