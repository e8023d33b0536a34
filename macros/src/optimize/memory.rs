//! Replaces a read by the value that was written there, or by a load if no write can follow.

use probity_autodiff::graph::{
    ArrayId, Binder, Block, Graph, Map, Mode, NodeId, Op, Rewriter, Rule, Set, Statement, VarId,
};

/// The most elements of one array whose values are remembered.
const REMEMBERED: usize = 128;

pub fn forward(graph: &mut Graph, block: &[Statement]) -> Block {
    let mut settled = Set::default();
    find_settled(graph, block, Set::default(), &mut settled);
    forwarded(graph, block, Known::default(), &settled)
}

/// Finds the reads of elements that no later statement writes.
fn find_settled(
    graph: &Graph,
    block: &[Statement],
    mut written_later: Set<ArrayId>,
    settled: &mut Set<VarId>,
) {
    for statement in block.iter().rev() {
        if let Statement::Read { var, array, .. } = statement
            && (graph.array(*array).write_once || !written_later.contains(array))
        {
            settled.insert(*var);
        }
        let local = statement.binders();
        let outlives = |array: &ArrayId| !local.contains(&Binder::Array(*array));
        written_later.extend(statement.written().into_iter().filter(outlives));
        if !statement.body().is_empty() {
            find_settled(graph, statement.body(), written_later.clone(), settled);
        }
    }
}

#[derive(Clone, Default)]
struct Contents {
    /// The elements that have been touched, with their values if those are known.
    elements: Vec<(Vec<NodeId>, Option<NodeId>)>,
    others_are_zero: bool,
}

fn are_distinct(graph: &Graph, a: &[NodeId], b: &[NodeId]) -> bool {
    a.iter().zip(b).any(|(&a, &b)| {
        let gap = graph.affine(a).plus(-1, &graph.affine(b));
        gap.terms.is_empty() && gap.constant != 0
    })
}

impl Contents {
    fn stored(&self, index: &[NodeId]) -> Option<NodeId> {
        self.elements.iter().find(|(at, _)| at == index).and_then(|&(_, value)| value)
    }

    fn value(&self, graph: &mut Graph, index: &[NodeId]) -> Option<NodeId> {
        let is_untouched = self.others_are_zero
            && self.elements.iter().all(|(at, _)| are_distinct(graph, at, index));
        if is_untouched { Some(graph.real(0.0)) } else { self.stored(index) }
    }

    fn remember(&mut self, index: &[NodeId], value: Option<NodeId>) {
        if self.elements.len() >= REMEMBERED {
            *self = Self::default();
        }
        self.elements.retain(|(at, _)| at != index);
        self.elements.push((index.to_vec(), value));
    }

    fn write(&mut self, graph: &Graph, index: &[NodeId], value: Option<NodeId>) {
        for (at, earlier) in &mut self.elements {
            earlier.take_if(|_| !are_distinct(graph, at, index));
        }
        self.remember(index, value);
    }
}

#[derive(Clone, Default)]
struct Known {
    arrays: Map<ArrayId, Contents>,
    vars: Map<VarId, NodeId>,
}

impl Rule for Known {
    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let found = match graph.op(node) {
            Op::Var(var) => self.vars.get(&var).copied(),
            Op::Load(array) => {
                self.arrays.get(&array).and_then(|contents| contents.stored(graph.operands(node)))
            }
            _ => None,
        };
        found.unwrap_or(node)
    }
}

fn forwarded(graph: &mut Graph, block: &[Statement], known: Known, settled: &Set<VarId>) -> Block {
    // What a load is replaced by may be local to this block, so no other shares the rewriter.
    let (mut rewriter, mut result) = (Rewriter::new(known), Block::new());
    for statement in block {
        let mut outline = statement.clone();
        outline.body_mut().into_iter().for_each(Vec::clear);
        let mut rewritten = rewriter.statement(graph, &outline);
        let known = &mut rewriter.rule;
        match &mut rewritten {
            Statement::Declare(array) => {
                let others_are_zero = graph.array(*array).zeroed;
                known.arrays.insert(*array, Contents { elements: Vec::new(), others_are_zero });
            }
            Statement::Read { var, array, index } => {
                let contents = known.arrays.entry(*array).or_default();
                let load = settled.contains(var).then(|| graph.load(*array, index.clone()));
                if let Some(value) = contents.value(graph, index).or(load) {
                    known.vars.insert(*var, value);
                    continue;
                }
                contents.remember(index, Some(graph.var(*var)));
            }
            Statement::Write { array, index, value, mode } => {
                let contents = known.arrays.entry(*array).or_default();
                if let (Mode::Add, Some(earlier)) = (*mode, contents.value(graph, index)) {
                    (*value, *mode) = (graph.add(earlier, *value), Mode::Set);
                }
                contents.write(graph, index, (*mode == Mode::Set).then_some(*value));
            }
            _ => {
                for array in statement.written() {
                    known.arrays.remove(&array);
                }
                if let Some(body) = rewritten.body_mut() {
                    *body = forwarded(graph, statement.body(), known.clone(), settled);
                }
            }
        }
        result.push(rewritten);
    }
    result
}
