//! The conditions on arguments and outcomes, as masks with words for an error message.

use crate::formulas::total;
use crate::signature::Slot;
use crate::transform::Bounds;
use crate::value::Value;
use probity_autodiff::{Arrays, Scalar};

/// How far rounding may take a sum, a norm or a symmetry from the exact one.
const TOLERANCE: f64 = 1e-8;

/// A set of values. Those of numbers apply to each element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// Any finite number.
    Real,
    /// Any number, the infinities included.
    Extended,
    /// Any finite number, read as an angle in radians.
    Angle,
    /// Above zero.
    Positive,
    /// Zero or above.
    NonNegative,
    /// From zero to one, both included.
    UnitInterval,
    /// Vectors of non-negative numbers that sum to one.
    Simplex,
    /// Strictly increasing vectors.
    Ordered,
    /// Vectors that sum to zero.
    ZeroSum,
    /// Lower triangular matrices with a positive diagonal.
    CholeskyFactor,
    /// Cholesky factors whose rows have length one.
    CorrelationCholesky,
    /// Symmetric positive definite matrices.
    PositiveDefinite,
}

/// What a condition is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The argument at this position.
    Argument(usize),
    /// The outcome.
    Outcome,
}

/// Something that must hold for a density's formula to apply.
#[derive(Clone, Copy)]
pub struct Condition<T: Scalar> {
    /// Whether it holds.
    pub holds: T::Mask,
    /// What to blame if it does not.
    pub subject: Subject,
    /// Words that follow the subject's name, such as "must be positive".
    pub requirement: &'static str,
    /// A subject known to lie in this domain meets the condition. It is `Real` for those that only
    /// rule out NaN and infinities, and `None` for those that involve more than a domain.
    pub domain: Option<Domain>,
}

/// Receives the conditions of a family, one by one.
pub(crate) struct Conditions<'a, T: Scalar>(pub &'a mut dyn FnMut(Condition<T>));

impl<T: Arrays> Conditions<'_, T> {
    pub fn require(&mut self, subject: Subject, holds: T::Mask, requirement: &'static str) {
        self.0(Condition { holds, subject, requirement, domain: None });
    }

    pub fn require_domain(&mut self, subject: Subject, slot: &Slot, value: &Value<T>) {
        let mut report = |domain, holds, requirement| {
            self.0(Condition { holds, subject, requirement, domain: Some(domain) });
        };
        if slot.domain == Domain::Extended {
            report(Domain::Real, each(value, |x| x.equals(x)), "must not be NaN");
        } else if !slot.is_whole() {
            report(Domain::Real, each(value, |x| x.abs().below(f64::INFINITY)), "must be finite");
        }
        slot.domain.test(value, &mut |holds, requirement| report(slot.domain, holds, requirement));
    }
}

impl Domain {
    /// The bounds that the domain puts on a scalar.
    pub(crate) fn bounds<T: Scalar>(self) -> Bounds<T> {
        let signed = !matches!(self, Self::Positive | Self::NonNegative | Self::UnitInterval);
        Bounds {
            lower: (!signed).then(|| T::constant(0.0)),
            upper: (self == Self::UnitInterval).then(|| T::constant(1.0)),
        }
    }

    fn test<T: Arrays>(self, value: &Value<T>, require: &mut dyn FnMut(T::Mask, &'static str)) {
        let size = value.size();
        let near_one = |x: T| (x - 1.0).abs().at_most(TOLERANCE);
        match self {
            Self::Real | Self::Extended | Self::Angle => {}
            Self::Positive => require(each(value, |x| x.above(0.0)), "must be positive"),
            Self::NonNegative => require(each(value, |x| x.at_least(0.0)), "must not be negative"),
            Self::UnitInterval => require(
                each(value, |x| x.at_least(0.0) & x.at_most(1.0)),
                "must lie between 0 and 1",
            ),
            Self::Simplex => {
                Self::NonNegative.test(value, require);
                require(near_one(total(&value.vector(), |x| x)), "must sum to 1");
            }
            Self::Ordered => {
                let vector = value.vector();
                let rises = |i| T::element(&vector, i).less(T::element(&vector, i + 1.0));
                require(all(size - 1.0, rises), "must be strictly increasing");
            }
            Self::ZeroSum => {
                let vector = value.vector();
                let slack = total(&vector, T::abs) * TOLERANCE;
                require(total(&vector, |x: T| x).abs().less_or_equal(slack), "must sum to 0");
            }
            Self::CholeskyFactor => {
                let matrix = value.matrix();
                let clear = |i| all(i, |j| T::entry(&matrix, j, i).is(0.0));
                require(all(size, clear), "must be lower triangular");
                require(has_positive_diagonal::<T>(&matrix), "must have a positive diagonal");
            }
            Self::CorrelationCholesky => {
                Self::CholeskyFactor.test(value, require);
                let matrix = value.matrix();
                let norm = |i| T::sum(T::constant(0.0), size, |j| T::entry(&matrix, i, j).square());
                require(all(size, |i| near_one(norm(i))), "must have rows of length 1");
            }
            Self::PositiveDefinite => {
                let matrix = value.matrix();
                let at = |i, j| T::entry(&matrix, i, j);
                let mirrored = |i, j| {
                    let slack = (at(i, i).abs() + at(j, j).abs()) * TOLERANCE;
                    (at(i, j) - at(j, i)).abs().less_or_equal(slack)
                };
                require(all(size, |i| all(i, |j| mirrored(i, j))), "must be symmetric");
                let factorises = has_positive_diagonal::<T>(&T::cholesky(&matrix));
                require(factorises, "must be positive definite");
            }
        }
    }
}

fn has_positive_diagonal<T: Arrays>(matrix: &T::Matrix) -> T::Mask {
    all(T::rows(matrix), |i| T::entry(matrix, i, i).above(0.0))
}

/// Whether `test(i)` holds for every `i` in `0..count`.
fn all<T: Arrays>(count: T, test: impl Fn(T) -> T::Mask) -> T::Mask {
    let (zero, one) = (T::constant(0.0), T::constant(1.0));
    T::sum(zero, count, |i| T::select(test(i), zero, one)).is(0.0)
}

/// Whether `test` holds for every number in `value`.
fn each<T: Arrays>(value: &Value<T>, test: impl Fn(T) -> T::Mask) -> T::Mask {
    let size = value.size();
    match value {
        Value::Scalar(scalar) => test(*scalar),
        Value::Vector(vector) => all(size, |i| test(T::element(vector, i))),
        Value::Matrix(matrix) => all(size, |i| all(size, |j| test(T::entry(matrix, i, j)))),
    }
}
