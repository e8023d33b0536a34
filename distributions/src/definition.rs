//! What a family's file provides, and what follows from that for every family.

use crate::condition::{Condition, Conditions, Subject};
use crate::error::ArgumentError;
use crate::formulas::{Tail, impossible};
use crate::signature::{Signature, Size};
use crate::transform::Bounds;
use crate::value::Value;
use probity_autodiff::{Arrays, Real};
use rand::Rng;

/// The part of a family that `family!` writes.
pub(crate) trait Declaration<T: Arrays> {
    const SIGNATURE: Signature;
    /// `T`, `T::Vector` or `T::Matrix`.
    type Outcome;

    fn from_arguments(arguments: &[Value<T>]) -> Self;
    fn argument(&self, position: usize) -> Value<T>;
    fn outcome(x: &Value<T>) -> Self::Outcome;
}

/// An inclusive end of the support that depends on the arguments, with the words for passing it.
pub(crate) type Limit<T> = Option<(T, &'static str)>;

/// The mathematics of a family. Every formula may assume valid arguments.
pub(crate) trait Formulas<T: Arrays>: Declaration<T> {
    /// The log density, for `x` in the support.
    fn ln_density(&self, x: Self::Outcome) -> T;

    /// The logarithm of one tail, for an `x` that leaves part of the support on either side.
    fn ln_tail(&self, _x: T, _tail: Tail) -> T {
        T::constant(f64::NAN)
    }

    fn lower_limit(&self) -> Limit<T> {
        None
    }

    fn upper_limit(&self) -> Limit<T> {
        None
    }

    /// The conditions on the arguments beyond their domains.
    fn require_of_arguments(&self, _conditions: &mut Conditions<T>) {}

    /// The conditions on the outcome beyond its domain, size and limits.
    fn require_of_outcome(&self, _x: Self::Outcome, _conditions: &mut Conditions<T>) {}
}

/// Random values. Invalid arguments give an unspecified value, and never a panic or a hang.
pub(crate) trait Simulate {
    fn simulate(&self, length: usize, rng: &mut dyn Rng) -> Value<f64>;
}

pub(crate) fn argument_conditions<T: Arrays, F: Formulas<T>>(
    family: &F,
    report: &mut dyn FnMut(Condition<T>),
) {
    let mut conditions = Conditions(report);
    let mut shared_size = None;
    for (position, slot) in F::SIGNATURE.arguments.iter().enumerate() {
        let (subject, value) = (Subject::Argument(position), family.argument(position));
        if slot.rank > 0
            && let Some(size) = shared_size.replace(value.size())
        {
            let agrees = value.size().equals(size);
            conditions.require(subject, agrees, "must have the size of the argument before it");
        }
        conditions.require_domain(subject, slot, &value);
    }
    family.require_of_arguments(&mut conditions);
}

pub(crate) fn outcome_conditions<T: Arrays, F: Formulas<T>>(
    family: &F,
    x: &Value<T>,
    report: &mut dyn FnMut(Condition<T>),
) {
    let mut conditions = Conditions(report);
    let size = match F::SIGNATURE.size() {
        Size::SameAs(position) => Some(family.argument(position).size()),
        Size::GivenBy(position) => Some(family.argument(position).scalar()),
        Size::Scalar | Size::Categories { .. } | Size::Free => None,
    };
    if let Some(size) = size {
        let agrees = x.size().equals(size);
        conditions.require(Subject::Outcome, agrees, "must have the size that the arguments give");
    }
    conditions.require_domain(Subject::Outcome, &F::SIGNATURE.outcome, x);
    if let Some((lower, requirement)) = family.lower_limit() {
        conditions.require(Subject::Outcome, lower.less_or_equal(x.scalar()), requirement);
    }
    if let Some((upper, requirement)) = family.upper_limit() {
        conditions.require(Subject::Outcome, x.scalar().less_or_equal(upper), requirement);
    }
    family.require_of_outcome(F::outcome(x), &mut conditions);
}

pub(crate) fn check<T: Real, F: Formulas<T>>(family: &F) -> Result<(), ArgumentError> {
    let positions = 0..F::SIGNATURE.arguments.len();
    let misshapen = positions.into_iter().find(|&at| family.argument(at).is_misshapen());
    let mut failure = misshapen.map(|position| (position, "must be square"));
    argument_conditions(family, &mut |condition| {
        if let (false, Subject::Argument(position)) = (condition.holds, condition.subject) {
            failure.get_or_insert((position, condition.requirement));
        }
    });
    failure.map_or(Ok(()), |(position, requirement)| {
        Err(ArgumentError::new(&F::SIGNATURE, position, requirement, &family.argument(position)))
    })
}

/// The ends of a scalar family's support.
pub(crate) fn bounds<T: Arrays, F: Formulas<T>>(family: &F) -> Bounds<T> {
    let fixed = F::SIGNATURE.outcome.domain.bounds();
    Bounds {
        lower: family.lower_limit().map(|(lower, _)| lower).or(fixed.lower),
        upper: family.upper_limit().map(|(upper, _)| upper).or(fixed.upper),
    }
}

/// The log density at any `x`.
pub(crate) fn ln_pdf<T: Arrays, F: Formulas<T>>(family: &F, x: &Value<T>) -> T {
    let mut inside: Option<T::Mask> = None;
    outcome_conditions(family, x, &mut |condition| {
        inside = Some(inside.map_or(condition.holds, |so_far| so_far & condition.holds));
    });
    let density = || family.ln_density(F::outcome(x));
    inside.map_or_else(density, |inside| T::branch(inside, density, impossible))
}

/// The logarithm of one tail at any `x`.
pub(crate) fn ln_tail<T: Arrays, F: Formulas<T>>(family: &F, x: T, tail: Tail) -> T {
    let (lower, upper) = bounds(family).ends();
    let (x, before) = if F::SIGNATURE.outcome.is_whole() {
        (x.floor(), x.less(lower) | x.is(f64::NEG_INFINITY))
    } else {
        (x, x.less_or_equal(lower))
    };
    let certain = || T::constant(0.0);
    T::branch(
        upper.less_or_equal(x),
        || tail.pick(certain, impossible),
        || T::branch(before, || tail.pick(impossible, certain), || family.ln_tail(x, tail)),
    )
}
