//! Everything that [`Real`](crate::Real) asks of a type, derived from `Real`'s own four methods.

/// Implements the operators, comparisons, `Display` and `num_traits::Float` for a `Copy` type
/// that implements `Real`: `impl_float!([const N: usize, T: Real] Dual<N, T>);`.
macro_rules! impl_float {
    ([$($generics:tt)*] $type:ty) => {
        const _: () = {
            use num_traits::{Float, Num, NumCast, One, ToPrimitive, Zero};
            use std::{cmp::Ordering, fmt, iter, num::FpCategory, ops};
            use $crate::{Primitive, Real, float::impl_float};

            impl_float!(@operator [$($generics)*] $type, Add add AddAssign add_assign);
            impl_float!(@operator [$($generics)*] $type, Sub sub SubAssign sub_assign);
            impl_float!(@operator [$($generics)*] $type, Mul mul MulAssign mul_assign);
            impl_float!(@operator [$($generics)*] $type, Div div DivAssign div_assign);
            impl_float!(@operator [$($generics)*] $type, Rem rem RemAssign rem_assign);

            impl<$($generics)*> ops::Neg for $type {
                type Output = Self;
                impl_float!(@primitives neg() Neg);
            }

            impl<$($generics)*> PartialEq for $type {
                fn eq(&self, other: &Self) -> bool {
                    Real::value(*self) == Real::value(*other)
                }
            }

            impl<$($generics)*> PartialEq<f64> for $type {
                fn eq(&self, other: &f64) -> bool {
                    Real::value(*self) == *other
                }
            }

            impl<$($generics)*> PartialOrd for $type {
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    Real::value(*self).partial_cmp(&Real::value(*other))
                }
            }

            impl<$($generics)*> PartialOrd<f64> for $type {
                fn partial_cmp(&self, other: &f64) -> Option<Ordering> {
                    Real::value(*self).partial_cmp(other)
                }
            }

            impl<$($generics)*> fmt::Display for $type {
                fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(&Real::value(*self), formatter)
                }
            }

            impl<$($generics)*> iter::Sum for $type {
                fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
                    terms.reduce(|total, term| total + term).unwrap_or_else(Self::zero)
                }
            }

            impl<$($generics)*> iter::Product for $type {
                fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
                    factors.reduce(|total, factor| total * factor).unwrap_or_else(Self::one)
                }
            }

            impl<$($generics)*> Zero for $type {
                impl_float!(@constants zero 0.0);
                fn is_zero(&self) -> bool {
                    *self == 0.0
                }
            }

            impl<$($generics)*> One for $type {
                impl_float!(@constants one 1.0);
            }

            impl<$($generics)*> Num for $type {
                type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;
                fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
                    f64::from_str_radix(text, radix).map(Self::from_f64)
                }
            }

            impl<$($generics)*> ToPrimitive for $type {
                fn to_i64(&self) -> Option<i64> {
                    Real::value(*self).to_i64()
                }
                fn to_u64(&self) -> Option<u64> {
                    Real::value(*self).to_u64()
                }
                fn to_f64(&self) -> Option<f64> {
                    Some(Real::value(*self))
                }
            }

            impl<$($generics)*> NumCast for $type {
                fn from<Source: ToPrimitive>(number: Source) -> Option<Self> {
                    number.to_f64().map(Self::from_f64)
                }
            }

            impl<$($generics)*> Float for $type {
                impl_float!(@constants
                    nan f64::NAN, infinity f64::INFINITY, neg_infinity f64::NEG_INFINITY,
                    neg_zero -0.0, min_value f64::MIN, max_value f64::MAX,
                    min_positive_value f64::MIN_POSITIVE, epsilon f64::EPSILON
                );
                impl_float!(@queries
                    is_nan bool, is_infinite bool, is_finite bool, is_normal bool,
                    is_sign_positive bool, is_sign_negative bool, classify FpCategory,
                    integer_decode (u64, i16, i8)
                );
                impl_float!(@primitives
                    floor() Floor, ceil() Ceil, round() Round, trunc() Trunc, fract() Fract,
                    abs() Abs, signum() Signum, copysign(sign) Copysign, mul_add(a, b) MulAdd,
                    recip() Recip, powf(exponent) Pow, sqrt() Sqrt, cbrt() Cbrt, hypot(other) Hypot,
                    exp() Exp, exp2() Exp2, exp_m1() ExpM1, ln() Ln, ln_1p() Ln1p, log(base) Log,
                    log2() Log2, log10() Log10, max(other) Max, min(other) Min,
                    clamp(low, high) Clamp, sin() Sin, cos() Cos, tan() Tan, asin() Asin,
                    acos() Acos, atan() Atan, atan2(x) Atan2, sinh() Sinh, cosh() Cosh, tanh() Tanh,
                    asinh() Asinh, acosh() Acosh, atanh() Atanh, to_degrees() ToDegrees,
                    to_radians() ToRadians
                );

                #[inline]
                fn powi(self, exponent: i32) -> Self {
                    match exponent {
                        2 => Self::primitive(Primitive::Square, &[self]),
                        _ => Float::powf(self, Self::from_f64(exponent.into())),
                    }
                }
                fn abs_sub(self, other: Self) -> Self {
                    Float::max(self - other, Self::zero())
                }
                fn sin_cos(self) -> (Self, Self) {
                    (Float::sin(self), Float::cos(self))
                }
            }
        };
    };
    (@operator [$($generics:tt)*] $type:ty,
        $operator:ident $method:ident $assign:ident $assign_method:ident
    ) => {
        impl<$($generics)*> ops::$operator for $type {
            type Output = Self;
            impl_float!(@primitives $method(other) $operator);
        }

        impl<$($generics)*> ops::$operator<f64> for $type {
            type Output = Self;
            #[inline]
            fn $method(self, other: f64) -> Self {
                Self::primitive(Primitive::$operator, &[self, Self::from_f64(other)])
            }
        }

        impl<$($generics)*> ops::$operator<$type> for f64 {
            type Output = $type;
            #[inline]
            fn $method(self, other: $type) -> $type {
                Real::primitive(Primitive::$operator, &[Real::from_f64(self), other])
            }
        }

        impl<$($generics)*> ops::$assign for $type {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = ops::$operator::$method(*self, other);
            }
        }

        impl<$($generics)*> ops::$assign<f64> for $type {
            #[inline]
            fn $assign_method(&mut self, other: f64) {
                *self = ops::$operator::$method(*self, other);
            }
        }
    };
    (@primitives $($method:ident($($argument:ident),*) $primitive:ident),*) => {$(
        #[inline]
        fn $method(self $(, $argument: Self)*) -> Self {
            Self::primitive(Primitive::$primitive, &[self $(, $argument)*])
        }
    )*};
    (@constants $($method:ident $value:expr),*) => {$(
        #[inline]
        fn $method() -> Self {
            Self::from_f64($value)
        }
    )*};
    (@queries $($method:ident $answer:ty),*) => {$(
        #[inline]
        fn $method(self) -> $answer {
            Float::$method(Real::value(self))
        }
    )*};
}

pub(crate) use impl_float;
