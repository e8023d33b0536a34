//! Copies nodes and statements with some nodes replaced. Every pass is built on this.

use super::{
    Array, ArrayId, Binder, Block, Graph, Loop, LoopId, Map, Mode, NodeId, Note, Op, Set,
    Statement, VarId,
};

/// What a rewrite changes. A closure is a rule that acts [`after`](Self::after).
pub trait Rule {
    /// The replacement of an original node, whose operands are then not visited.
    fn before(&mut self, _graph: &mut Graph, _node: NodeId) -> Option<NodeId> {
        None
    }

    /// The replacement of a node whose operands have been rewritten.
    fn after(&mut self, _graph: &mut Graph, node: NodeId) -> NodeId {
        node
    }
}

impl<F: FnMut(&mut Graph, NodeId) -> NodeId> Rule for F {
    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        self(graph, node)
    }
}

impl Rule for Map<NodeId, NodeId> {
    fn before(&mut self, _graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        self.get(&node).copied()
    }
}

/// Applies a [`Rule`]. A loop whose bounds change, or an array whose shape does, is made anew.
pub struct Rewriter<R> {
    /// The rule.
    pub rule: R,
    /// If set, only nodes that depend on these can change.
    affected: Option<Set<Binder>>,
    /// Loops that a reduction must not bind, because their indices are being replaced or put in.
    taken: Set<LoopId>,
    renames: bool,
    nodes: Map<NodeId, NodeId>,
    loops: Map<LoopId, LoopId>,
    arrays: Map<ArrayId, ArrayId>,
    vars: Map<VarId, VarId>,
}

impl Rewriter<Map<NodeId, NodeId>> {
    /// A rewriter that replaces the indices of loops.
    pub fn substituting(graph: &mut Graph, indices: &[(LoopId, NodeId)]) -> Self {
        let rule = indices.iter().map(|&(over, by)| (graph.index(over), by)).collect();
        let affected = indices.iter().map(|&(over, _)| Binder::Loop(over)).collect();
        let loops = |&(over, by): &(LoopId, NodeId)| graph.loops_of(by).chain([over]);
        let taken = indices.iter().flat_map(loops).collect();
        Self { affected: Some(affected), taken, ..Self::new(rule) }
    }
}

impl<R: Rule> Rewriter<R> {
    /// A rewriter that visits every node.
    pub fn new(rule: R) -> Self {
        let (taken, nodes, loops, arrays, vars) = Default::default();
        Self { rule, affected: None, taken, renames: false, nodes, loops, arrays, vars }
    }

    /// Also renames every variable and local array, so that a copy can stand beside its original.
    pub fn renaming(self) -> Self {
        Self { renames: true, ..self }
    }

    fn affect(&mut self, binder: Binder) {
        if let Some(affected) = &mut self.affected {
            affected.insert(binder);
        }
    }

    /// The rewritten node.
    pub fn node(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        if let Some(&known) = self.nodes.get(&node) {
            return known;
        }
        if self.affected.as_ref().is_some_and(|affected| !graph.depends_on_any(node, affected)) {
            return node;
        }
        let result = self.rule.before(graph, node).unwrap_or_else(|| {
            if let Op::Reduce(reduction, over) = graph.op(node)
                && self.taken.contains(&over)
            {
                let (fresh, body) = graph.rebound(over, graph.operands(node)[0]);
                let renamed = graph.reduce(reduction, fresh, body);
                return self.node(graph, renamed);
            }
            let op = match graph.op(node) {
                Op::Index(over) => Op::Index(self.over(graph, over)),
                Op::Reduce(reduction, over) => Op::Reduce(reduction, self.over(graph, over)),
                Op::Load(array) => Op::Load(self.array(array)),
                Op::Var(var) => Op::Var(*self.vars.get(&var).unwrap_or(&var)),
                op => op,
            };
            let operands = graph.operands(node).to_vec();
            let operands = self.nodes(graph, &operands);
            let same = op == graph.op(node) && operands == graph.operands(node);
            let rebuilt = if same { node } else { graph.node(op, operands) };
            self.rule.after(graph, rebuilt)
        });
        self.nodes.insert(node, result);
        result
    }

    /// The rewritten nodes.
    pub fn nodes(&mut self, graph: &mut Graph, nodes: &[NodeId]) -> Vec<NodeId> {
        nodes.iter().map(|&node| self.node(graph, node)).collect()
    }

    /// The loop with rewritten bounds.
    pub fn over(&mut self, graph: &mut Graph, over: LoopId) -> LoopId {
        if let Some(&known) = self.loops.get(&over) {
            return known;
        }
        let old = graph.bounds(over);
        let new = Loop { from: self.node(graph, old.from), to: self.node(graph, old.to) };
        let mut result = over;
        if new != old {
            result = graph.new_loop(new.from, new.to);
            self.affect(Binder::Loop(over));
        }
        self.loops.insert(over, result);
        result
    }

    fn array(&self, array: ArrayId) -> ArrayId {
        *self.arrays.get(&array).unwrap_or(&array)
    }

    fn declare(&mut self, graph: &mut Graph, array: ArrayId) -> ArrayId {
        let shape = self.nodes(graph, &graph.array(array).shape.clone());
        let is_new = self.renames || shape != graph.array(array).shape;
        if is_new && !self.arrays.contains_key(&array) {
            let copy = graph.new_array(Array { shape, ..graph.array(array).clone() });
            self.arrays.insert(array, copy);
            self.affect(Binder::Array(array));
        }
        self.array(array)
    }

    /// The rewritten statements.
    pub fn block(&mut self, graph: &mut Graph, block: &[Statement]) -> Block {
        block.iter().map(|statement| self.statement(graph, statement)).collect()
    }

    /// The rewritten statement.
    pub fn statement(&mut self, graph: &mut Graph, statement: &Statement) -> Statement {
        match statement {
            Statement::Declare(array) => Statement::Declare(self.declare(graph, *array)),
            Statement::Read { var, array, index } => {
                let (array, index) = (self.array(*array), self.nodes(graph, index));
                if self.renames {
                    self.vars.insert(*var, graph.new_var(array));
                    self.affect(Binder::Var(*var));
                }
                Statement::Read { var: *self.vars.get(var).unwrap_or(var), array, index }
            }
            Statement::Write { array, index, value, mode } => Statement::Write {
                array: self.array(*array),
                index: self.nodes(graph, index),
                value: self.node(graph, *value),
                mode: match *mode {
                    Mode::AddLog(weight) => Mode::AddLog(self.node(graph, weight)),
                    mode => mode,
                },
            },
            Statement::For { over, backwards, body } => Statement::For {
                over: self.over(graph, *over),
                backwards: *backwards,
                body: self.block(graph, body),
            },
            Statement::Call(call) => {
                let mut call = call.clone();
                call.scalars = self.nodes(graph, &call.scalars);
                for array in call.inputs.iter_mut().chain(&mut call.outputs) {
                    *array = self.array(*array);
                }
                if let Some(system) = &mut call.system {
                    system.body = self.block(graph, &system.body);
                }
                Statement::Call(call)
            }
            Statement::Term { value, note } => {
                Statement::Term { value: self.node(graph, *value), note: self.note(graph, note) }
            }
            Statement::Check { holds, note } => {
                Statement::Check { holds: self.node(graph, *holds), note: self.note(graph, note) }
            }
        }
    }

    fn note(&mut self, graph: &mut Graph, note: &Note) -> Note {
        Note { site: note.site, shown: self.nodes(graph, &note.shown) }
    }
}

impl Graph {
    /// A loop with the bounds of `over`, and `body` in terms of its index.
    pub fn rebound(&mut self, over: LoopId, body: NodeId) -> (LoopId, NodeId) {
        let Loop { from, to } = self.bounds(over);
        let fresh = self.new_loop(from, to);
        let index = self.index(fresh);
        (fresh, self.substitute(body, &[(over, index)]))
    }

    /// A node with the indices of some loops replaced.
    pub fn substitute(&mut self, node: NodeId, indices: &[(LoopId, NodeId)]) -> NodeId {
        Rewriter::substituting(self, indices).node(self, node)
    }
}
