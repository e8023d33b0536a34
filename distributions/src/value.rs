//! What is passed to a family: a number, a vector or a matrix.

use probity_autodiff::{Arrays, Real};
use std::fmt;

/// An argument or an outcome. Whole numbers and bools (0 and 1) are numbers too.
#[derive(Clone)]
pub enum Value<T: Arrays> {
    /// One number.
    Scalar(T),
    /// A vector.
    Vector(T::Vector),
    /// A square matrix.
    Matrix(T::Matrix),
}

impl<T: Arrays> Value<T> {
    /// The number.
    ///
    /// # Panics
    /// If this is an array.
    pub fn scalar(&self) -> T {
        let Self::Scalar(scalar) = self else { panic!("expected a scalar") };
        *scalar
    }

    /// The vector.
    ///
    /// # Panics
    /// If this is not a vector.
    pub fn vector(&self) -> T::Vector {
        let Self::Vector(vector) = self else { panic!("expected a vector") };
        vector.clone()
    }

    /// The matrix.
    ///
    /// # Panics
    /// If this is not a matrix.
    pub fn matrix(&self) -> T::Matrix {
        let Self::Matrix(matrix) = self else { panic!("expected a matrix") };
        matrix.clone()
    }

    /// The length of a vector or the number of rows of a matrix; one for a scalar.
    pub fn size(&self) -> T {
        match self {
            Self::Scalar(_) => T::constant(1.0),
            Self::Vector(vector) => T::length(vector),
            Self::Matrix(matrix) => T::rows(matrix),
        }
    }
}

impl<T: Real> Value<T> {
    /// Every number, a matrix row by row.
    pub fn numbers(&self) -> &[T] {
        match self {
            Self::Scalar(scalar) => std::slice::from_ref(scalar),
            Self::Vector(vector) => vector,
            Self::Matrix(matrix) => matrix.entries(),
        }
    }

    pub(crate) fn is_misshapen(&self) -> bool {
        matches!(self, Self::Matrix(matrix) if matrix.rows() != matrix.columns())
    }
}

impl<T: Real> fmt::Debug for Value<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => fmt::Debug::fmt(scalar, formatter),
            Self::Vector(vector) => vector.fmt(formatter),
            Self::Matrix(matrix) => matrix.fmt(formatter),
        }
    }
}
