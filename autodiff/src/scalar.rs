//! The branch-free arithmetic that every formula is written in.
//!
//! A formula generic over [`Scalar`] runs on `f64`, differentiates itself on dual numbers and the
//! tape, and writes itself into a graph when it is called on graph nodes.

use crate::Primitive;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A comparison of two numbers. Each is false when either side is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Comparison {
    /// `a < b`
    Less,
    /// `a <= b`
    LessOrEqual,
    /// `a == b`
    Equal,
}

impl Comparison {
    /// Whether the comparison holds between `a` and `b`.
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Less => a < b,
            Self::LessOrEqual => a <= b,
            Self::Equal => a == b,
        }
    }
}

/// Methods that apply a primitive.
macro_rules! primitive_methods {
    ($($method:ident($($argument:ident),*) $primitive:ident;)*) => {$(
        #[doc = concat!("Applies [`Primitive::", stringify!($primitive), "`].")]
        #[inline(always)]
        fn $method(self $(, $argument: Self)*) -> Self {
            Self::apply(Primitive::$primitive, &[self $(, $argument)*])
        }
    )*};
}

/// A number whose value a formula may not look at: it can only compute, compare and select.
pub trait Scalar:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// A number with no derivative.
    fn constant(value: f64) -> Self;

    /// A primitive applied to as many arguments as its arity.
    fn apply(primitive: Primitive, arguments: &[Self]) -> Self;

    /// Compares the values.
    fn compare(comparison: Comparison, a: Self, b: Self) -> Self::Mask;

    /// `then()` where `mask` holds and `otherwise()` elsewhere. Either or both may be evaluated;
    /// the side that is not taken never reaches the value or a derivative, even as NaN.
    fn branch(
        mask: Self::Mask,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self;

    /// Chooses between two spellings of one quantity: `careful` keeps its digits where `extreme`
    /// holds, and `plain` is the one that an optimiser can take apart. A graph keeps `careful`
    /// only when data alone decides `extreme`.
    fn refine(
        extreme: Self::Mask,
        careful: impl FnOnce() -> Self,
        plain: impl FnOnce() -> Self,
    ) -> Self {
        Self::branch(extreme, careful, plain)
    }

    /// A [`branch`](Self::branch) between two numbers that are already computed.
    #[inline(always)]
    fn select(mask: Self::Mask, then: Self, otherwise: Self) -> Self {
        Self::branch(mask, || then, || otherwise)
    }

    /// `self < other`
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        Self::compare(Comparison::Less, self, other)
    }

    /// `self <= other`
    #[inline(always)]
    fn less_or_equal(self, other: Self) -> Self::Mask {
        Self::compare(Comparison::LessOrEqual, self, other)
    }

    /// `self == other`
    #[inline(always)]
    fn equals(self, other: Self) -> Self::Mask {
        Self::compare(Comparison::Equal, self, other)
    }

    /// `self == number`
    #[inline(always)]
    fn is(self, number: f64) -> Self::Mask {
        self.equals(Self::constant(number))
    }

    /// `self < number`
    #[inline(always)]
    fn below(self, number: f64) -> Self::Mask {
        self.less(Self::constant(number))
    }

    /// `self > number`
    #[inline(always)]
    fn above(self, number: f64) -> Self::Mask {
        Self::constant(number).less(self)
    }

    /// `self <= number`
    #[inline(always)]
    fn at_most(self, number: f64) -> Self::Mask {
        self.less_or_equal(Self::constant(number))
    }

    /// `self >= number`
    #[inline(always)]
    fn at_least(self, number: f64) -> Self::Mask {
        Self::constant(number).less_or_equal(self)
    }

    primitive_methods! {
        detach() Detach;
        square() Square;
        recip() Recip;
        sqrt() Sqrt;
        hypot(other) Hypot;
        powf(exponent) Pow;
        abs() Abs;
        min(other) Min;
        max(other) Max;
        floor() Floor;
        ceil() Ceil;
        exp() Exp;
        exp_m1() ExpM1;
        ln() Ln;
        ln_1p() Ln1p;
        sin() Sin;
        cos() Cos;
        atan2(x) Atan2;
        tanh() Tanh;
        x_ln_y(y) XLnY;
        x_ln_1p_y(y) XLn1pY;
        softplus() Softplus;
        logistic() Logistic;
        logit() Logit;
        ln_1m_exp() Ln1mExp;
        ln_add_exp(other) LnAddExp;
        ln_gamma() LnGamma;
        digamma() Digamma;
        ln_beta(other) LnBeta;
        ln_scaled_rising(steps) LnScaledRising;
        ln_normal_cdf() LnNormalCdf;
    }
}

/// Vectors and matrices whose lengths a formula may not look at.
///
/// Lengths and positions are whole numbers of type `Self`. A position out of range gives an
/// unspecified number and never a panic, so it may stand on the untaken side of a branch.
pub trait Arrays: Scalar {
    /// A vector, cheap to clone.
    type Vector: Clone;
    /// A matrix, cheap to clone.
    type Matrix: Clone;

    /// The vector of `element(i)` for `i` in `0..length`.
    fn vector(length: Self, element: impl Fn(Self) -> Self) -> Self::Vector;
    /// The matrix of `entry(row, column)`.
    fn matrix(rows: Self, columns: Self, entry: impl Fn(Self, Self) -> Self) -> Self::Matrix;
    /// The number of elements.
    fn length(vector: &Self::Vector) -> Self;
    /// The number of rows.
    fn rows(matrix: &Self::Matrix) -> Self;
    /// One element.
    fn element(vector: &Self::Vector, position: Self) -> Self;
    /// One entry.
    fn entry(matrix: &Self::Matrix, row: Self, column: Self) -> Self;
    /// The sum of `term(i)` for `i` in `from..to`; zero if there is none.
    fn sum(from: Self, to: Self, term: impl Fn(Self) -> Self) -> Self;
    /// The greatest `term(i)` for `i` in `from..to`, **with no derivative**; minus infinity if
    /// there is none. It serves as the shift that keeps exponentials in range.
    fn ceiling(from: Self, to: Self, term: impl Fn(Self) -> Self) -> Self;
    /// Element `i` is the sum of the elements `0..=i`.
    fn cumulative_sum(vector: &Self::Vector) -> Self::Vector;
    /// The lower Cholesky factor, read from the lower triangle. Its diagonal holds NaN unless the
    /// matrix is positive definite.
    fn cholesky(matrix: &Self::Matrix) -> Self::Matrix;
    /// The `x` with `lower x = vector`.
    fn solve_lower(lower: &Self::Matrix, vector: &Self::Vector) -> Self::Vector;
    /// The `x` with `lower x = matrix`.
    fn solve_lower_matrix(lower: &Self::Matrix, matrix: &Self::Matrix) -> Self::Matrix;
}
