//! Interval arithmetic, which proves scales positive and probabilities within the unit interval.
//!
//! The ranges are those of exact arithmetic: `exp` is positive although it can underflow. So they
//! may spare a check whose failure would show as a density that is not finite, but they never
//! decide a comparison that a user wrote.

use super::{Graph, IntOp, Node, NodeId, Op, Reduction};
use crate::Primitive;
use serde::{Deserialize, Serialize};

/// Stands for "just above zero".
const TINY: f64 = f64::MIN_POSITIVE;

/// Inclusive bounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

#[allow(missing_docs)]
impl Range {
    pub const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    pub const FINITE: Self = Self::new(f64::MIN, f64::MAX);
    pub const NON_NEGATIVE: Self = Self::new(0.0, f64::INFINITY);
    pub const POSITIVE: Self = Self::new(TINY, f64::INFINITY);
    pub const UNIT: Self = Self::new(0.0, 1.0);
    pub const OPEN_UNIT: Self = Self::new(TINY, 1.0_f64.next_down());

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub fn is_positive(self) -> bool {
        self.low > 0.0
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Bounds that came out as NaN say nothing.
    fn cleaned(self) -> Self {
        self.intersection(Self::ANY)
    }

    fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high).cleaned()
    }

    fn times(self, other: Self) -> Self {
        let corner = |a: f64, b: f64| match a * b {
            _ if a == 0.0 || b == 0.0 => 0.0,
            product => product.abs().max(TINY).copysign(product),
        };
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| corner(a, b)));
        let corners = corners.as_flattened().iter().copied();
        Self::new(
            corners.clone().fold(f64::INFINITY, f64::min),
            corners.fold(f64::NEG_INFINITY, f64::max),
        )
    }

    fn reciprocal(self) -> Self {
        if self.low >= 0.0 {
            Self::new((1.0 / self.high).max(TINY), 1.0 / self.low.abs())
        } else if self.high < 0.0 {
            self.negated().reciprocal().negated()
        } else {
            Self::ANY
        }
    }

    fn magnitude(self) -> Self {
        Self::new(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    fn through(self, increasing: Primitive) -> Self {
        Self::new(increasing.value(&[self.low]), increasing.value(&[self.high])).cleaned()
    }
}

impl Graph {
    pub(super) fn infer_range(&self, node: &Node) -> Range {
        let operand = |k: usize| self.range(node.operands[k]);
        match node.op {
            Op::Real(bits) => Range::new(f64::from_bits(bits), f64::from_bits(bits)).cleaned(),
            Op::Int(value) => Range::new(value as f64, value as f64),
            Op::Index(over) => {
                let bounds = self.bounds(over);
                Range::new(self.range(bounds.from).low, self.range(bounds.to).high - 1.0)
            }
            Op::Var(var) => self.array(self.source(var)).range,
            Op::Load(array) => self.array(array).range,
            Op::Apply(primitive) => self.primitive_range(primitive, &node.operands),
            Op::Integer(IntOp::Add) => operand(0).plus(operand(1)),
            Op::Integer(IntOp::Sub) => operand(0).plus(operand(1).negated()),
            Op::Integer(IntOp::Mul) => operand(0).times(operand(1)),
            Op::Integer(IntOp::Min) => self.primitive_range(Primitive::Min, &node.operands),
            Op::Integer(IntOp::Max) => self.primitive_range(Primitive::Max, &node.operands),
            Op::Integer(op) if operand(0).low >= 0.0 && operand(1).low >= 0.0 => {
                let cap =
                    if op == IntOp::Rem { (operand(1).high - 1.0).max(0.0) } else { f64::NAN };
                Range::new(0.0, operand(0).high.min(cap))
            }
            Op::Select => operand(1).union(operand(2)),
            Op::ToReal => operand(0),
            Op::ToInt if self.is_whole(node.operands[0]) => operand(0),
            // NaN becomes zero.
            Op::ToInt => operand(0).through(Primitive::Trunc).union(Range::new(0.0, 0.0)),
            Op::Reduce(Reduction::Sum, _) => operand(0).times(Range::NON_NEGATIVE),
            _ => Range::ANY,
        }
    }

    fn primitive_range(&self, primitive: Primitive, operands: &[NodeId]) -> Range {
        use Primitive::*;
        let a = self.range(operands[0]);
        let b = operands.get(1).map_or(Range::ANY, |&b| self.range(b));
        let (low, high) = primitive.range();
        let derived = match primitive {
            Add => a.plus(b),
            Sub => a.plus(b.negated()),
            Mul if operands[0] == operands[1] => a.magnitude().times(a.magnitude()),
            Mul => a.times(b),
            Div => a.times(b.reciprocal()),
            Recip => a.reciprocal(),
            Neg => a.negated(),
            Detach => a,
            Abs => a.magnitude(),
            Square => a.magnitude().times(a.magnitude()),
            Hypot => Range::new(a.magnitude().low.max(b.magnitude().low), f64::INFINITY),
            Min => Range::new(a.low.min(b.low), a.high.min(b.high)),
            Max => Range::new(a.low.max(b.low), a.high.max(b.high)),
            Pow if a.is_positive() => Range::POSITIVE,
            Pow if a.low >= 0.0 => Range::NON_NEGATIVE,
            Exp | Exp2 | Softplus => positive(a.through(primitive)),
            Logistic | NormalCdf => {
                let Range { low, high } = positive(a.through(primitive));
                Range::new(low.min(Range::OPEN_UNIT.high), high.min(Range::OPEN_UNIT.high))
            }
            // `TINY` is no true bound, so its logarithm is none either.
            Ln if a.low <= TINY => Range::new(f64::NEG_INFINITY, a.through(Ln).high),
            Sqrt | Ln | Ln1p | ExpM1 | Floor | Ceil | Tanh => a.through(primitive),
            _ => Range::ANY,
        };
        derived.intersection(Range::new(low, high))
    }

    /// Whether a real node always holds a whole number.
    pub fn is_whole(&self, id: NodeId) -> bool {
        use Primitive::*;
        let operands = self.operands(id);
        match self.op(id) {
            Op::Real(bits) => {
                f64::from_bits(bits).fract() == 0.0 && self.range(id).magnitude().high < 9e15
            }
            Op::ToReal => true,
            Op::Load(array) => self.array(array).whole,
            Op::Var(var) => self.array(self.source(var)).whole,
            // Looking deeper could take time exponential in the height.
            _ if self.height(id) > 12 && self.is_parametric(id) || self.height(id) > 24 => false,
            Op::Apply(Add | Sub | Mul | Neg | Min | Max | Square) => {
                operands.iter().all(|&operand| self.is_whole(operand))
            }
            Op::Select => operands[1..].iter().all(|&operand| self.is_whole(operand)),
            _ => false,
        }
    }
}

fn positive(range: Range) -> Range {
    Range::new(range.low.max(TINY), range.high.max(TINY))
}
