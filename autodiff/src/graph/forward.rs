//! Forward mode: runs a tangent beside every value, on the slopes that `linearise` gives.

use super::{
    Array, ArrayId, Block, Builder, Call, Graph, Home, IntOp, Map, NodeId, Op, Reduction, Routine,
    Stage, Statement, System, VarId, View,
};

/// Adds tangents to a block. `tangents` pairs each array that the block does not declare with its
/// tangent, and the tangent of every term is added to the cell `total`.
pub fn forward(
    graph: &mut Graph,
    block: &[Statement],
    tangents: Map<ArrayId, ArrayId>,
    total: ArrayId,
) -> Block {
    let builder = Builder::new(std::mem::take(graph));
    let mut sweep =
        Sweep { builder, arrays: tangents, vars: Map::default(), nodes: Map::default(), total };
    sweep.block(block);
    let block;
    (*graph, block) = sweep.builder.finish();
    block
}

struct Sweep {
    builder: Builder,
    arrays: Map<ArrayId, ArrayId>,
    vars: Map<VarId, NodeId>,
    nodes: Map<NodeId, NodeId>,
    total: ArrayId,
}

impl Sweep {
    fn tangent(&mut self, node: NodeId) -> NodeId {
        let zero = self.builder.graph.real(0.0);
        if let Some(&known) = self.nodes.get(&node) {
            return known;
        }
        let operands = self.builder.graph.operands(node).to_vec();
        let tangent = match self.builder.graph.op(node) {
            _ if !self.builder.graph.is_active(node) => zero,
            Op::Var(var) => *self.vars.get(&var).unwrap_or(&zero),
            Op::Load(array) => self
                .arrays
                .get(&array)
                .map_or(zero, |&array| self.builder.graph.load(array, operands)),
            Op::Reduce(Reduction::Sum, over) => {
                let body = self.tangent(operands[0]);
                self.builder.graph.reduce(Reduction::Sum, over, body)
            }
            _ => self.builder.graph.linearise(node).into_iter().fold(zero, |sum, slope| {
                let (change, graph) = (self.tangent(slope.operand), &mut self.builder.graph);
                // What does not move contributes nothing, even where its partial is infinite.
                let moves = graph.as_bool(change);
                let (mask, share) =
                    (graph.and(slope.mask, moves), graph.mul(slope.partial, change));
                let share = graph.masked(mask, share);
                graph.add(sum, share)
            }),
        };
        self.nodes.insert(node, tangent);
        tangent
    }

    fn declare_tangent(&mut self, array: ArrayId) -> ArrayId {
        let Array { name, shape, .. } = self.builder.graph.array(array).clone();
        let tangent = self
            .builder
            .declare(Array::new(&format!("t_{name}"), shape, Stage::Parameter).zeroed());
        self.arrays.insert(array, tangent);
        tangent
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            if let Statement::For { over, backwards, body } = statement {
                self.builder.open(Some(*over), &[]);
                self.block(body);
                let body = self.builder.close();
                self.builder.push(Statement::For { over: *over, backwards: *backwards, body });
                continue;
            }
            self.builder.push(statement.clone());
            match statement {
                Statement::Declare(array)
                    if self.builder.graph.array(*array).stage == Stage::Parameter =>
                {
                    self.declare_tangent(*array);
                }
                Statement::Read { var, array, index } if self.arrays.contains_key(array) => {
                    self.vars.insert(*var, self.builder.read(self.arrays[array], index.clone()));
                }
                Statement::Write { array, index, value, mode }
                    if self.arrays.contains_key(array) =>
                {
                    let value = self.tangent(*value);
                    self.builder.push(Statement::Write {
                        array: self.arrays[array],
                        index: index.clone(),
                        value,
                        mode: *mode,
                    });
                }
                Statement::Term { value, .. } => {
                    let value = self.tangent(*value);
                    self.builder.push(Statement::add(self.total, Vec::new(), value));
                }
                Statement::Call(call) if self.arrays.contains_key(&call.outputs[0]) => {
                    self.call(call)
                }
                _ => {}
            }
        }
    }

    /// An array and its tangent, each as a matrix; a vector is one column.
    fn pair(&mut self, array: ArrayId) -> [View; 2] {
        let mut value = self.builder.graph.view(array);
        while value.axes.len() < 2 {
            let one = self.builder.graph.int(1);
            value.axes.push(self.builder.graph.axis(one));
        }
        let tangent = View { element: self.tangent(value.element), axes: value.axes.clone() };
        [value, tangent]
    }

    /// The matrix shaped like `like` whose entries `entry` gives.
    fn matrix(
        &mut self,
        like: &View,
        entry: impl FnOnce(&mut Graph, NodeId, NodeId) -> NodeId,
    ) -> View {
        let graph = &mut self.builder.graph;
        let (axes, index) = graph.axes(&graph.shape(like));
        View { axes, element: entry(graph, index[0], index[1]) }
    }

    fn combine(
        &mut self,
        a: &View,
        b: &View,
        op: fn(&mut Graph, NodeId, NodeId) -> NodeId,
    ) -> View {
        self.matrix(a, |graph, i, j| {
            let (a, b) = (graph.at(a, &[i, j]), graph.at(b, &[i, j]));
            op(graph, a, b)
        })
    }

    /// The lower triangle, with the diagonal times `diagonal`.
    fn lower(&mut self, matrix: &View, diagonal: f64) -> View {
        self.matrix(matrix, |graph, i, j| {
            let (entry, factor) = (graph.at(matrix, &[i, j]), graph.real(diagonal));
            let (on, below, scaled) =
                (graph.equal(i, j), graph.less(j, i), graph.mul(entry, factor));
            let off = graph.masked(below, entry);
            graph.select(on, scaled, off)
        })
    }

    fn call(&mut self, call: &Call) {
        let transposed = |view: &View| View { axes: vec![view.axes[1], view.axes[0]], ..*view };
        let inputs: Vec<[View; 2]> = call.inputs.iter().map(|&array| self.pair(array)).collect();
        let [result, _] = self.pair(call.outputs[0]);
        let tangent = match (&call.routine, inputs.as_slice()) {
            (Routine::MatrixProduct, [[a, da], [b, db]]) => {
                let (left, right) = (self.builder.product(da, b), self.builder.product(a, db));
                self.combine(&left, &right, Graph::add)
            }
            (routine @ (Routine::Solve | Routine::SolveLower), [[a, da], [_, db]]) => {
                let da = if *routine == Routine::Solve { da.clone() } else { self.lower(da, 1.0) };
                let moved = self.builder.product(&da, &result);
                let right = self.combine(db, &moved, Graph::sub);
                self.builder.solve(*routine, a, &right)
            }
            (Routine::Cholesky, [[_, da]]) => {
                // dL = L lower(L^-1 dA L^-T), with the diagonal halved (Murray, 2016).
                let half = self.lower(da, 0.5);
                let symmetric = self.combine(&half, &transposed(&half), Graph::add);
                let once = self.builder.solve(Routine::SolveLower, &result, &symmetric);
                let twice = self.builder.solve(Routine::SolveLower, &result, &transposed(&once));
                let inner = self.lower(&twice, 0.5);
                self.builder.product(&result, &inner)
            }
            (Routine::LnDet, [[a, da]]) => {
                let (ratio, graph) =
                    (self.builder.solve(Routine::Solve, a, da), &mut self.builder.graph);
                let (axes, index) = graph.axes(&graph.shape(a)[..1]);
                let diagonal = graph.at(&ratio, &[index[0], index[0]]);
                graph.reduce(Reduction::Sum, axes[0], diagonal).into()
            }
            (Routine::HiddenMarkov, _) => {
                let mut sum = self.builder.graph.real(0.0);
                for ([_, change], &partials) in inputs.iter().zip(&call.outputs[1..]) {
                    let [partials, _] = self.pair(partials);
                    let shares = self.combine(&partials, change, Graph::mul);
                    let share =
                        self.builder.graph.reduce_all(Reduction::Sum, &shares.axes, shares.element);
                    sum = self.builder.graph.add(sum, share);
                }
                sum.into()
            }
            (Routine::Ode { .. }, _) => self.sensitivities(call),
            _ => return,
        };
        let (tangents, graph) = (self.arrays[&call.outputs[0]], &mut self.builder.graph);
        let (axes, index) = graph.axes(&graph.array(tangents).shape.clone());
        let padded = [index.as_slice(), &[graph.int(0); 2]].concat();
        let write = Statement::set(tangents, index, graph.at(&tangent, &padded)).inside(&axes);
        self.builder.push(write);
    }

    /// An array, then its tangent, as one vector.
    fn stacked(&mut self, array: ArrayId) -> View {
        let ([value, tangent], graph) = (self.pair(array), &mut self.builder.graph);
        let (length, zero) = (graph.shape(&value)[0], graph.int(0));
        let both = graph.integer(IntOp::Add, length, length);
        let (axes, index) = graph.axes(&[both]);
        let (first, at) =
            (graph.less(index[0], length), graph.integer(IntOp::Rem, index[0], length));
        let (value, tangent) = (graph.at(&value, &[at, zero]), graph.at(&tangent, &[at, zero]));
        View { axes, element: graph.select(first, value, tangent) }
    }

    /// Solves the system together with its tangent, as one of twice the size.
    fn sensitivities(&mut self, call: &Call) -> View {
        let Some(System { lent, body }) = &call.system else { unreachable!("an ODE has a system") };
        let [start, captured] = [0, 1].map(|k| self.stacked(call.inputs[k]));
        let graph = &mut self.builder.graph;
        let [states, held] = [&start, &captured].map(|view| graph.shape(view)[0]);
        let lend = |length| Array::new("stacked", vec![length], Stage::Parameter).at(Home::Solver);
        let wide = [states, held, states].map(|length| graph.new_array(lend(length)));
        let wide_lent = [&lent[..1], &wide].concat();
        self.builder.open(None, &wide_lent);
        let mut copies = Vec::new();
        for (&narrow, wide) in lent[1..].iter().zip(wide) {
            self.builder.push(Statement::Declare(narrow));
            let (tangent, graph) = (self.declare_tangent(narrow), &mut self.builder.graph);
            let length = graph.array(narrow).shape[0];
            let (axes, index) = graph.axes(&[length]);
            let beyond = vec![graph.integer(IntOp::Add, index[0], length)];
            for (array, there) in [(narrow, index.clone()), (tangent, beyond)] {
                copies.push(
                    match narrow == lent[3] {
                        true => Statement::set(wide, there, graph.load(array, index.clone())),
                        false => Statement::set(array, index.clone(), graph.load(wide, there)),
                    }
                    .inside(&axes),
                );
            }
        }
        copies.drain(..4).for_each(|copy| self.builder.push(copy));
        self.block(body);
        let system = System { lent: wide_lent, body: [self.builder.close(), copies].concat() };
        let (times, shape) = (
            self.builder.graph.view(call.inputs[2]),
            self.builder.graph.array(call.outputs[0]).shape.clone(),
        );
        let scalars = [&[states, shape[0], held], &call.scalars[3..]].concat();
        let (mut wide_call, results) = self.builder.prepare_call(
            call.routine,
            &scalars,
            &[&start, &captured, &times],
            &[vec![shape[0], states]],
            Stage::Parameter,
        );
        wide_call.system = Some(system);
        self.builder.push(Statement::Call(Box::new(wide_call)));
        let (axes, index) = self.builder.graph.axes(&shape);
        let beyond = self.builder.graph.integer(IntOp::Add, index[1], shape[1]);
        View { axes, element: self.builder.graph.at(&results[0], &[index[0], beyond]) }
    }
}
