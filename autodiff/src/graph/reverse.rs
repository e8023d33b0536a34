//! Reverse mode: transposes the slopes that `linearise` gives, and runs the statements backwards.
//!
//! The terms of the target are left out of the forward sweep. Their adjoint is known to be 1, so
//! the reverse sweep computes each one's value and derivatives together. A loop that only adds to
//! the target therefore runs once and stores nothing.

use super::adjoint::Adjoint;
use super::tame::Tameness;
use super::tape::Tapes;
use super::{
    Array, ArrayId, Binder, Block, Call, Graph, Home, LoopId, Map, Mode, NodeId, Op, Reduction,
    Rewriter, Set, Stage, Statement, System,
};
use std::collections::BTreeMap;
use std::mem;

/// A differentiated block.
pub struct Derivatives {
    /// Adds the target's terms to it, and its derivatives to the adjoints.
    pub block: Block,
    /// Data-stage statements that must run before it, once.
    pub prepare: Block,
}

/// Differentiates the sum that `block` adds to the cell `target`.
///
/// `adjoints` pairs each array that the block does not declare with the array to which its
/// derivatives are added. Loop bounds and shapes may use only data that was ready beforehand.
pub fn reverse(
    graph: &mut Graph,
    block: &[Statement],
    target: Option<ArrayId>,
    adjoints: Map<ArrayId, ArrayId>,
) -> Derivatives {
    let mut tapes = Tapes::default();
    let recorded = tapes.record(graph, block, target, &mut Vec::new());
    let mut forward = tapes.replay(&recorded, &|binder| Some(binder) != target.map(Binder::Array));
    let (tame, overwritten) = (Tameness::of(graph, block), overwritten(graph, block));
    let mut sweep = Sweep { graph, target, adjoints, tapes, tame, overwritten };
    let mut scope = Scope::default();
    sweep.block(&recorded, &mut scope);
    sweep.propagate(&mut scope, &|_, _| true);
    let Sweep { tapes, .. } = sweep;
    forward.extend(Rewriter::new(tapes.saved).block(graph, &scope.statements));
    Derivatives { block: forward, prepare: tapes.prepare }
}

/// The arrays in which a `Set` may replace an earlier value.
fn overwritten(graph: &mut Graph, block: &[Statement]) -> Set<ArrayId> {
    fn walk(
        graph: &mut Graph,
        block: &[Statement],
        loops: &mut Vec<LoopId>,
        seen: &mut Map<ArrayId, (usize, bool)>,
        found: &mut Set<ArrayId>,
    ) {
        for statement in block {
            match statement {
                Statement::Declare(array) => drop(seen.insert(*array, (loops.len(), false))),
                Statement::For { over, body, .. } => {
                    loops.push(*over);
                    walk(graph, body, loops, seen, found);
                    loops.pop();
                }
                Statement::Write { array, index, .. } if !graph.array(*array).write_once => {
                    let (depth, written) = seen.entry(*array).or_default();
                    let own_element = |graph: &mut Graph, over: LoopId| {
                        index.iter().any(|&at| {
                            graph
                                .offset_from(at, over)
                                .is_some_and(|offset| graph.loops_of(offset).next().is_none())
                        })
                    };
                    let distinct = loops[*depth..].iter().all(|&over| own_element(graph, over));
                    if mem::replace(written, true) || !distinct {
                        found.insert(*array);
                    }
                }
                Statement::Read { array, .. } => drop(found.insert(*array)),
                _ => {}
            }
        }
    }
    let mut found = Set::default();
    walk(graph, block, &mut Vec::new(), &mut Map::default(), &mut found);
    found
}

/// The reverse of one block, as it is written.
#[derive(Default)]
struct Scope {
    /// What comes into being in each iteration; `None` outside any loop.
    local: Option<Set<Binder>>,
    /// Adjoints that have not been passed on to their nodes' operands.
    pending: BTreeMap<NodeId, Adjoint>,
    statements: Block,
}

impl Scope {
    fn is_invariant(&self, graph: &Graph, node: NodeId) -> bool {
        match &self.local {
            Some(local) => !graph.depends_on_any(node, local),
            None => graph.constant(node).is_some(),
        }
    }

    fn contribute(&mut self, graph: &mut Graph, node: NodeId, adjoint: Adjoint) {
        if graph.is_active(node) && !graph.is(adjoint.mask, 0.0) {
            let sum =
                self.pending.get(&node).map_or(adjoint, |earlier| earlier.plus(graph, adjoint));
            self.pending.insert(node, sum);
        }
    }

    fn read(&mut self, graph: &mut Graph, array: ArrayId, index: &[NodeId]) -> NodeId {
        let (read, value) = graph.read(array, index.to_vec());
        if let Some(local) = &mut self.local {
            local.extend(read.binders());
        }
        self.statements.push(read);
        value
    }
}

struct Sweep<'a> {
    graph: &'a mut Graph,
    target: Option<ArrayId>,
    adjoints: Map<ArrayId, ArrayId>,
    tapes: Tapes,
    tame: Tameness,
    overwritten: Set<ArrayId>,
}

impl Sweep<'_> {
    fn new_adjoint(&mut self, array: ArrayId, home: Home) -> ArrayId {
        let Array { name, shape, .. } = self.graph.array(array).clone();
        self.graph
            .new_array(Array::new(&format!("d_{name}"), shape, Stage::Parameter).zeroed().at(home))
    }

    fn block(&mut self, block: &[Statement], scope: &mut Scope) {
        for statement in block {
            if let &Statement::Declare(array) = statement
                && self.graph.array(array).stage == Stage::Parameter
                && !self.tapes.arrays.contains(&array)
            {
                let adjoint = self.new_adjoint(array, Home::Local);
                self.adjoints.insert(array, adjoint);
                scope.statements.push(Statement::Declare(adjoint));
            }
        }
        for statement in block.iter().rev() {
            let written: Set<Binder> = statement.written().into_iter().map(Binder::Array).collect();
            self.propagate(scope, &|graph, node| graph.depends_on_any(node, &written));
            match statement {
                Statement::Write { array, value, .. } if Some(*array) == self.target => {
                    scope.statements.push(statement.clone());
                    let one = self.graph.real(1.0);
                    let seed = Adjoint::of(self.graph, one);
                    scope.contribute(self.graph, *value, seed);
                }
                Statement::Write { array, index, value, mode } => {
                    self.write(*array, index, *value, *mode, scope)
                }
                Statement::Read { var, array, index } => {
                    let (value, binder) = (self.graph.var(*var), Binder::Var(*var));
                    self.propagate(scope, &|graph, node| {
                        node != value && graph.depends(node, binder)
                    });
                    if let Some(adjoint) = scope.pending.remove(&value) {
                        self.scatter(*array, index.clone(), adjoint, scope);
                    }
                }
                Statement::For { over, backwards, body } => {
                    let local = statement.binders();
                    let statements = self.tapes.replay(body, &|binder| local.contains(&binder));
                    let mut inner = Scope { local: Some(local), statements, ..Scope::default() };
                    self.block(body, &mut inner);
                    self.close_loop(*over, !backwards, inner, scope);
                }
                Statement::Call(call) => self.call(call, scope),
                _ => {}
            }
        }
    }

    fn write(
        &mut self,
        array: ArrayId,
        index: &[NodeId],
        value: NodeId,
        mode: Mode,
        scope: &mut Scope,
    ) {
        let Some(&adjoints) = self.adjoints.get(&array) else { return };
        let found = scope.read(self.graph, adjoints, index);
        if mode == Mode::Set && self.overwritten.contains(&array) {
            scope.statements.push(Statement::set(adjoints, index.to_vec(), self.graph.real(0.0)));
        }
        let adjoint = Adjoint::from_memory(self.graph, found);
        scope.contribute(self.graph, value, adjoint);
    }

    fn times(&mut self, scope: &Scope, mut adjoint: Adjoint, factor: NodeId) -> Adjoint {
        if !self.tame.holds(self.graph, factor) {
            adjoint = adjoint.guarded(self.graph);
        }
        adjoint.times(self.graph, factor, &|graph, node| scope.is_invariant(graph, node))
    }

    fn scatter(&mut self, array: ArrayId, index: Vec<NodeId>, adjoint: Adjoint, scope: &mut Scope) {
        if let Some(&adjoints) = self.adjoints.get(&array) {
            scope.statements.push(Statement::add(adjoints, index, adjoint.total(self.graph)));
        }
    }

    /// Passes on the adjoints of the nodes that are `ready`, each after all of its users.
    fn propagate(&mut self, scope: &mut Scope, ready: &dyn Fn(&Graph, NodeId) -> bool) {
        let mut below = NodeId(u32::MAX);
        while let Some((&node, &adjoint)) =
            scope.pending.range(..below).rev().find(|(node, _)| ready(self.graph, **node))
        {
            below = node;
            scope.pending.remove(&node);
            match self.graph.op(node) {
                Op::Load(array) => {
                    self.scatter(array, self.graph.operands(node).to_vec(), adjoint, scope)
                }
                Op::Reduce(Reduction::Sum, over) => {
                    let scale = self.graph.mul(adjoint.scale, adjoint.value);
                    let each = Adjoint { scale, value: self.graph.real(1.0), ..adjoint };
                    let body = self.graph.operands(node)[0];
                    let captures = [scale, each.mask, each.witness.unwrap_or(scale)]
                        .iter()
                        .any(|&part| self.graph.varies(part, over));
                    let (over, body) =
                        if captures { self.graph.rebound(over, body) } else { (over, body) };
                    let mut inner = Scope {
                        local: Some(Set::from_iter([Binder::Loop(over)])),
                        ..Scope::default()
                    };
                    inner.contribute(self.graph, body, each);
                    self.close_loop(over, false, inner, scope);
                }
                _ => {
                    for slope in self.graph.linearise(node) {
                        let share = self
                            .times(scope, adjoint, slope.partial)
                            .masked(self.graph, slope.mask);
                        scope.contribute(self.graph, slope.operand, share);
                    }
                }
            }
        }
    }

    /// Ends a reversed loop. Each outer node's adjoint is summed in a cell and passed on after it.
    fn close_loop(&mut self, over: LoopId, backwards: bool, mut inner: Scope, outer: &mut Scope) {
        let local = inner.local.clone().unwrap_or_default();
        self.propagate(&mut inner, &|graph, node| graph.depends_on_any(node, &local));
        let mut sums = Vec::new();
        for (node, adjoint) in mem::take(&mut inner.pending) {
            let cell =
                self.graph.new_array(Array::new("sum", Vec::new(), Stage::Parameter).zeroed());
            outer.statements.push(Statement::Declare(cell));
            let share = self.graph.masked(adjoint.mask, adjoint.value);
            inner.statements.push(Statement::add(cell, Vec::new(), share));
            sums.push((node, cell, adjoint.scale));
        }
        outer.statements.push(Statement::For { over, backwards, body: inner.statements });
        for (node, cell, scale) in sums {
            let sum = outer.read(self.graph, cell, &[]);
            let adjoint = Adjoint::from_memory(self.graph, sum);
            let adjoint = self.times(outer, adjoint, scale);
            outer.contribute(self.graph, node, adjoint);
        }
    }

    fn call(&mut self, call: &Call, scope: &mut Scope) {
        let output_adjoints: Option<Vec<ArrayId>> =
            call.outputs.iter().map(|array| self.adjoints.get(array).copied()).collect();
        let Some(output_adjoints) = output_adjoints else { return };
        let needed = call.inputs.iter().map(|array| self.adjoints.contains_key(array)).collect();
        let mut outputs = Vec::new();
        for &input in &call.inputs {
            outputs.push(self.adjoints.get(&input).copied().unwrap_or_else(|| {
                let unused = self.new_adjoint(input, Home::Local);
                // Nothing reads it, so clearing it would only cost time.
                self.graph.array_mut(unused).zeroed = false;
                scope.statements.push(Statement::Declare(unused));
                unused
            }));
        }
        let system = call.system.as_ref().map(|system| self.pull_back(system));
        scope.statements.push(Statement::Call(Box::new(Call {
            routine: call.routine,
            reverse: Some(needed),
            scalars: call.scalars.clone(),
            inputs: [call.inputs.as_slice(), &call.outputs, &output_adjoints].concat(),
            outputs,
            system,
        })));
    }

    /// Differentiates the sum of the rates, each times the weight that the solver lends.
    fn pull_back(&mut self, system: &System) -> System {
        let &[time, state, captured, rate] = system.lent.as_slice() else {
            unreachable!("a right-hand side is lent four arrays")
        };
        let [weights, d_state, d_captured] =
            [rate, state, captured].map(|array| self.new_adjoint(array, Home::Solver));
        let total =
            self.graph.new_array(Array::new("weighted", Vec::new(), Stage::Parameter).zeroed());
        fn weigh(graph: &mut Graph, block: &mut Block, [rate, weights, total]: [ArrayId; 3]) {
            for statement in block {
                match statement {
                    Statement::Write { array, index, value, .. } if *array == rate => {
                        let weight = graph.load(weights, index.clone());
                        *statement = Statement::add(total, Vec::new(), graph.mul(weight, *value));
                    }
                    _ => statement
                        .body_mut()
                        .into_iter()
                        .for_each(|body| weigh(graph, body, [rate, weights, total])),
                }
            }
        }
        let mut body = system.body.clone();
        weigh(self.graph, &mut body, [rate, weights, total]);
        let adjoints = Map::from_iter([(state, d_state), (captured, d_captured)]);
        let Derivatives { block, prepare } = reverse(self.graph, &body, Some(total), adjoints);
        self.tapes.prepare.extend(prepare);
        let body = [vec![Statement::Declare(total)], block].concat();
        System { lent: vec![time, state, captured, weights, d_state, d_captured], body }
    }
}
