//! Values that the text alone fixes although they pass through arrays, such as `[0.5, 0.6].sum()`.

use super::Lower;
use crate::check::Unknown;
use probity_autodiff::graph::{Binder, Interpreter, LoopId, NodeId, Op};

/// The most iterations that are gone through while compiling.
const MOST_ITERATIONS: f64 = 1000.0;

/// A constant for the index of each of some loops.
pub type Iteration = Vec<(LoopId, NodeId)>;

impl Lower<'_> {
    /// The value of a node that reads nothing but array literals.
    pub(super) fn literal_value(&self, node: NodeId) -> Option<f64> {
        let graph = &self.builder.graph;
        let literal = |binder: &Binder| match *binder {
            Binder::Array(array) => Some((array, self.literals.get(&array)?.as_slice())),
            _ => None,
        };
        let arrays: Vec<_> = graph.binders(node).iter().map(literal).collect::<Option<_>>()?;
        let mut work = 1.0;
        for part in graph.reachable(&[node], &|_| true) {
            match graph.op(part) {
                Op::Outside { .. } => return None,
                Op::Reduce(_, over) => work *= self.constant_range(over)?.size_hint().0 as f64,
                _ => {}
            }
        }
        (work <= MOST_ITERATIONS).then(|| {
            let mut interpreter = Interpreter::new(graph, &Unknown);
            arrays.into_iter().for_each(|(array, values)| interpreter.fill(array, values));
            interpreter.value(node)
        })
    }

    fn constant_range(&self, over: LoopId) -> Option<std::ops::Range<i64>> {
        let graph = &self.builder.graph;
        let bounds = graph.bounds(over);
        Some(graph.constant(bounds.from)? as i64..graph.constant(bounds.to)? as i64)
    }

    /// An iteration of the open loops in which a condition fails whatever the data.
    pub(super) fn counterexample(&mut self, holds: NodeId) -> Option<Iteration> {
        let graph = &self.builder.graph;
        let loops: Vec<LoopId> = graph.loops_of(holds).collect();
        let is_known = |binder: &Binder| match binder {
            Binder::Array(array) => self.literals.contains_key(array),
            other => matches!(other, Binder::Loop(_)),
        };
        if !graph.binders(holds).iter().all(is_known) {
            return None;
        }
        let mut iterations = vec![Iteration::new()];
        for over in loops {
            let range = self.constant_range(over)?;
            if iterations.len() as f64 * range.size_hint().0 as f64 > MOST_ITERATIONS {
                return None;
            }
            let indices: Vec<NodeId> = range.map(|index| self.graph().int(index)).collect();
            let extended = |outer: &Iteration| -> Vec<Iteration> {
                indices.iter().map(|&index| [outer.as_slice(), &[(over, index)]].concat()).collect()
            };
            iterations = iterations.iter().flat_map(extended).collect();
        }
        iterations.into_iter().find(|iteration| {
            let holds = self.graph().substitute(holds, iteration);
            self.literal_value(holds) == Some(0.0)
        })
    }
}
