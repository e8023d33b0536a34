//! Constructors of nodes. They fold constants and drop identities, and rearrange nothing else.

use super::{Affine, ArrayId, Graph, IntOp, LoopId, NodeId, Op, Reduction, Type, VarId};
use crate::{Comparison, Primitive};

#[allow(missing_docs)]
impl Graph {
    pub fn real(&mut self, value: f64) -> NodeId {
        self.intern(Op::Real(value.to_bits()), Vec::new())
    }

    pub fn int(&mut self, value: i64) -> NodeId {
        self.intern(Op::Int(value), Vec::new())
    }

    pub fn bool(&mut self, value: bool) -> NodeId {
        self.intern(Op::Bool(value), Vec::new())
    }

    pub fn index(&mut self, over: LoopId) -> NodeId {
        self.intern(Op::Index(over), Vec::new())
    }

    pub fn var(&mut self, var: VarId) -> NodeId {
        self.intern(Op::Var(var), Vec::new())
    }

    pub fn load(&mut self, array: ArrayId, index: Vec<NodeId>) -> NodeId {
        self.intern(Op::Load(array), index)
    }

    /// The value of a constant of any type.
    pub fn constant(&self, id: NodeId) -> Option<f64> {
        match self.op(id) {
            Op::Real(bits) => Some(f64::from_bits(bits)),
            Op::Int(value) => Some(value as f64),
            Op::Bool(value) => Some(f64::from(value)),
            _ => None,
        }
    }

    /// Whether a node is this constant.
    pub fn is(&self, id: NodeId, value: f64) -> bool {
        self.constant(id) == Some(value)
    }

    /// The operands of a node that applies `primitive`.
    pub fn applied(&self, primitive: Primitive, id: NodeId) -> Option<&[NodeId]> {
        (self.op(id) == Op::Apply(primitive)).then(|| self.operands(id))
    }

    /// Any operation, through its constructor.
    pub fn node(&mut self, op: Op, operands: Vec<NodeId>) -> NodeId {
        match (op, operands.as_slice()) {
            (Op::Apply(primitive), _) => self.apply(primitive, &operands),
            (Op::Integer(op), &[a, b]) => self.integer(op, a, b),
            (Op::Compare(comparison), &[a, b]) => self.compare(comparison, a, b),
            (Op::Not, &[a]) => self.not(a),
            (Op::And, &[a, b]) => self.and(a, b),
            (Op::Or, &[a, b]) => self.or(a, b),
            (Op::Select, &[mask, a, b]) => self.select(mask, a, b),
            (Op::ToReal, &[a]) => self.as_real(a),
            (Op::ToInt, &[a]) => self.as_int(a),
            (Op::Reduce(reduction, over), &[body]) => self.reduce(reduction, over, body),
            _ => self.intern(op, operands),
        }
    }

    pub fn apply(&mut self, primitive: Primitive, operands: &[NodeId]) -> NodeId {
        use Primitive::*;
        let constants: Option<Vec<f64>> = operands.iter().map(|&id| self.constant(id)).collect();
        if let Some(constants) = constants {
            return self.real(primitive.value(&constants));
        }
        match (primitive, operands) {
            (Add | Sub, &[a, b]) | (Add, &[b, a]) if self.is(b, 0.0) => a,
            (Mul | Div, &[a, b]) | (Mul, &[b, a]) if self.is(b, 1.0) => a,
            (Mul, &[a, b] | &[b, a]) if self.is(b, -1.0) => self.neg(a),
            (Sub, &[a, b]) if self.is(a, 0.0) => self.neg(b),
            (XLnY | XLn1pY, &[a, _]) if self.is(a, 0.0) => a,
            (Neg, &[a]) if self.op(a) == Op::Apply(Neg) => self.operands(a)[0],
            (Add | Mul, &[a, b]) => self.intern(Op::Apply(primitive), vec![a.min(b), a.max(b)]),
            _ => self.intern(Op::Apply(primitive), operands.to_vec()),
        }
    }

    pub fn add(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.apply(Primitive::Add, &[a, b])
    }

    pub fn sub(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.apply(Primitive::Sub, &[a, b])
    }

    pub fn mul(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.apply(Primitive::Mul, &[a, b])
    }

    pub fn neg(&mut self, a: NodeId) -> NodeId {
        self.apply(Primitive::Neg, &[a])
    }

    pub fn integer(&mut self, op: IntOp, a: NodeId, b: NodeId) -> NodeId {
        let affine = match (op, self.op(a), self.op(b)) {
            (_, Op::Int(a), Op::Int(b)) => return self.int(op.value(a, b)),
            (IntOp::Add, ..) => self.affine(a).plus(1, &self.affine(b)),
            (IntOp::Sub, ..) => self.affine(a).plus(-1, &self.affine(b)),
            (IntOp::Mul, _, Op::Int(factor)) => Affine::default().plus(factor, &self.affine(a)),
            (IntOp::Mul, Op::Int(factor), _) => Affine::default().plus(factor, &self.affine(b)),
            (IntOp::Mul, ..) => return self.intern(Op::Integer(op), vec![a.min(b), a.max(b)]),
            (IntOp::Div, _, Op::Int(1)) => return a,
            (IntOp::Min | IntOp::Max, ..) if self.proves_at_most(a, b) => {
                return if op == IntOp::Min { a } else { b };
            }
            (IntOp::Min | IntOp::Max, ..) if self.proves_at_most(b, a) => {
                return if op == IntOp::Min { b } else { a };
            }
            _ => return self.intern(Op::Integer(op), vec![a, b]),
        };
        self.affine_node(&affine)
    }

    /// `a + amount`, for a whole `a`.
    pub fn shift(&mut self, a: NodeId, amount: i64) -> NodeId {
        let amount = self.int(amount);
        self.integer(IntOp::Add, a, amount)
    }

    pub fn compare(&mut self, comparison: Comparison, a: NodeId, b: NodeId) -> NodeId {
        if let (Some(a), Some(b)) = (self.constant(a), self.constant(b)) {
            return self.bool(comparison.holds(a, b));
        }
        if self.ty(a) == Type::Real {
            if self.is_whole(a) && self.is_whole(b) && self.stays_whole(a) && self.stays_whole(b) {
                let (a, b) = (self.as_int(a), self.as_int(b));
                return self.compare(comparison, a, b);
            }
            // A stored truth value that is tested again.
            if let (Op::Select, Some(b)) = (self.op(a), self.constant(b))
                && b.is_finite()
                && let &[mask, then, otherwise] = self.operands(a)
                && let (Some(then), Some(otherwise)) =
                    (self.constant(then), self.constant(otherwise))
            {
                let [then, otherwise] =
                    [then, otherwise].map(|a| self.bool(comparison.holds(a, b)));
                return self.select(mask, then, otherwise);
            }
        } else {
            let (holds, fails) = match comparison {
                Comparison::Less => (self.proves_less(a, b), self.proves_at_most(b, a)),
                Comparison::LessOrEqual => (self.proves_at_most(a, b), self.proves_less(b, a)),
                Comparison::Equal => (a == b, self.proves_less(a, b) || self.proves_less(b, a)),
            };
            if holds || fails {
                return self.bool(holds);
            }
        }
        self.intern(Op::Compare(comparison), vec![a, b])
    }

    /// Vectors hold no whole numbers, so what depends on parameters is best left real.
    fn stays_whole(&self, id: NodeId) -> bool {
        !self.is_parametric(id) && self.op(id) != Op::Select
    }

    pub fn less(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.compare(Comparison::Less, a, b)
    }

    pub fn at_most(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.compare(Comparison::LessOrEqual, a, b)
    }

    pub fn equal(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.compare(Comparison::Equal, a, b)
    }

    pub fn not(&mut self, a: NodeId) -> NodeId {
        match self.op(a) {
            Op::Bool(value) => self.bool(!value),
            Op::Not => self.operands(a)[0],
            _ => self.intern(Op::Not, vec![a]),
        }
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connect(Op::And, true, a, b)
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connect(Op::Or, false, a, b)
    }

    fn connect(&mut self, op: Op, identity: bool, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = (a.min(b), a.max(b));
        match (self.op(a), self.op(b)) {
            (Op::Bool(value), _) => [a, b][usize::from(value == identity)],
            (_, Op::Bool(value)) => [b, a][usize::from(value == identity)],
            _ if a == b => a,
            (_, Op::Not) if self.operands(b)[0] == a => self.bool(!identity),
            (_, inner) if inner == op && self.operands(b).contains(&a) => b,
            _ => self.intern(op, vec![a, b]),
        }
    }

    /// The conditions that a conjunction is made of.
    pub fn conjuncts(&self, id: NodeId) -> Vec<NodeId> {
        let is_conjunction = |id| self.op(id) == Op::And;
        let mut parts = self.reachable(&[id], &is_conjunction);
        parts.retain(|&part| !is_conjunction(part) && self.op(part) != Op::Bool(true));
        parts
    }

    pub fn select(&mut self, mask: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        let nested = |id: NodeId| self.op(id) == Op::Select && self.operands(id)[0] == mask;
        match self.op(mask) {
            Op::Bool(value) => [otherwise, then][usize::from(value)],
            _ if then == otherwise => then,
            Op::Not => self.select(self.operands(mask)[0], otherwise, then),
            _ if nested(then) => self.select(mask, self.operands(then)[1], otherwise),
            _ if nested(otherwise) => self.select(mask, then, self.operands(otherwise)[2]),
            _ if self.ty(then) == Type::Bool => {
                let unmasked = self.not(mask);
                let (then, otherwise) = (self.and(mask, then), self.and(unmasked, otherwise));
                self.or(then, otherwise)
            }
            _ => self.intern(Op::Select, vec![mask, then, otherwise]),
        }
    }

    /// A real `value` where `mask` holds, and zero elsewhere.
    pub fn masked(&mut self, mask: NodeId, value: NodeId) -> NodeId {
        let zero = self.real(0.0);
        self.select(mask, value, zero)
    }

    /// Whether `0 <= position < length`.
    pub fn in_range(&mut self, position: NodeId, length: NodeId) -> NodeId {
        let zero = self.int(0);
        let (low, high) = (self.at_most(zero, position), self.less(position, length));
        self.and(low, high)
    }

    /// `position` if it is in range, and otherwise 0, which can always be read.
    pub fn clamped(&mut self, position: NodeId, length: NodeId) -> NodeId {
        let (inside, zero) = (self.in_range(position, length), self.int(0));
        self.select(inside, position, zero)
    }

    /// Any node as a real; truth values become 0 and 1.
    pub fn as_real(&mut self, a: NodeId) -> NodeId {
        match (self.ty(a), self.op(a)) {
            (Type::Real, _) => a,
            (Type::Bool, _) => {
                let one = self.real(1.0);
                self.masked(a, one)
            }
            (_, Op::Int(value)) => self.real(value as f64),
            (_, Op::ToInt) if self.is_whole(self.operands(a)[0]) => self.operands(a)[0],
            _ => self.intern(Op::ToReal, vec![a]),
        }
    }

    /// Any node as a whole number.
    pub fn as_int(&mut self, a: NodeId) -> NodeId {
        let operands = self.operands(a).to_vec();
        let op = match (self.ty(a), self.op(a)) {
            (Type::Int, _) => return a,
            (Type::Bool, _) => {
                let (one, zero) = (self.int(1), self.int(0));
                return self.select(a, one, zero);
            }
            (_, Op::Real(bits)) => return self.int(f64::from_bits(bits) as i64),
            (_, Op::ToReal) => return operands[0],
            _ if !self.is_whole(a) => None,
            (_, Op::Apply(Primitive::Add)) => Some(IntOp::Add),
            (_, Op::Apply(Primitive::Sub)) => Some(IntOp::Sub),
            (_, Op::Apply(Primitive::Mul)) => Some(IntOp::Mul),
            (_, Op::Apply(Primitive::Min)) => Some(IntOp::Min),
            (_, Op::Apply(Primitive::Max)) => Some(IntOp::Max),
            _ => None,
        };
        match op {
            Some(op) => {
                let (a, b) = (self.as_int(operands[0]), self.as_int(operands[1]));
                self.integer(op, a, b)
            }
            None => self.intern(Op::ToInt, vec![a]),
        }
    }

    /// Whether a number is other than zero.
    pub fn as_bool(&mut self, a: NodeId) -> NodeId {
        let zero = match self.ty(a) {
            Type::Bool => return a,
            Type::Int => self.int(0),
            Type::Real => self.real(0.0),
        };
        let is_zero = self.equal(a, zero);
        self.not(is_zero)
    }

    pub fn as_type(&mut self, ty: Type, a: NodeId) -> NodeId {
        match ty {
            Type::Real => self.as_real(a),
            Type::Int => self.as_int(a),
            Type::Bool => self.as_bool(a),
        }
    }

    pub fn reduce(&mut self, reduction: Reduction, over: LoopId, body: NodeId) -> NodeId {
        if reduction == Reduction::Sum && self.constant(body).is_some_and(f64::is_finite) {
            let count = self.trip_count(over);
            let count = self.as_real(count);
            return if self.is(body, 0.0) { body } else { self.mul(count, body) };
        }
        self.intern(Op::Reduce(reduction, over), vec![body])
    }

    /// A real `body` reduced over nested loops, outermost first.
    pub fn reduce_all(&mut self, reduction: Reduction, loops: &[LoopId], body: NodeId) -> NodeId {
        loops.iter().rev().fold(body, |body, &over| self.reduce(reduction, over, body))
    }

    /// The greatest value, and at least zero, that a whole node takes in any iteration.
    pub fn greatest(&mut self, id: NodeId) -> NodeId {
        let loops = self.enclosing_loops(&[id]);
        let real = self.as_real(id);
        let greatest = self.reduce_all(Reduction::Ceiling, &loops, real);
        let (greatest, zero) = (self.as_int(greatest), self.int(0));
        self.integer(IntOp::Max, greatest, zero)
    }
}
