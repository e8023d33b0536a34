//! The functions that have a derivative rule of their own.
//!
//! This file lists them. Their values, definitions and derivatives are exhaustive matches in the
//! files beside it, so the compiler finds whatever a new primitive lacks.

mod partial;
mod value;

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, PI, SQRT_2};

/// The standard normal density at zero.
const NORMAL_PEAK: f64 = FRAC_2_SQRT_PI / (2.0 * SQRT_2);

const INF: f64 = f64::INFINITY;
const ANY: (f64, f64) = (-INF, INF);
const NON_NEGATIVE: (f64, f64) = (0.0, INF);
const NON_POSITIVE: (f64, f64) = (-INF, 0.0);
const UNIT: (f64, f64) = (0.0, 1.0);
const SIGNED_UNIT: (f64, f64) = (-1.0, 1.0);

macro_rules! primitives {
    ($($variant:ident $name:literal $arity:literal $range:expr, $doc:literal;)*) => {
        /// A function with its own derivative rule. The arguments are called `a`, `b`, `c`.
        ///
        /// One marked iterative takes a further argument: zero for the function itself, while its
        /// derivative rule passes other numbers. It has derivatives up to the second order.
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize,
        )]
        pub enum Primitive {
            $(#[doc = $doc] $variant,)*
        }

        impl Primitive {
            /// Every primitive.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in snake case: that of the `f64` method, where there is one.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The number of arguments.
            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$variant => $arity,)*
                }
            }

            /// Inclusive bounds on every result that is not NaN.
            pub const fn range(self) -> (f64, f64) {
                match self {
                    $(Self::$variant => $range,)*
                }
            }
        }
    };
}

primitives! {
    Add "add" 2 ANY, "`a + b`";
    Sub "sub" 2 ANY, "`a - b`";
    Mul "mul" 2 ANY, "`a * b`";
    Div "div" 2 ANY, "`a / b`";
    Rem "rem" 2 ANY, "`a % b`";
    Neg "neg" 1 ANY, "`-a`";
    Detach "detach" 1 ANY, "`a`, with no derivative";
    Square "square" 1 NON_NEGATIVE, "`a * a`";
    Recip "recip" 1 ANY, "`1 / a`";
    MulAdd "mul_add" 3 ANY, "`a * b + c`, rounded once";
    Midpoint "midpoint" 2 ANY, "`(a + b) / 2`";
    Sqrt "sqrt" 1 NON_NEGATIVE, "The square root.";
    Cbrt "cbrt" 1 ANY, "The cube root.";
    Hypot "hypot" 2 NON_NEGATIVE, "`sqrt(a * a + b * b)`, without overflow";
    Pow "powf" 2 ANY, "`a` to the power `b`";
    Abs "abs" 1 NON_NEGATIVE, "The absolute value. Its slope at zero is zero.";
    Signum "signum" 1 SIGNED_UNIT, "1 or -1, by the sign bit.";
    Copysign "copysign" 2 ANY, "`a` with the sign of `b`";
    Min "min" 2 ANY, "The smaller. A tie gives the derivative to `a`.";
    Max "max" 2 ANY, "The greater. A tie gives the derivative to `a`.";
    Clamp "clamp" 3 ANY, "`a` held between `b` and `c`";
    Floor "floor" 1 ANY, "Rounds down.";
    Ceil "ceil" 1 ANY, "Rounds up.";
    Round "round" 1 ANY, "Rounds to the nearest whole number, halves away from zero.";
    RoundTiesEven "round_ties_even" 1 ANY, "Rounds to the nearest whole number, halves to even.";
    Trunc "trunc" 1 ANY, "Rounds towards zero.";
    Fract "fract" 1 SIGNED_UNIT, "`a - trunc(a)`";
    DivEuclid "div_euclid" 2 ANY, "The quotient that leaves a non-negative remainder.";
    RemEuclid "rem_euclid" 2 NON_NEGATIVE, "The non-negative remainder.";
    Exp "exp" 1 NON_NEGATIVE, "`e^a`";
    Exp2 "exp2" 1 NON_NEGATIVE, "`2^a`";
    ExpM1 "exp_m1" 1 (-1.0, INF), "`e^a - 1`";
    Ln "ln" 1 ANY, "The natural logarithm.";
    Ln1p "ln_1p" 1 ANY, "`ln(1 + a)`";
    Log "log" 2 ANY, "The logarithm of `a` to base `b`.";
    Log2 "log2" 1 ANY, "The logarithm to base 2.";
    Log10 "log10" 1 ANY, "The logarithm to base 10.";
    Sin "sin" 1 SIGNED_UNIT, "The sine.";
    Cos "cos" 1 SIGNED_UNIT, "The cosine.";
    Tan "tan" 1 ANY, "The tangent.";
    Asin "asin" 1 (-FRAC_PI_2, FRAC_PI_2), "The inverse sine.";
    Acos "acos" 1 (0.0, PI), "The inverse cosine.";
    Atan "atan" 1 (-FRAC_PI_2, FRAC_PI_2), "The inverse tangent.";
    Atan2 "atan2" 2 (-PI, PI), "The angle of the point with `y = a` and `x = b`.";
    Sinh "sinh" 1 ANY, "The hyperbolic sine.";
    Cosh "cosh" 1 (1.0, INF), "The hyperbolic cosine.";
    Tanh "tanh" 1 SIGNED_UNIT, "The hyperbolic tangent.";
    Asinh "asinh" 1 ANY, "The inverse hyperbolic sine.";
    Acosh "acosh" 1 NON_NEGATIVE, "The inverse hyperbolic cosine.";
    Atanh "atanh" 1 ANY, "The inverse hyperbolic tangent.";
    ToDegrees "to_degrees" 1 ANY, "Radians to degrees.";
    ToRadians "to_radians" 1 ANY, "Degrees to radians.";
    XLnY "x_ln_y" 2 ANY, "`a ln b`, and zero when `a` is zero";
    XLn1pY "x_ln_1p_y" 2 ANY, "`a ln(1 + b)`, and zero when `a` is zero";
    Softplus "softplus" 1 NON_NEGATIVE, "`ln(1 + e^a)`";
    Logistic "logistic" 1 UNIT, "`1 / (1 + e^-a)`";
    LnLogistic "ln_logistic" 1 NON_POSITIVE, "`ln(logistic(a))`";
    Logit "logit" 1 ANY, "`ln(a / (1 - a))`";
    Ln1mExp "ln_1m_exp" 1 NON_POSITIVE, "`ln(1 - e^a)`";
    LnAddExp "ln_add_exp" 2 ANY, "`ln(e^a + e^b)`";
    LnGamma "ln_gamma" 1 ANY, "`ln |Γ(a)|`";
    Digamma "digamma" 1 ANY, "The derivative of `ln_gamma`.";
    Polygamma "polygamma" 2 ANY, "Derivative number `a`, a whole number, of `digamma` at `b`.";
    LnBeta "ln_beta" 2 ANY, "`ln(Γ(a) Γ(b) / Γ(a + b))`";
    LnScaledRising "ln_scaled_rising" 2 ANY, "`ln(Γ(a + b) / (Γ(a) a^b))`, for `a > 0`, `b >= 0`";
    Erf "erf" 1 SIGNED_UNIT, "The error function.";
    Erfc "erfc" 1 (0.0, 2.0), "`1 - erf(a)`";
    NormalCdf "normal_cdf" 1 UNIT, "`Φ(a)`, the standard normal distribution function";
    LnNormalCdf "ln_normal_cdf" 1 NON_POSITIVE, "`ln Φ(a)`";
    NormalHazard "normal_hazard" 1 NON_NEGATIVE, "`φ(a) / Φ(-a)`, the inverse Mills ratio";
    NormalQuantile "normal_quantile" 1 ANY, "The inverse of `Φ`.";
    LnGammaLower "ln_gamma_lower" 3 ANY, "`ln P(X <= e^b)` for `X ~ Gamma(a, 1)`. Iterative.";
    LnGammaUpper "ln_gamma_upper" 3 ANY, "`ln P(X > e^b)` for `X ~ Gamma(a, 1)`. Iterative.";
    LnBetaLower "ln_beta_lower" 4 ANY, "`ln P(X <= logistic(c))` for `X ~ Beta(a, b)`. Iterative.";
    LnSkewNormalCdf "ln_skew_normal_cdf" 3 ANY, "`ln P(X <= a)` for skewness `b`. Iterative.";
    LnScaledBesselI0 "ln_scaled_bessel_i0" 2 ANY, "`ln I0(a) - a`, for `a >= 0`. Iterative.";
}

impl Primitive {
    /// The greatest [`arity`](Self::arity).
    pub const MAX_ARITY: usize = 4;

    /// The primitive with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|primitive| primitive.name() == name)
    }
}
