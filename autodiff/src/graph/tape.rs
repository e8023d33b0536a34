//! Keeps what the reverse sweep cannot compute again, or should not.
//!
//! Reversing a loop first replays one iteration's local work. That is exact, because a `Load`
//! always finds the same value, except for reads of outer memory that has since been overwritten.
//! Those reads are written to tapes. So are costly values that the forward sweep has anyway.

use super::{
    Array, ArrayId, Binder, Block, Graph, LoopId, Map, NodeId, Op, Set, Stage, Statement, VarId,
};
use crate::Primitive;

#[derive(Default)]
pub(super) struct Tapes {
    /// Where each read can be found again.
    reads: Map<VarId, (ArrayId, NodeId)>,
    /// For each costly node, a load of its value.
    pub saved: Map<NodeId, NodeId>,
    pub arrays: Set<ArrayId>,
    /// Data-stage statements that the tapes' numberings need.
    pub prepare: Block,
    depths: Map<ArrayId, usize>,
    /// The tapes still to be declared at each depth.
    undeclared: Vec<Vec<ArrayId>>,
}

impl Graph {
    /// Whether computing a node takes longer than fetching it from memory.
    pub fn is_costly(&self, id: NodeId) -> bool {
        use Primitive::*;
        match self.op(id) {
            Op::Apply(primitive) => !matches!(
                primitive,
                Add | Sub | Mul | Neg | Square | Abs | Min | Max | Detach | Floor | MulAdd
            ),
            Op::Reduce(..) | Op::Outside { .. } => true,
            _ => false,
        }
    }
}

impl Tapes {
    /// The block with writes to tapes added. `target` is not part of the forward sweep.
    pub fn record(
        &mut self,
        graph: &mut Graph,
        block: &[Statement],
        target: Option<ArrayId>,
        loops: &mut Vec<LoopId>,
    ) -> Block {
        let mut recorded = Block::new();
        self.undeclared.push(Vec::new());
        for statement in block {
            let mut statements = vec![statement.clone()];
            match statement {
                Statement::Declare(array) => drop(self.depths.insert(*array, loops.len())),
                Statement::For { over, backwards, body } => {
                    loops.push(*over);
                    let body = self.record(graph, body, target, loops);
                    loops.pop();
                    statements = vec![Statement::For { over: *over, backwards: *backwards, body }];
                }
                Statement::Read { var, array, .. } if self.depth(*array) < loops.len() => {
                    let value = graph.var(*var);
                    let (tape, position) = self.tape(graph, loops, self.depth(*array));
                    self.reads.insert(*var, (tape, position));
                    statements.push(Statement::set(tape, vec![position], value));
                }
                Statement::Write { array, value, .. }
                    if Some(*array) != target && self.depth(*array) == 0 =>
                {
                    statements.extend(self.save_costly(graph, *value, loops));
                }
                _ => {}
            }
            recorded.extend(self.undeclared[loops.len()].drain(..).map(Statement::Declare));
            recorded.extend(statements);
        }
        self.undeclared.pop();
        recorded
    }

    fn depth(&self, array: ArrayId) -> usize {
        self.depths.get(&array).copied().unwrap_or(0)
    }

    /// A tape that lives at `depth`, with a place for each iteration of the loops below that.
    fn tape(&mut self, graph: &mut Graph, loops: &[LoopId], depth: usize) -> (ArrayId, NodeId) {
        let numbering = graph.numbering(&loops[depth..], 1, &mut self.prepare);
        let tape = Array::new("tape", vec![numbering.count], Stage::Parameter);
        let tape = graph.new_array(Array { write_once: true, ..tape });
        self.arrays.insert(tape);
        self.undeclared[depth].push(tape);
        (tape, numbering.position)
    }

    fn save_costly(&mut self, graph: &mut Graph, value: NodeId, loops: &[LoopId]) -> Block {
        let enter = |node| graph.is_active(node) && !matches!(graph.op(node), Op::Reduce(..));
        let mut writes = Block::new();
        for node in graph.reachable(&[value], &enter) {
            let every_iteration =
                !loops.is_empty() && loops.iter().all(|&over| graph.varies(node, over));
            if every_iteration
                && graph.is_active(node)
                && graph.is_costly(node)
                && !self.saved.contains_key(&node)
            {
                let (tape, position) = self.tape(graph, loops, 0);
                self.saved.insert(node, graph.load(tape, vec![position]));
                writes.push(Statement::set(tape, vec![position], node));
            }
        }
        writes
    }

    /// The statements that write only arrays for which `kept` holds. Reads of other arrays take
    /// their values from the tapes.
    pub fn replay(&self, block: &[Statement], kept: &dyn Fn(Binder) -> bool) -> Block {
        let replay = |statement: &Statement| match statement {
            Statement::Read { var, array, .. } if !kept(Binder::Array(*array)) => {
                let (array, position) = self.reads[var];
                Some(Statement::Read { var: *var, array, index: vec![position] })
            }
            Statement::For { over, backwards, body } => Some(Statement::For {
                over: *over,
                backwards: *backwards,
                body: self.replay(body, kept),
            }),
            Statement::Term { .. } | Statement::Check { .. } => None,
            _ => statement
                .outputs()
                .iter()
                .all(|&array| kept(Binder::Array(array)))
                .then(|| statement.clone()),
        };
        block.iter().filter_map(replay).collect()
    }
}
