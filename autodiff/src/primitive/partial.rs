//! The one derivative rule of each primitive, for forward mode, the tape and the graph.
//!
//! A rule is itself a formula in primitives, so it can be differentiated again.

use super::{NORMAL_PEAK, value::gap};
use crate::{Primitive, Scalar, iterative, stable};
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, PI};

impl Primitive {
    /// The derivative of `result`, the primitive's value at `arguments`, by one argument.
    ///
    /// # Panics
    /// If there are fewer arguments than the arity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn partial<T: Scalar>(self, argument: usize, arguments: &[T], result: T) -> T {
        use Primitive::*;
        let a = arguments[0];
        let b = || arguments[1];
        let first = argument == 0;
        let number = T::constant;
        let unary = |primitive, x| T::apply(primitive, &[x]);
        let indicator = |mask| T::select(mask, number(1.0), number(0.0));
        match self {
            Add => number(1.0),
            Sub => number(if first { 1.0 } else { -1.0 }),
            Mul => arguments[1 - argument],
            Div if first => number(1.0) / b(),
            Div => -result / b(),
            Rem | RemEuclid if first => number(1.0),
            Rem | RemEuclid => unary(Round, (result - a) / b()),
            Neg => number(-1.0),
            Detach | Signum | Floor | Ceil | Round | RoundTiesEven | Trunc | DivEuclid => {
                number(0.0)
            }
            Square => a * 2.0,
            Recip => -result.square(),
            MulAdd if argument == 2 => number(1.0),
            MulAdd => arguments[1 - argument],
            Midpoint => number(0.5),
            Sqrt => result.recip() * 0.5,
            Cbrt => number(1.0 / 3.0) / result.square(),
            Hypot => ratio(arguments[argument], result),
            Pow if first => {
                T::branch(b().is(0.0) & a.is(0.0), || number(0.0), || b() * a.powf(b() - 1.0))
            }
            Pow => result.x_ln_y(a),
            Abs => indicator(a.above(0.0)) - indicator(a.below(0.0)),
            Copysign if first => unary(Signum, a) * unary(Signum, b()),
            Copysign => number(0.0),
            Min | Max if first => indicator(result.equals(a)),
            Min | Max => indicator(!result.equals(a)),
            Clamp => {
                let (low, high) = (a.less(b()), arguments[2].less(a));
                indicator([!low & !high, low, !low & high][argument])
            }
            Fract => number(1.0),
            Exp => result,
            Exp2 => result * LN_2,
            ExpM1 => a.exp(),
            Ln => a.recip(),
            Ln1p => number(1.0) / (a + 1.0),
            Log if first => number(1.0) / (a * b().ln()),
            Log => -result / (b() * b().ln()),
            Log2 => number(1.0 / LN_2) / a,
            Log10 => number(1.0 / LN_10) / a,
            Sin => a.cos(),
            Cos => -a.sin(),
            Tan => result.square() + 1.0,
            Asin => number(1.0) / one_minus_square(a).sqrt(),
            Acos => number(-1.0) / one_minus_square(a).sqrt(),
            Atan => number(1.0) / (a.square() + 1.0),
            Atan2 => {
                let radius = a.hypot(b());
                (if first { b() } else { -a }) / radius / radius
            }
            Sinh => unary(Cosh, a),
            Cosh => unary(Sinh, a),
            // `1 - tanh^2` would lose every digit in the tails.
            Tanh => (a * 2.0).logistic() * (a * -2.0).logistic() * 4.0,
            Asinh => number(1.0) / a.hypot(number(1.0)),
            Acosh => number(1.0) / ((a - 1.0).sqrt() * (a + 1.0).sqrt()),
            Atanh => number(1.0) / one_minus_square(a),
            ToDegrees => number(180.0 / PI),
            ToRadians => number(PI / 180.0),
            XLnY if first => b().ln(),
            XLnY => ratio(a, b()),
            XLn1pY if first => b().ln_1p(),
            XLn1pY => ratio(a, b() + 1.0),
            Softplus => a.logistic(),
            Logistic => result * (-a).logistic(),
            LnLogistic => (-a).logistic(),
            Logit => number(1.0) / (a * (number(1.0) - a)),
            Ln1mExp => number(-1.0) / (-a).exp_m1(),
            LnAddExp if first => gap(a, b()).logistic(),
            LnAddExp => (-gap(a, b())).logistic(),
            LnGamma => a.digamma(),
            Digamma => T::apply(Polygamma, &[number(1.0), a]),
            Polygamma if first => number(0.0),
            Polygamma => T::apply(Polygamma, &[a + 1.0, b()]),
            LnBeta => -stable::digamma_gap(arguments[argument], arguments[1 - argument]),
            LnScaledRising if first => stable::digamma_gap(a, b()) - b() / a,
            LnScaledRising => (a + b()).digamma() - a.ln(),
            Erf => (-a.square()).exp() * FRAC_2_SQRT_PI,
            Erfc => (-a.square()).exp() * -FRAC_2_SQRT_PI,
            NormalCdf => (a.square() * -0.5).exp() * NORMAL_PEAK,
            LnNormalCdf => unary(NormalHazard, -a),
            NormalHazard => result * stable::normal_hazard_excess(a),
            NormalQuantile => (result.square() * 0.5).exp() / NORMAL_PEAK,
            LnGammaLower | LnGammaUpper | LnBetaLower | LnSkewNormalCdf | LnScaledBesselI0 => {
                iterative::partial(self, argument, arguments)
            }
        }
    }
}

/// `a / b`, and zero for `0 / 0`.
fn ratio<T: Scalar>(a: T, b: T) -> T {
    T::branch(a.is(0.0) & b.is(0.0), || T::constant(0.0), || a / b)
}

fn one_minus_square<T: Scalar>(x: T) -> T {
    (T::constant(1.0) - x) * (x + 1.0)
}
