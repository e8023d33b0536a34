//! The numbers that ordinary Rust functions are written against, and their special functions.

use crate::{Comparison, Primitive, Scalar};
use num_traits::{Float, NumAssignOps, NumOps};
use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};

macro_rules! define_real {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $rest:ident)*) $primitive:ident;)*) => {
        /// A real number that may carry derivatives: `f64`, or a differentiating type such as
        /// [`Dual`](crate::Dual).
        ///
        /// It has the methods of `f64`, through [`Float`], and mixes with an `f64` on its right.
        ///
        /// ```
        /// use probity_autodiff::{Dual, Real, logistic};
        ///
        /// fn response<T: Real>(dose: T) -> T {
        ///     logistic(dose.ln() * 2.0)
        /// }
        ///
        /// assert_eq!(response(1.0), 0.5);
        /// assert_eq!(response(Dual::<1>::variable(1.0, 0)).tangents, [0.5]);
        /// ```
        pub trait Real:
            Float
            + NumOps<f64>
            + NumAssignOps
            + NumAssignOps<f64>
            + PartialOrd<f64>
            + Sum
            + Product
            + Debug
            + Display
        {
            /// A number with no derivative.
            fn from_f64(value: f64) -> Self;

            /// The number without its derivatives.
            fn value(self) -> f64;

            /// Whether every derivative is known to be zero.
            fn is_constant(&self) -> bool;

            /// A primitive applied to as many arguments as its arity.
            fn primitive(primitive: Primitive, arguments: &[Self]) -> Self;

            $(
                #[doc = concat!("See [`", stringify!($name), "`].")]
                #[inline]
                fn $name(self $(, $rest: Self)*) -> Self {
                    $name(self $(, $rest)*)
                }
            )*
        }

        $(
            $(#[$doc])*
            #[inline]
            pub fn $name<T: Real>($first: T $(, $rest: T)*) -> T {
                T::primitive(Primitive::$primitive, &[$first $(, $rest)*])
            }
        )*
    };
}

define_real! {
    /// `1 / (1 + e^-x)`.
    logistic(x) Logistic;
    /// `ln(logistic(x))`, accurate in both tails.
    ln_logistic(x) LnLogistic;
    /// `ln(p / (1 - p))`, the inverse of [`logistic`].
    logit(p) Logit;
    /// `ln(1 + e^x)`, without overflow.
    softplus(x) Softplus;
    /// `ln(1 - e^x)` for `x <= 0`, accurate at both ends.
    ln_1m_exp(x) Ln1mExp;
    /// `ln(e^a + e^b)`, without overflow.
    ln_add_exp(a, b) LnAddExp;
    /// `x ln y`, and zero when `x` is zero.
    x_ln_y(x, y) XLnY;
    /// `x ln(1 + y)`, and zero when `x` is zero.
    x_ln_1p_y(x, y) XLn1pY;
    /// `ln |Γ(x)|`.
    ln_gamma(x) LnGamma;
    /// The derivative of [`ln_gamma`].
    digamma(x) Digamma;
    /// `ln(Γ(a) Γ(b) / Γ(a + b))` for positive `a` and `b`.
    ln_beta(a, b) LnBeta;
    /// The error function.
    erf(x) Erf;
    /// `1 - erf(x)`, accurate for large `x`.
    erfc(x) Erfc;
    /// The standard normal distribution function.
    normal_cdf(x) NormalCdf;
    /// `ln(normal_cdf(x))`, accurate in both tails.
    ln_normal_cdf(x) LnNormalCdf;
    /// The inverse of [`normal_cdf`].
    normal_quantile(p) NormalQuantile;
}

impl Real for f64 {
    #[inline]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline]
    fn value(self) -> f64 {
        self
    }

    #[inline]
    fn is_constant(&self) -> bool {
        true
    }

    #[inline(always)]
    fn primitive(primitive: Primitive, arguments: &[Self]) -> Self {
        primitive.value(arguments)
    }
}

// `Scalar` is not a supertrait of `Real`, since `x.exp()` would then be ambiguous with `Float`.
impl<T: Real> Scalar for T {
    type Mask = bool;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        T::from_f64(value)
    }

    #[inline(always)]
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        T::primitive(primitive, arguments)
    }

    #[inline(always)]
    fn compare(comparison: Comparison, a: Self, b: Self) -> bool {
        comparison.holds(a.value(), b.value())
    }

    #[inline(always)]
    fn branch(mask: bool, then: impl FnOnce() -> Self, otherwise: impl FnOnce() -> Self) -> Self {
        if mask { then() } else { otherwise() }
    }
}
