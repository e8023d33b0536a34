//! Whole numbers as affine expressions: how sizes are compared, and indices proved in range.

use super::{Binder, Graph, IntOp, Loop, LoopId, NodeId, Op};
use std::collections::BTreeMap;

/// `constant + sum of coefficient * atom`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affine {
    /// The constant part.
    pub constant: i64,
    /// The non-zero coefficient of each atom.
    pub terms: BTreeMap<NodeId, i64>,
}

impl Affine {
    /// `self + factor * other`
    pub fn plus(mut self, factor: i64, other: &Self) -> Self {
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(other.constant));
        for (&atom, &coefficient) in &other.terms {
            let entry = self.terms.entry(atom).or_default();
            *entry = entry.wrapping_add(factor.wrapping_mul(coefficient));
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self
    }
}

impl Graph {
    /// A whole node as an affine expression.
    pub fn affine(&self, id: NodeId) -> Affine {
        let operands = self.operands(id);
        match self.op(id) {
            Op::Int(constant) => return Affine { constant, ..Affine::default() },
            Op::Integer(IntOp::Add) => {
                return self.affine(operands[0]).plus(1, &self.affine(operands[1]));
            }
            Op::Integer(IntOp::Mul) => {
                if let Op::Int(factor) = self.op(operands[1]) {
                    return Affine::default().plus(factor, &self.affine(operands[0]));
                }
            }
            _ => {}
        }
        Affine { constant: 0, terms: BTreeMap::from([(id, 1)]) }
    }

    /// The one node that stands for an affine expression.
    pub fn affine_node(&mut self, affine: &Affine) -> NodeId {
        let mut parts = Vec::new();
        for (&atom, &coefficient) in &affine.terms {
            let factor = self.int(coefficient);
            let scaled = || vec![atom, factor];
            parts.push(match coefficient {
                1 => atom,
                _ => self.intern(Op::Integer(IntOp::Mul), scaled()),
            });
        }
        if affine.constant != 0 || parts.is_empty() {
            parts.push(self.int(affine.constant));
        }
        let add = |sum, part| self.intern(Op::Integer(IntOp::Add), vec![sum, part]);
        parts[1..].iter().copied().fold(parts[0], add)
    }

    /// Whether `a <= b` for all data, in every iteration of the loops that they use.
    pub fn proves_at_most(&self, a: NodeId, b: NodeId) -> bool {
        self.proves_non_negative(self.affine(b).plus(-1, &self.affine(a)))
    }

    /// Whether `a < b` for all data, in every iteration of the loops that they use.
    pub fn proves_less(&self, a: NodeId, b: NodeId) -> bool {
        let mut gap = self.affine(b).plus(-1, &self.affine(a));
        gap.constant = gap.constant.saturating_sub(1);
        self.proves_non_negative(gap)
    }

    /// Replaces the newest atom by its worst case until a number is left. An atom's bounds are
    /// always older than itself.
    fn proves_non_negative(&self, mut affine: Affine) -> bool {
        while let Some((atom, coefficient)) = affine.terms.pop_last() {
            let below = |node: NodeId| {
                let mut bound = self.affine(node);
                bound.constant = bound.constant.saturating_sub(1);
                bound
            };
            let range = self.range(atom);
            let extreme = if coefficient > 0 { range.low } else { range.high };
            let worst = match (self.op(atom), self.indexed_length(atom)) {
                (Op::Index(over), _) if coefficient > 0 => self.affine(self.bounds(over).from),
                (Op::Index(over), _) => below(self.bounds(over).to),
                (_, Some(length)) if coefficient < 0 => below(length),
                (Op::Integer(op @ (IntOp::Min | IntOp::Max)), _) => {
                    let holds = |&side: &NodeId| {
                        self.proves_non_negative(
                            affine.clone().plus(coefficient, &self.affine(side)),
                        )
                    };
                    let mut sides = self.operands(atom).iter();
                    let either = (op == IntOp::Max) == (coefficient > 0);
                    return if either { sides.any(holds) } else { sides.all(holds) };
                }
                _ if extreme.abs() < 1e9 => {
                    Affine { constant: extreme as i64, ..Affine::default() }
                }
                _ => return false,
            };
            affine = affine.plus(coefficient, &worst);
        }
        affine.constant >= 0
    }

    /// The length that a node is known to be a position in, because it is a group label.
    pub fn indexed_length(&self, id: NodeId) -> Option<NodeId> {
        match self.op(id) {
            Op::ToInt => self.indexed_length(self.operands(id)[0]),
            Op::Load(array) => self.array(array).indexes,
            _ => None,
        }
    }

    /// The `offset` in `id = index + offset`, if it does not itself depend on the loop.
    pub fn offset_from(&mut self, id: NodeId, over: LoopId) -> Option<NodeId> {
        let index = self.index(over);
        let offset = self.integer(IntOp::Sub, id, index);
        // What a read finds may differ between iterations.
        let is_read = |binder: &Binder| matches!(binder, Binder::Var(_));
        (!self.varies(offset, over) && !self.binders(offset).iter().any(is_read)).then_some(offset)
    }

    /// How many times a loop runs.
    pub fn trip_count(&mut self, over: LoopId) -> NodeId {
        let Loop { from, to } = self.bounds(over);
        let (count, zero) = (self.integer(IntOp::Sub, to, from), self.int(0));
        self.integer(IntOp::Max, count, zero)
    }

    /// How many iterations of a forward loop came before this one.
    pub fn iteration(&mut self, over: LoopId) -> NodeId {
        let index = self.index(over);
        self.integer(IntOp::Sub, index, self.bounds(over).from)
    }

    /// The number of elements in a shape.
    pub fn size(&mut self, shape: &[NodeId]) -> NodeId {
        let one = self.int(1);
        shape.iter().fold(one, |size, &length| self.integer(IntOp::Mul, size, length))
    }

    /// The position of an element when the last axis is fastest.
    pub fn flatten(&mut self, index: &[NodeId], shape: &[NodeId]) -> NodeId {
        let zero = self.int(0);
        index.iter().zip(shape).fold(zero, |before, (&position, &length)| {
            let before = self.integer(IntOp::Mul, before, length);
            self.integer(IntOp::Add, before, position)
        })
    }
}
