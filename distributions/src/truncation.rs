//! The probability of an interval, for truncation and censoring, and draws from inside one.
//!
//! Everything here needs a family that has tails.

use crate::families::Family;
use crate::formulas::{Tail, impossible};
use crate::random;
use crate::transform::Bounds;
use crate::value::Value;
use probity_autodiff::{Arrays, Scalar, ln_add_exp};
use rand::Rng;

/// An interval with less than this share of its tail is integrated, not found by subtraction.
const NARROW: f64 = 1e-6;

/// How many plain draws may miss the bounds before the distribution function is inverted.
const ATTEMPTS: usize = 16;

/// What a recorded value stands for.
#[derive(Clone, Copy, Debug)]
pub enum Censoring<T> {
    /// Itself and everything above it.
    Right,
    /// Itself and everything below it.
    Left,
    /// Everything from itself to this upper end, both included.
    Interval(T),
}

impl<T: Scalar> Censoring<T> {
    /// The values that `x` stands for.
    pub fn bounds(self, x: T) -> Bounds<T> {
        match self {
            Self::Right => Bounds { lower: Some(x), upper: None },
            Self::Left => Bounds { lower: None, upper: Some(x) },
            Self::Interval(upper) => Bounds { lower: Some(x), upper: Some(upper) },
        }
    }
}

impl Family {
    /// The log probability of lying within the inclusive `bounds`, which may be infinite.
    ///
    /// Subtracted from the log density it normalises a truncation. With [`Censoring::bounds`] it
    /// is the log likelihood of a censored value.
    pub fn ln_probability<T: Arrays>(self, arguments: &[Value<T>], bounds: Bounds<T>) -> T {
        let tail = |x, tail| self.ln_tail(arguments, x, tail);
        let (before, upper) = match (bounds.lower.map(|x| self.last_before(x)), bounds.upper) {
            (None, None) => return T::constant(0.0),
            (None, Some(upper)) => return tail(upper, Tail::Lower),
            (Some(before), None) => return tail(before, Tail::Upper),
            (Some(before), Some(upper)) => (before, upper),
        };
        // The smaller tails are subtracted, since the larger ones may both round to one.
        let left_out = tail(before, Tail::Lower);
        let from_left = left_out.below(-1.0);
        let outer = T::branch(from_left, || tail(upper, Tail::Lower), || tail(before, Tail::Upper));
        let inner = T::branch(from_left, || left_out, || tail(upper, Tail::Upper));
        let gap = inner - outer;
        let difference = || T::branch(inner.less(outer), || outer + gap.ln_1m_exp(), impossible);
        if self.outcome().is_whole() {
            return difference();
        }
        let narrow = before.less(upper) & gap.above(-NARROW);
        T::refine(narrow, || self.ln_integral(arguments, before, upper, difference), difference)
    }

    /// The greatest point whose lower tail leaves out `lower` and everything above it.
    fn last_before<T: Scalar>(self, lower: T) -> T {
        if self.outcome().is_whole() { lower.ceil() - 1.0 } else { lower }
    }

    /// Simpson's rule where the density is nearly level, and `otherwise` elsewhere.
    fn ln_integral<T: Arrays>(
        self,
        arguments: &[Value<T>],
        lower: T,
        upper: T,
        otherwise: impl FnOnce() -> T,
    ) -> T {
        let at = |x| self.ln_pdf(arguments, &Value::Scalar(x));
        let middle = at((lower + upper) * 0.5);
        let (left, right) = (at(lower) - middle, at(upper) - middle);
        let simpson =
            || middle + ((left.exp() + right.exp() + 4.0) / 6.0).ln() + (upper - lower).ln();
        T::branch((left.abs() + right.abs()).below(1e-3), simpson, otherwise)
    }

    /// A random value from within the inclusive `bounds`, however far out they are; NaN if they
    /// have no probability.
    pub fn draw_within(
        self,
        arguments: &[Value<f64>],
        bounds: Bounds<f64>,
        rng: &mut dyn Rng,
    ) -> f64 {
        let (lower, upper) = bounds.ends();
        let mut plain = (0..ATTEMPTS).map(|_| self.draw(arguments, 1, rng).scalar());
        if let Some(x) = plain.find(|x| (lower..=upper).contains(x)) {
            return x;
        }
        let ln_inside = self.ln_probability(arguments, bounds);
        if !ln_inside.is_finite() {
            return f64::NAN;
        }
        let ln_share = ln_inside + random::uniform(rng).ln();
        let left_out = self.ln_cdf(arguments, self.last_before(lower));
        if left_out < -1.0 {
            let target = ln_add_exp(left_out, ln_share);
            self.first_where(lower, upper, |x| self.ln_cdf(arguments, x) >= target)
        } else {
            let target = ln_add_exp(self.ln_survival(arguments, upper), ln_share);
            self.first_where(lower, upper, |x| self.ln_survival(arguments, x) <= target)
        }
    }

    /// The least outcome from `lower` to `upper` that has `reached` a target. Bisecting the floats
    /// in their order takes 64 steps at most, at any scale.
    fn first_where(self, lower: f64, upper: f64, reached: impl Fn(f64) -> bool) -> f64 {
        let whole = self.outcome().is_whole();
        let (lower, upper) = if whole { (lower.ceil(), upper.floor()) } else { (lower, upper) };
        let rank = |x: f64| x.abs().to_bits() as i64 * if x < 0.0 { -1 } else { 1 };
        let number = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
        let (mut low, mut high) = (rank(lower.max(f64::MIN)), rank(upper.min(f64::MAX)));
        while low < high {
            let middle = low.midpoint(high).min(high - 1);
            if reached(number(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        number(high)
    }
}
