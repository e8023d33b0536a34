//! An adjoint that has not been multiplied out yet.

use super::{Graph, NodeId, Op};
use crate::Primitive;

/// `scale * value` where `mask` holds, and zero elsewhere.
///
/// The scale is the same in every iteration of the current loop, so a sum over the loop is scaled
/// once. The mask is applied last, so that NaN on an untaken side is dropped and not multiplied.
#[derive(Clone, Copy)]
pub(super) struct Adjoint {
    pub scale: NodeId,
    pub value: NodeId,
    pub mask: NodeId,
    /// For an adjoint from memory, a node that is zero where the value may never have been used.
    pub witness: Option<NodeId>,
}

impl Adjoint {
    pub fn of(graph: &mut Graph, value: NodeId) -> Self {
        Self { scale: graph.real(1.0), value, mask: graph.bool(true), witness: None }
    }

    pub fn from_memory(graph: &mut Graph, found: NodeId) -> Self {
        Self { witness: Some(found), ..Self::of(graph, found) }
    }

    /// The same adjoint, fit to be multiplied by what may be NaN where it is unused.
    pub fn guarded(self, graph: &mut Graph) -> Self {
        let Some(witness) = self.witness else { return self };
        let used = graph.as_bool(witness);
        Self { witness: None, ..self.masked(graph, used) }
    }

    pub fn masked(self, graph: &mut Graph, mask: NodeId) -> Self {
        Self { mask: graph.and(self.mask, mask), ..self }
    }

    pub fn times(
        self,
        graph: &mut Graph,
        factor: NodeId,
        invariant: &dyn Fn(&Graph, NodeId) -> bool,
    ) -> Self {
        match (graph.op(factor), graph.operands(factor)) {
            _ if invariant(graph, factor) => Self { scale: graph.mul(self.scale, factor), ..self },
            (Op::Apply(Primitive::Neg), &[inner]) => {
                Self { scale: graph.neg(self.scale), ..self }.times(graph, inner, invariant)
            }
            (Op::Apply(Primitive::Mul), &[a, b] | &[b, a]) if graph.constant(a).is_some() => {
                Self { scale: graph.mul(self.scale, a), ..self }.times(graph, b, invariant)
            }
            _ => Self { value: graph.mul(self.value, factor), ..self },
        }
    }

    /// The adjoint as one node.
    pub fn total(self, graph: &mut Graph) -> NodeId {
        let product = graph.mul(self.scale, self.value);
        graph.masked(self.mask, product)
    }

    pub fn plus(self, graph: &mut Graph, other: Self) -> Self {
        let mask = either(graph, self.mask, other.mask);
        let scale = if self.scale == other.scale { self.scale } else { graph.real(1.0) };
        let [a, b] = [self, other].map(|part| {
            let value =
                if part.scale == scale { part.value } else { graph.mul(part.scale, part.value) };
            if part.mask == mask { value } else { graph.masked(part.mask, value) }
        });
        let value = graph.add(a, b);
        let is_used = |part: Self| part.witness.is_none() && graph.is(part.mask, 1.0);
        let is_doubtful =
            self.witness.or(other.witness).is_some() && !is_used(self) && !is_used(other);
        Self { scale, value, mask, witness: is_doubtful.then_some(value) }
    }
}

/// `a | b`, simplified where they are the two sides of one branch.
fn either(graph: &mut Graph, a: NodeId, b: NodeId) -> NodeId {
    let (left, right) = (graph.conjuncts(a), graph.conjuncts(b));
    let mut all = |parts: &[NodeId], keep: &dyn Fn(&NodeId) -> bool| {
        let always = graph.bool(true);
        parts.iter().filter(|part| keep(part)).fold(always, |all, &part| graph.and(all, part))
    };
    let common = all(&left, &|part| right.contains(part));
    let (only_a, only_b) =
        (all(&left, &|part| !right.contains(part)), all(&right, &|part| !left.contains(part)));
    let rest = graph.or(only_a, only_b);
    graph.and(common, rest)
}
