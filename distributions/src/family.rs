//! A family chosen by name: its facts, conditions, density, tails, support and draws.

use crate::condition::{Condition, Domain};
use crate::definition::{self, Formulas, Simulate};
use crate::error::ArgumentError;
use crate::families::{Family, with_family};
use crate::formulas::Tail;
use crate::signature::{LocationScale, Size, Slot};
use crate::transform::{Bounds, Constraint};
use crate::value::Value;
use probity_autodiff::{Arrays, Real};
use rand::Rng;

impl Family {
    /// The name of the family and of its Rust type.
    pub fn name(self) -> &'static str {
        self.signature().name
    }

    /// The family with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|family| family.name() == name)
    }

    /// The arguments, in order.
    pub fn arguments(self) -> &'static [Slot] {
        self.signature().arguments
    }

    /// The type and domain of an outcome.
    pub fn outcome(self) -> Slot {
        self.signature().outcome
    }

    /// How the outcome's size follows from the arguments.
    pub fn size(self) -> Size {
        self.signature().size()
    }

    /// Whether it has a distribution function, which truncation and censoring need.
    pub fn has_tails(self) -> bool {
        self.signature().has_tails
    }

    /// Whether its density integrates to one, so that it can be drawn from.
    pub fn is_proper(self) -> bool {
        self.signature().is_proper
    }

    /// Which arguments only shift and stretch the outcome, if any do.
    pub fn location_scale(self) -> Option<LocationScale> {
        self.signature().location_scale
    }

    /// The conditions that valid arguments meet. Report the first that fails.
    pub fn argument_conditions<T: Arrays>(self, arguments: &[Value<T>]) -> Vec<Condition<T>> {
        let mut conditions = Vec::new();
        let report = &mut |condition| conditions.push(condition);
        with_family!(self, arguments, |family| definition::argument_conditions(family, report));
        conditions
    }

    /// The conditions that a value in the support meets. Whole numbers are taken to be whole.
    pub fn outcome_conditions<T: Arrays>(
        self,
        arguments: &[Value<T>],
        x: &Value<T>,
    ) -> Vec<Condition<T>> {
        let mut conditions = Vec::new();
        let report = &mut |condition| conditions.push(condition);
        with_family!(self, arguments, |family| definition::outcome_conditions(family, x, report));
        conditions
    }

    /// Tests the conditions on the arguments.
    ///
    /// # Errors
    /// The first that fails.
    pub fn check<T: Real>(self, arguments: &[Value<T>]) -> Result<(), ArgumentError> {
        with_family!(self, arguments, |family| definition::check(family))
    }

    /// The log density with its constants, where all conditions on arguments and outcome hold.
    pub fn ln_density<T: Arrays>(self, arguments: &[Value<T>], x: &Value<T>) -> T {
        fn density<T: Arrays, F: Formulas<T>>(family: &F, x: &Value<T>) -> T {
            family.ln_density(F::outcome(x))
        }
        with_family!(self, arguments, |family| density(family, x))
    }

    /// The log density for valid arguments and any `x`: minus infinity outside the support.
    pub fn ln_pdf<T: Arrays>(self, arguments: &[Value<T>], x: &Value<T>) -> T {
        with_family!(self, arguments, |family| definition::ln_pdf(family, x))
    }

    /// `ln P(X <= x)` for valid arguments and any `x`, if the family [has tails](Self::has_tails).
    pub fn ln_cdf<T: Arrays>(self, arguments: &[Value<T>], x: T) -> T {
        self.ln_tail(arguments, x, Tail::Lower)
    }

    /// `ln P(X > x)` for valid arguments and any `x`, if the family [has tails](Self::has_tails).
    pub fn ln_survival<T: Arrays>(self, arguments: &[Value<T>], x: T) -> T {
        self.ln_tail(arguments, x, Tail::Upper)
    }

    pub(crate) fn ln_tail<T: Arrays>(self, arguments: &[Value<T>], x: T, tail: Tail) -> T {
        with_family!(self, arguments, |family| definition::ln_tail(family, x, tail))
    }

    /// The inclusive ends of the support, for a family of scalars.
    pub fn bounds<T: Arrays>(self, arguments: &[Value<T>]) -> Bounds<T> {
        with_family!(self, arguments, |family| definition::bounds(family))
    }

    /// The constraint on a parameter that has this family as its prior.
    pub fn support<T: Arrays>(self, arguments: &[Value<T>]) -> Constraint<T> {
        match self.outcome().domain {
            Domain::Angle => Constraint::Circular,
            Domain::Simplex => Constraint::Simplex,
            Domain::ZeroSum => Constraint::ZeroSum,
            Domain::CorrelationCholesky => Constraint::CorrelationCholesky,
            Domain::PositiveDefinite => Constraint::Covariance,
            _ => Constraint::Bounded(self.bounds(arguments)),
        }
    }

    /// A random value. Only a family of [free size](Size::Free) reads `length`.
    ///
    /// The value is unspecified unless the arguments pass [`check`](Self::check), and NaN unless
    /// the family [is proper](Self::is_proper).
    pub fn draw(self, arguments: &[Value<f64>], length: usize, rng: &mut dyn Rng) -> Value<f64> {
        with_family!(self, arguments, |family| family.simulate(length, rng))
    }
}
