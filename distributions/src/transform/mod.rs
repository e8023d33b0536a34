//! Smooth maps from free coordinates onto constrained sets, with their log Jacobians.

mod bounds;
mod matrices;
mod vectors;

pub use bounds::Bounds;

use crate::value::Value;
use probity_autodiff::Arrays;
use std::f64::consts::LN_2;

/// An angle is a point in the plane whose radius is chi distributed with this many degrees of
/// freedom. That keeps it off the origin, where the angle would turn infinitely fast.
const RING: f64 = 16.0;

/// The set that a parameter lies in.
///
/// A log Jacobian is taken with respect to the measure that the set's densities use: the first
/// `size - 1` elements of a simplex, the surface of the zero-sum plane, the entries below the
/// diagonal of a correlation factor, and the lower triangle of a covariance matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint<T> {
    /// A scalar within bounds. For an array, use [`Bounds::constrain`] on each element.
    Bounded(Bounds<T>),
    /// A scalar angle from -π to π, with no wall between the two.
    Circular,
    /// An increasing vector within finite bounds.
    Ordered(Bounds<T>),
    /// A vector of positive numbers that sum to one.
    Simplex,
    /// A vector that sums to zero.
    ZeroSum,
    /// The lower Cholesky factor of a correlation matrix.
    CorrelationCholesky,
    /// A symmetric positive definite matrix.
    Covariance,
}

impl<T: Arrays> Constraint<T> {
    /// The number of free coordinates of a value with this length, or this many rows. A scalar
    /// ignores `size`; a simplex and a zero-sum vector need at least one element.
    pub fn free_count(self, size: T) -> T {
        match self {
            Self::Bounded(_) => T::constant(1.0),
            Self::Circular => T::constant(2.0),
            Self::Ordered(_) => size,
            Self::Simplex | Self::ZeroSum => size - 1.0,
            Self::CorrelationCholesky => matrices::triangle(size - 1.0),
            Self::Covariance => matrices::triangle(size),
        }
    }

    /// The value at [`free_count`](Self::free_count) coordinates, and the log Jacobian.
    pub fn constrain(self, size: T, free: &T::Vector) -> (Value<T>, T) {
        let at = |position| T::element(free, T::constant(position));
        let scalar = |(x, ln_jacobian)| (Value::Scalar(x), ln_jacobian);
        let vector = |(x, ln_jacobian)| (Value::Vector(x), ln_jacobian);
        let matrix = |(x, ln_jacobian)| (Value::Matrix(x), ln_jacobian);
        match self {
            Self::Bounded(bounds) => scalar(bounds.constrain(at(0.0))),
            Self::Circular => scalar(angle(at(0.0), at(1.0))),
            Self::Ordered(bounds) => vector(vectors::ordered(bounds, size, free)),
            Self::Simplex => vector(vectors::simplex(size, free)),
            Self::ZeroSum => vector((vectors::zero_sum(size, free), T::constant(0.0))),
            Self::CorrelationCholesky => matrix(matrices::correlation_cholesky(size, free)),
            Self::Covariance => matrix(matrices::covariance(size, free)),
        }
    }
}

impl Constraint<f64> {
    /// The free coordinates of a value in the set. On its edge some are not finite.
    ///
    /// # Panics
    /// If the value has the wrong rank.
    pub fn unconstrain(self, x: &Value<f64>) -> Vec<f64> {
        match self {
            Self::Bounded(bounds) => vec![bounds.unconstrain(x.scalar())],
            Self::Circular => vec![x.scalar().cos(), x.scalar().sin()],
            Self::Ordered(bounds) => vectors::free_ordered(bounds, &x.vector()),
            Self::Simplex => vectors::free_simplex(&x.vector()),
            Self::ZeroSum => vectors::free_zero_sum(&x.vector()),
            Self::CorrelationCholesky => matrices::free_correlation_cholesky(&x.matrix()),
            Self::Covariance => matrices::free_covariance(&x.matrix()),
        }
    }
}

/// The radius has a normalised density of its own, so the angle's is left as it was.
fn angle<T: Arrays>(x: T, y: T) -> (T, T) {
    let half = RING / 2.0;
    let squared_radius = x.square() + y.square();
    let normaliser = half * half.ln() + LN_2 - probity_autodiff::ln_gamma(half);
    (y.atan2(x), squared_radius.ln() * (half - 1.0) - squared_radius * half + normaliser)
}
