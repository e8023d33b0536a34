//! The values of nodes. Each is computed when it is asked for, unless nothing under it has changed.

use super::{Batch, Cells};
use probity_autodiff::Primitive;
use probity_autodiff::graph::{Binder, LoopId, NodeId, Op, Reduction};
use std::mem;

impl Batch<'_> {
    /// A node that the data fixes.
    pub(super) fn single(&mut self, id: NodeId) -> f64 {
        self.update(id);
        self.state.nodes[id.number()].get(0, 0)
    }

    pub(super) fn update_all(&mut self, nodes: &[NodeId]) -> bool {
        for _ in nodes {
            let before = self.state.reductions;
            let is_wide = nodes.iter().fold(false, |is_wide, &node| self.update(node) | is_wide);
            // A reduction in one node may have left another at the reduction's own last index.
            if self.state.reductions == before {
                return is_wide;
            }
        }
        nodes.iter().any(|node| self.state.nodes[node.number()].is_wide())
    }

    /// Brings a node up to date, and returns whether it differs between lanes.
    pub(super) fn update(&mut self, id: NodeId) -> bool {
        let (graph, state) = (self.graph, &*self.state);
        let changed = |binder: &Binder| match *binder {
            Binder::Loop(over) => state.indices[over.number()].1,
            Binder::Var(var) => state.vars[var.number()].changed,
            Binder::Array(array) => state.arrays[array.number()].changed,
        };
        let when = state.nodes[id.number()].changed;
        if when == 0 || graph.binders(id).iter().any(|binder| changed(binder) > when) {
            let mut result = mem::take(&mut self.state.nodes[id.number()]);
            self.compute(id, &mut result);
            result.changed = self.state.clock;
            self.state.nodes[id.number()] = result;
        }
        self.state.nodes[id.number()].is_wide()
    }

    fn compute(&mut self, id: NodeId, result: &mut Cells) {
        let operands = self.graph.operands(id);
        match self.graph.op(id) {
            Op::Real(_) | Op::Int(_) | Op::Bool(_) => {
                result.set(self.graph.constant(id).unwrap_or(f64::NAN));
            }
            Op::Index(over) => result.set(self.state.indices[over.number()].0),
            Op::Var(var) => result.copy(&self.state.vars[var.number()]),
            Op::Load(array) => self.fetch(array, operands, result),
            Op::Reduce(reduction, over) => self.reduce(reduction, over, operands[0], result),
            // What is not needed is not computed, since it may read an unknown outcome.
            Op::Select if !self.update(operands[0]) => {
                let side = operands[if self.single(operands[0]) == 0.0 { 2 } else { 1 }];
                self.update(side);
                result.copy(&self.state.nodes[side.number()]);
            }
            op @ (Op::And | Op::Or)
                if !self.update(operands[0])
                    && self.single(operands[0]) == f64::from(op == Op::Or) =>
            {
                result.set(f64::from(op == Op::Or));
            }
            op if self.update_all(operands) => self.on_lanes(op, operands, result),
            op => result.set(self.in_lane(op, operands, 0)),
        }
    }

    /// An operation on operands that are up to date.
    fn in_lane(&self, op: Op, operands: &[NodeId], lane: usize) -> f64 {
        let operand = |k: usize| self.state.nodes[operands[k].number()].get(0, lane);
        match op {
            Op::Apply(primitive) => {
                let mut arguments = [0.0; Primitive::MAX_ARITY];
                (0..operands.len()).for_each(|k| arguments[k] = operand(k));
                primitive.value(&arguments[..operands.len()])
            }
            Op::Integer(op) => op.value(operand(0) as i64, operand(1) as i64) as f64,
            Op::Compare(comparison) => f64::from(comparison.holds(operand(0), operand(1))),
            Op::Not => 1.0 - operand(0),
            Op::And => f64::from(operand(0) != 0.0 && operand(1) != 0.0),
            Op::Or => f64::from(operand(0) != 0.0 || operand(1) != 0.0),
            Op::Select => operand(if operand(0) == 0.0 { 2 } else { 1 }),
            Op::ToReal => operand(0),
            Op::ToInt => operand(0) as i64 as f64,
            Op::Outside { function, output } => {
                let arguments: Vec<f64> = (0..operands.len()).map(operand).collect();
                self.host.outside(function, output, &arguments)
            }
            _ => unreachable!("`compute` takes the nodes that are not functions of their operands"),
        }
    }

    fn on_lanes(&mut self, op: Op, operands: &[NodeId], result: &mut Cells) {
        let lanes = self.draws.len();
        for operand in operands {
            self.state.nodes[operand.number()].spread(lanes);
        }
        let slice =
            |k: usize| self.state.nodes[operands[k.min(operands.len() - 1)].number()].as_spread();
        let rows = slice(0).iter().zip(slice(1)).zip(slice(2)).map(|((&a, &b), &c)| [a, b, c]);
        // Each common operation gets a loop of its own, which the compiler can vectorise.
        macro_rules! with_own_loops {
            ($($name:ident)*) => {
                match op {
                    $(Op::Apply(Primitive::$name) => {
                        result.set_lanes(rows.map(|row| Primitive::$name.value(&row)));
                    })*
                    Op::Select => result.set_lanes(rows.map(|[a, b, c]| if a == 0.0 { c } else { b })),
                    Op::Compare(test) => result.set_lanes(rows.map(|[a, b, _]| f64::from(test.holds(a, b)))),
                    _ => result.set_lanes((0..lanes).map(|lane| self.in_lane(op, operands, lane))),
                }
            };
        }
        with_own_loops!(Add Sub Mul Div Neg Detach Square Sqrt Abs Min Max Exp Ln Ln1p);
    }

    fn reduce(&mut self, reduction: Reduction, over: LoopId, body: NodeId, result: &mut Cells) {
        let (lanes, (outer, _)) = (self.draws.len(), self.state.indices[over.number()]);
        result.set(if reduction == Reduction::Sum { 0.0 } else { f64::NEG_INFINITY });
        for index in self.range(over) {
            self.enter(over, index);
            if self.update(body) {
                result.widen(lanes);
            }
            let totals = result.element_mut(0);
            let terms = self.state.nodes[body.number()].spread(totals.len());
            let pairs = totals.iter_mut().zip(terms);
            match reduction {
                Reduction::Sum => pairs.for_each(|(total, term)| *total += term),
                Reduction::Ceiling => pairs.for_each(|(total, term)| *total = total.max(*term)),
            }
        }
        self.enter(over, outer as i64);
        self.state.reductions += 1;
    }
}
