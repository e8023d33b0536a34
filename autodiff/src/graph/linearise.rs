//! The calculus that both modes share: a node's change as a linear function of its operands'.

use super::{Graph, NodeId, Op, Traced, Type};

/// One operand's share in a node's change.
pub(super) struct Slope {
    pub operand: NodeId,
    pub partial: NodeId,
    /// Where this fails the share is zero, even if the partial is NaN.
    pub mask: NodeId,
}

impl Graph {
    /// Whether a node can have a derivative.
    pub fn is_active(&self, id: NodeId) -> bool {
        self.is_parametric(id) && self.ty(id) == Type::Real
    }

    /// The slopes of a node by its active operands. Memory and sums are linear already, and are
    /// left to each mode.
    pub(super) fn linearise(&mut self, id: NodeId) -> Vec<Slope> {
        let operands = self.operands(id).to_vec();
        let (always, one) = (self.bool(true), self.real(1.0));
        let mut slopes = Vec::new();
        for (k, &operand) in operands.iter().enumerate() {
            if !self.is_active(operand) {
                continue;
            }
            let (partial, mask) = match self.op(id) {
                Op::Apply(primitive) => {
                    let arguments: Vec<Traced> = operands.iter().copied().map(Traced).collect();
                    (self.trace(|| primitive.partial(k, &arguments, Traced(id))).0, always)
                }
                Op::Select if k == 1 => (one, operands[0]),
                Op::Select => (one, self.not(operands[0])),
                Op::Outside { function, .. } => (
                    self.node(Op::Outside { function, output: k as u32 + 1 }, operands.clone()),
                    always,
                ),
                _ => continue,
            };
            if !self.is(partial, 0.0) {
                slopes.push(Slope { operand, partial, mask });
            }
        }
        slopes
    }
}
