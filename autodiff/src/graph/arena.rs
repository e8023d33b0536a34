//! The tables of nodes, loops and arrays, and the facts that are known about each node.

use super::{
    Array, ArrayId, Binder, LoopId, Map, Node, NodeId, Op, Range, Set, Stage, Statement, Type,
    VarId, visit,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The bounds of a loop: `from..to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Loop {
    pub from: NodeId,
    pub to: NodeId,
}

/// The nodes, loops and arrays that statements refer to. Equal nodes are stored once.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Graph {
    nodes: Vec<Node>,
    loops: Vec<Loop>,
    arrays: Vec<Array>,
    /// The array that each variable is read from.
    vars: Vec<ArrayId>,
    #[serde(skip)]
    facts: Vec<Facts>,
    #[serde(skip)]
    interned: Map<Node, NodeId>,
}

#[derive(Deserialize)]
struct Stored {
    nodes: Vec<Node>,
    loops: Vec<Loop>,
    arrays: Vec<Array>,
    vars: Vec<ArrayId>,
}

impl From<Stored> for Graph {
    fn from(Stored { nodes, loops, arrays, vars }: Stored) -> Self {
        let mut graph = Self { loops, arrays, vars, ..Self::default() };
        for node in nodes {
            graph.intern(node.op, node.operands);
        }
        graph
    }
}

#[derive(Clone)]
struct Facts {
    ty: Type,
    stage: Stage,
    range: Range,
    binders: Arc<[Binder]>,
    height: u32,
}

impl Graph {
    /// The node with exactly this operation and these operands.
    pub(super) fn intern(&mut self, op: Op, operands: Vec<NodeId>) -> NodeId {
        let node = Node { op, operands };
        if let Some(&id) = self.interned.get(&node) {
            return id;
        }
        let id = NodeId(self.nodes.len() as u32);
        self.facts.push(self.infer(&node));
        self.nodes.push(node.clone());
        self.interned.insert(node, id);
        id
    }

    fn infer(&self, node: &Node) -> Facts {
        let (mut stage, mut height, mut binders) = (Stage::Constant, 0, Vec::new());
        for child in self.children_of(node) {
            let facts = &self.facts[child.number()];
            (stage, height) = (stage.max(facts.stage), height.max(facts.height + 1));
            binders.extend_from_slice(&facts.binders);
        }
        match node.op {
            Op::Index(over) => {
                stage = Stage::Data;
                binders.push(Binder::Loop(over));
            }
            Op::Var(var) => {
                stage = self.array(self.source(var)).stage;
                binders.push(Binder::Var(var));
            }
            Op::Load(array) => {
                stage = stage.max(self.array(array).stage);
                binders.push(Binder::Array(array));
            }
            Op::Reduce(_, over) => {
                stage = stage.max(Stage::Data);
                binders.retain(|&binder| binder != Binder::Loop(over));
            }
            Op::Outside { .. } => stage = stage.max(Stage::Data),
            _ => {}
        }
        binders.sort_unstable();
        binders.dedup();
        let ty = match node.op {
            Op::Int(_) | Op::Index(_) | Op::Integer(_) | Op::ToInt => Type::Int,
            Op::Bool(_) | Op::Compare(_) | Op::Not | Op::And | Op::Or => Type::Bool,
            Op::Select => self.ty(node.operands[1]),
            _ => Type::Real,
        };
        Facts { ty, stage, range: self.infer_range(node), binders: binders.into(), height }
    }

    fn children_of(&self, node: &Node) -> Vec<NodeId> {
        let mut children = node.operands.clone();
        if let Op::Reduce(_, over) = node.op {
            let Loop { from, to } = self.bounds(over);
            children.extend([from, to]);
        }
        children
    }

    /// A node's operands, and the bounds of a reduction.
    pub fn children(&self, id: NodeId) -> Vec<NodeId> {
        self.children_of(&self.nodes[id.number()])
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many loops, variables and arrays there are.
    pub fn table_sizes(&self) -> (usize, usize, usize) {
        (self.loops.len(), self.vars.len(), self.arrays.len())
    }

    /// What a node computes.
    #[inline]
    pub fn op(&self, id: NodeId) -> Op {
        self.nodes[id.number()].op
    }

    /// A node's operands.
    #[inline]
    pub fn operands(&self, id: NodeId) -> &[NodeId] {
        &self.nodes[id.number()].operands
    }

    /// A node's type.
    pub fn ty(&self, id: NodeId) -> Type {
        self.facts[id.number()].ty
    }

    /// When a node's value is known.
    pub fn stage(&self, id: NodeId) -> Stage {
        self.facts[id.number()].stage
    }

    /// Whether a node's value changes with the parameters.
    pub fn is_parametric(&self, id: NodeId) -> bool {
        self.stage(id) == Stage::Parameter
    }

    /// Bounds on a node's value, unless it is NaN.
    pub fn range(&self, id: NodeId) -> Range {
        self.facts[id.number()].range
    }

    /// The length of the longest chain of operations that ends in a node.
    pub fn height(&self, id: NodeId) -> usize {
        self.facts[id.number()].height as usize
    }

    /// The loops, variables and arrays that a node depends on, in order.
    #[inline]
    pub fn binders(&self, id: NodeId) -> &[Binder] {
        &self.facts[id.number()].binders
    }

    /// Whether a node depends on a binder.
    pub fn depends(&self, id: NodeId, binder: Binder) -> bool {
        self.binders(id).binary_search(&binder).is_ok()
    }

    /// Whether a node depends on any of these binders.
    pub fn depends_on_any(&self, id: NodeId, binders: &Set<Binder>) -> bool {
        self.binders(id).iter().any(|binder| binders.contains(binder))
    }

    /// Whether a node changes from one iteration of a loop to the next by its index.
    pub fn varies(&self, id: NodeId, over: LoopId) -> bool {
        self.depends(id, Binder::Loop(over))
    }

    /// The loops whose indices a node uses.
    pub fn loops_of(&self, id: NodeId) -> impl Iterator<Item = LoopId> + '_ {
        self.binders(id).iter().map_while(|binder| match binder {
            Binder::Loop(over) => Some(*over),
            _ => None,
        })
    }

    /// The loops that `nodes` use, with those that their bounds use, each after those it needs.
    pub fn enclosing_loops(&self, nodes: &[NodeId]) -> Vec<LoopId> {
        let mut loops: Vec<LoopId> = nodes.iter().flat_map(|&node| self.loops_of(node)).collect();
        for over in loops.clone() {
            let Loop { from, to } = self.bounds(over);
            loops.extend(self.enclosing_loops(&[from, to]));
        }
        loops.sort_unstable();
        loops.dedup();
        loops
    }

    /// A loop over `from..to` with an index of its own.
    pub fn new_loop(&mut self, from: NodeId, to: NodeId) -> LoopId {
        self.loops.push(Loop { from, to });
        LoopId(self.loops.len() as u32 - 1)
    }

    /// A loop's bounds.
    pub fn bounds(&self, over: LoopId) -> Loop {
        self.loops[over.number()]
    }

    /// Adds an array to the table.
    pub fn new_array(&mut self, array: Array) -> ArrayId {
        self.arrays.push(array);
        ArrayId(self.arrays.len() as u32 - 1)
    }

    /// An array's description.
    #[inline]
    pub fn array(&self, array: ArrayId) -> &Array {
        &self.arrays[array.number()]
    }

    /// The same, to change. Nodes that already read the array keep their facts.
    pub fn array_mut(&mut self, array: ArrayId) -> &mut Array {
        &mut self.arrays[array.number()]
    }

    /// Every array.
    pub fn arrays(&self) -> impl Iterator<Item = (ArrayId, &Array)> {
        (0..).map(ArrayId).zip(&self.arrays)
    }

    /// A variable for a read of `array`.
    pub fn new_var(&mut self, array: ArrayId) -> VarId {
        self.vars.push(array);
        VarId(self.vars.len() as u32 - 1)
    }

    /// The array whose facts hold for a variable.
    pub fn source(&self, var: VarId) -> ArrayId {
        self.vars[var.number()]
    }

    /// A statement that reads an element, and the node of what it finds.
    pub fn read(&mut self, array: ArrayId, index: Vec<NodeId>) -> (Statement, NodeId) {
        let var = self.new_var(array);
        (Statement::Read { var, array, index }, self.var(var))
    }

    /// The nodes that a statement needs before it can start: its own, its bounds and its shapes.
    pub fn roots(&self, statement: &Statement) -> Vec<NodeId> {
        match statement {
            Statement::Declare(array) => self.array(*array).shape.clone(),
            Statement::For { over, .. } => vec![self.bounds(*over).from, self.bounds(*over).to],
            _ => statement.nodes(),
        }
    }

    /// The roots of every statement in a block, however deep.
    pub fn all_roots(&self, block: &[Statement]) -> Vec<NodeId> {
        let mut roots = Vec::new();
        visit(block, &mut |statement| roots.extend(self.roots(statement)));
        roots
    }

    /// The nodes under `roots`, operands first, without looking below those that `enter` refuses.
    pub fn reachable(&self, roots: &[NodeId], enter: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
        let (mut seen, mut stack) = (Set::default(), roots.to_vec());
        while let Some(node) = stack.pop() {
            if seen.insert(node) && enter(node) {
                stack.extend(self.children(node));
            }
        }
        let mut nodes: Vec<NodeId> = seen.into_iter().collect();
        nodes.sort_unstable();
        nodes
    }
}
