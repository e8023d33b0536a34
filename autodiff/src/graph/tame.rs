//! Finds the values that are finite whether or not anything uses them.
//!
//! An unused value has the adjoint zero, and zero times NaN would spoil the gradient. The reverse
//! sweep guards every product against that, except by these values, where the guard would only
//! lengthen recurrences.

use super::{ArrayId, Graph, Home, Map, NodeId, Op, Set, Stage, Statement, visit};
use crate::Primitive;

pub(super) struct Tameness {
    wild_arrays: Set<ArrayId>,
    known: Map<NodeId, bool>,
}

impl Tameness {
    pub fn of(graph: &Graph, block: &[Statement]) -> Self {
        let mut this = Self { wild_arrays: Set::default(), known: Map::default() };
        loop {
            let before = this.wild_arrays.len();
            visit(block, &mut |statement| match statement {
                Statement::Write { value, .. } if this.holds(graph, *value) => {}
                _ => this.wild_arrays.extend(statement.outputs()),
            });
            if this.wild_arrays.len() == before {
                return this;
            }
            this.known.clear();
        }
    }

    pub fn holds(&mut self, graph: &Graph, id: NodeId) -> bool {
        use Primitive::*;
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        let operands = graph.operands(id);
        let array = |array: ArrayId| match graph.array(array) {
            array if array.stage == Stage::Data => {
                array.range.high.is_finite() || array.whole && array.home != Home::Local
            }
            _ => !self.wild_arrays.contains(&array),
        };
        let tame = match graph.op(id) {
            Op::Load(source) => array(source),
            Op::Var(var) => array(graph.source(var)),
            Op::Outside { .. } => false,
            Op::Apply(primitive) => {
                let positive = operands.last().is_some_and(|&last| graph.range(last).is_positive());
                let safe = match primitive {
                    Add | Sub | Mul | Neg | Square | Abs | Min | Max | Detach => true,
                    Logistic | Softplus | Tanh | Sin | Cos => true,
                    // One of these that overflows is part of the density, and rejects the position.
                    Exp => graph.loops_of(id).next().is_none(),
                    Div | Recip | Sqrt | Ln => positive,
                    _ => false,
                };
                safe && operands.iter().all(|&operand| self.holds(graph, operand))
            }
            Op::Select => operands[1..].iter().all(|&operand| self.holds(graph, operand)),
            Op::Reduce(..) => self.holds(graph, operands[0]),
            _ => true,
        };
        self.known.insert(id, tame);
        tame
    }
}
