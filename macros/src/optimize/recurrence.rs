//! Shortens the serial part of a loop that carries state.

use super::loops::{inside_out, is_serial};
use probity_autodiff::graph::{
    Array, ArrayId, Binder, Block, Graph, LoopId, Map, Mode, NodeId, Op, Rewriter, Rule, Set,
    Stage, Statement,
};

/// Passes the element that one iteration writes to the next in a cell, which stays in a register.
pub fn carry(graph: &mut Graph, block: Block) -> Block {
    inside_out(block, &mut |mut statement| {
        let local = statement.binders();
        let Statement::For { over, backwards, body } = &mut statement else {
            return vec![statement];
        };
        let mut before = Block::new();
        for place in 0..body.len() {
            let Statement::Read { var, array, index } = body[place].clone() else { continue };
            let Some(written) = written_last_time(graph, (*over, *backwards), body, place, &local)
            else {
                continue;
            };
            let bounds = graph.bounds(*over);
            let first = if *backwards { graph.shift(bounds.to, -1) } else { bounds.from };
            let start = index.iter().map(|&at| graph.substitute(at, &[(*over, first)])).collect();
            let (read, initial) = graph.read(array, start);
            let cell = graph.new_array(Array::new("carried", Vec::new(), Stage::Parameter));
            before.extend([
                Statement::Declare(cell),
                read,
                Statement::set(cell, Vec::new(), initial),
            ]);
            body[place] = Statement::Read { var, array: cell, index: Vec::new() };
            body.push(Statement::set(cell, Vec::new(), written));
        }
        before.push(statement);
        before
    })
}

/// What the loop's one write to an array stores, if the read at `place` finds it one iteration on.
fn written_last_time(
    graph: &mut Graph,
    (over, backwards): (LoopId, bool),
    body: &[Statement],
    place: usize,
    local: &Set<Binder>,
) -> Option<NodeId> {
    let Statement::Read { array, index: read, .. } = &body[place] else { return None };
    let mut writers = body.iter().filter(|statement| statement.written().contains(array));
    let (Statement::Write { index, value, mode: Mode::Set, .. }, None) =
        (writers.next()?, writers.next())
    else {
        return None;
    };
    let now = graph.index(over);
    let previous = [(over, graph.shift(now, if backwards { 1 } else { -1 }))];
    let moves = index.iter().any(|&position| graph.offset_from(position, over).is_some());
    let shape = graph.array(*array).shape.clone();
    let follows = (0..index.len()).all(|axis| {
        let earlier = graph.substitute(index[axis], &previous);
        !graph.is_parametric(index[axis])
            && (read[axis] == earlier || read[axis] == graph.clamped(earlier, shape[axis]))
    });
    (moves && follows && !local.contains(&Binder::Array(*array))).then_some(*value)
}

/// Records the state that a serial loop's terms depend on, so that they can leave it.
pub fn split(graph: &mut Graph, block: Block, target: ArrayId) -> Block {
    inside_out(block, &mut |mut statement| {
        let (local, is_serial) = (statement.binders(), is_serial(graph, &statement));
        let (Statement::For { over, body, .. }, true) = (&mut statement, is_serial) else {
            return vec![statement];
        };
        let stored = |inner: &Statement| match inner {
            Statement::Write { value, mode: Mode::Set, .. } => Some(*value),
            _ => None,
        };
        let stored = body.iter().filter_map(stored).collect();
        let (records, saved) = (Block::new(), Map::default());
        let mut rewriter = Rewriter::new(State { over: *over, local, stored, records, saved });
        let mut declarations = Block::new();
        for mut inner in std::mem::take(body) {
            if let Statement::Write { array, value, .. } = &mut inner
                && *array == target
                && rewriter.rule.can_leave(graph, *value)
            {
                *value = rewriter.node(graph, *value);
                let records = std::mem::take(&mut rewriter.rule.records);
                let arrays = records.iter().flat_map(Statement::outputs);
                declarations.extend(arrays.copied().map(Statement::Declare));
                body.extend(records);
            }
            body.push(inner);
        }
        declarations.push(statement);
        declarations
    })
}

struct State {
    over: LoopId,
    local: Set<Binder>,
    /// The values that the loop writes, which it has to compute anyway.
    stored: Set<NodeId>,
    records: Block,
    saved: Map<NodeId, NodeId>,
}

impl State {
    fn can_leave(&self, graph: &Graph, term: NodeId) -> bool {
        let is_array = |binder: &&Binder| matches!(binder, Binder::Array(_));
        !graph.binders(term).iter().filter(is_array).any(|array| self.local.contains(array))
    }
}

impl Rule for State {
    fn before(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let is_state =
            |binder: &Binder| matches!(binder, Binder::Var(_)) && self.local.contains(binder);
        if !graph.binders(node).iter().any(is_state) {
            return Some(node);
        } else if !self.stored.contains(&node) && !matches!(graph.op(node), Op::Var(_)) {
            return None;
        }
        Some(*self.saved.entry(node).or_insert_with(|| {
            let (count, position) = (graph.trip_count(self.over), graph.iteration(self.over));
            let record = Array::new("state", vec![count], Stage::Parameter);
            let record = Array { write_once: true, range: graph.range(node), ..record };
            let record = graph.new_array(record);
            self.records.push(Statement::set(record, vec![position], node));
            graph.load(record, vec![position])
        }))
    }
}
