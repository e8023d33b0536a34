//! A scalar between optional bounds.

use probity_autodiff::Scalar;

/// Inclusive bounds on a scalar. An infinite bound is as good as none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<T> {
    /// The least value, if there is one.
    pub lower: Option<T>,
    /// The greatest value, if there is one.
    pub upper: Option<T>,
}

impl<T: Scalar> Bounds<T> {
    /// The whole line.
    pub const NONE: Self = Self { lower: None, upper: None };

    /// The values that are within both.
    pub fn intersect(self, other: Self) -> Self {
        Self {
            lower: self.lower.into_iter().chain(other.lower).reduce(T::max),
            upper: self.upper.into_iter().chain(other.upper).reduce(T::min),
        }
    }

    /// Both bounds, infinite where absent.
    pub(crate) fn ends(self) -> (T, T) {
        let end = |bound: Option<T>, absent| bound.unwrap_or_else(|| T::constant(absent));
        (end(self.lower, f64::NEG_INFINITY), end(self.upper, f64::INFINITY))
    }

    /// The value at a free coordinate, and the log Jacobian. A bound may depend on parameters; one
    /// that is infinite must not.
    pub fn constrain(self, free: T) -> (T, T) {
        let value = self.without_infinities(&|bounds| match (bounds.lower, bounds.upper) {
            (None, None) => free,
            (Some(lower), None) => lower + free.exp(),
            (None, Some(upper)) => upper - free.exp(),
            (Some(lower), Some(upper)) => T::refine(
                free.above(0.0),
                || upper - (upper - lower) * (-free).logistic(),
                || lower + (upper - lower) * free.logistic(),
            ),
        });
        let ln_jacobian = self.without_infinities(&|bounds| match (bounds.lower, bounds.upper) {
            (None, None) => T::constant(0.0),
            (Some(lower), Some(upper)) => {
                (upper - lower).ln() - free.softplus() - (-free).softplus()
            }
            _ => free,
        });
        (value, ln_jacobian)
    }

    /// `formula` of the bounds that are finite.
    fn without_infinities(self, formula: &dyn Fn(Self) -> T) -> T {
        let with_lower = |lower| {
            let with = |upper| formula(Self { lower, upper });
            let Some(upper) = self.upper else { return with(None) };
            T::refine(upper.is(f64::INFINITY), || with(None), || with(self.upper))
        };
        let Some(lower) = self.lower else { return with_lower(None) };
        T::refine(lower.is(f64::NEG_INFINITY), || with_lower(None), || with_lower(self.lower))
    }
}

impl Bounds<f64> {
    /// The free coordinate of a value; not finite unless it is strictly inside.
    pub fn unconstrain(self, x: f64) -> f64 {
        match (self.lower.filter(|x| x.is_finite()), self.upper.filter(|x| x.is_finite())) {
            (None, None) => x,
            (Some(lower), None) => (x - lower).ln(),
            (None, Some(upper)) => (upper - x).ln(),
            (Some(lower), Some(upper)) => (x - lower).ln() - (upper - x).ln(),
        }
    }
}
