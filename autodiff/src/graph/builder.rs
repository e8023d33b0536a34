//! Writes statements in order, and holds arrays as formulas until they need memory.

use super::{
    Array, ArrayId, Binder, Block, Call, Graph, IntOp, LoopId, Map, NodeId, Op, Reduction, Routine,
    Set, Stage, Statement, Type,
};

/// An array as a formula of its positions; with no axes, a scalar.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// One loop from zero for each axis.
    pub axes: Vec<LoopId>,
    /// The element at the indices of those loops.
    pub element: NodeId,
}

impl From<NodeId> for View {
    fn from(element: NodeId) -> Self {
        Self { axes: Vec::new(), element }
    }
}

impl Graph {
    /// A loop over `0..length`.
    pub fn axis(&mut self, length: NodeId) -> LoopId {
        let zero = self.int(0);
        self.new_loop(zero, length)
    }

    /// A loop for each axis of a shape, and their indices.
    pub fn axes(&mut self, shape: &[NodeId]) -> (Vec<LoopId>, Vec<NodeId>) {
        let axes: Vec<LoopId> = shape.iter().map(|&length| self.axis(length)).collect();
        let index = axes.iter().map(|&axis| self.index(axis)).collect();
        (axes, index)
    }

    /// The lengths of a view's axes.
    pub fn shape(&self, view: &View) -> Vec<NodeId> {
        view.axes.iter().map(|&axis| self.bounds(axis).to).collect()
    }

    /// The whole of an array that will not be written again.
    pub fn view(&mut self, array: ArrayId) -> View {
        let (axes, index) = self.axes(&self.array(array).shape.clone());
        View { axes, element: self.load(array, index) }
    }

    /// The part of a view at positions, known to be in range, on its first axes.
    pub fn part(&mut self, view: &View, index: &[NodeId]) -> View {
        let (axes, inner) = self.axes(&self.shape(view)[index.len()..]);
        let positions = index.iter().chain(&inner).copied();
        let indices: Vec<_> = view.axes.iter().copied().zip(positions).collect();
        View { axes, element: self.substitute(view.element, &indices) }
    }

    /// One element of a view. A scalar ignores the index.
    pub fn at(&mut self, view: &View, index: &[NodeId]) -> NodeId {
        self.part(view, &index[..view.axes.len()]).element
    }

    /// The array that a view shows whole and in order, if there is one.
    pub fn backing(&mut self, view: &View) -> Option<ArrayId> {
        let mut element = view.element;
        if self.op(element) == Op::ToInt && self.is_whole(self.operands(element)[0]) {
            element = self.operands(element)[0];
        }
        let Op::Load(array) = self.op(element) else { return None };
        let index: Vec<NodeId> = view.axes.iter().map(|&axis| self.index(axis)).collect();
        (self.operands(element) == index && self.array(array).shape == self.shape(view))
            .then_some(array)
    }
}

#[derive(Default)]
struct Scope {
    over: Option<LoopId>,
    block: Block,
    /// The pure calls made in this block, and their results.
    calls: Vec<(Routine, Vec<ArrayId>, Vec<View>)>,
}

/// A graph and the blocks that are open in it.
pub struct Builder {
    /// The graph.
    pub graph: Graph,
    scopes: Vec<Scope>,
    /// The scope of each binder; those that are absent belong to the outermost.
    depths: Map<Binder, usize>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new(Graph::default())
    }
}

impl Builder {
    /// A builder with an empty outermost block.
    pub fn new(graph: Graph) -> Self {
        Self { graph, scopes: vec![Scope::default()], depths: Map::default() }
    }

    /// The graph and the outermost block.
    pub fn finish(mut self) -> (Graph, Block) {
        (self.graph, self.scopes.swap_remove(0).block)
    }

    /// The number of open blocks, not counting the outermost.
    pub fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    /// The innermost block that any of the nodes depends on.
    pub fn depth_of(&self, nodes: &[NodeId]) -> usize {
        let binders = nodes.iter().flat_map(|&node| self.graph.binders(node));
        binders.filter_map(|binder| self.depths.get(binder)).copied().max().unwrap_or(0)
    }

    /// The open loops below `depth`, outermost first.
    pub fn loops_below(&self, depth: usize) -> Vec<LoopId> {
        self.scopes[depth + 1..].iter().filter_map(|scope| scope.over).collect()
    }

    /// Appends a statement to the innermost block.
    pub fn push(&mut self, statement: Statement) {
        let depth = self.depth();
        match statement {
            Statement::Declare(array) => self.depths.insert(Binder::Array(array), depth),
            Statement::Read { var, .. } => self.depths.insert(Binder::Var(var), depth),
            _ => None,
        };
        self.scopes[depth].block.push(statement);
    }

    /// Runs `build` as if the blocks below `depth` were not open, so that it writes before them.
    pub fn at_depth<R>(&mut self, depth: usize, build: impl FnOnce(&mut Self) -> R) -> R {
        let inner = self.scopes.split_off(depth + 1);
        let result = build(self);
        self.scopes.extend(inner);
        result
    }

    /// Opens the body of a loop, or of a function that is lent these arrays.
    pub fn open(&mut self, over: Option<LoopId>, lent: &[ArrayId]) {
        self.scopes.push(Scope { over, ..Scope::default() });
        let binders =
            over.map(Binder::Loop).into_iter().chain(lent.iter().map(|&a| Binder::Array(a)));
        self.depths.extend(binders.map(|binder| (binder, self.scopes.len() - 1)));
    }

    /// Closes the innermost block and returns it.
    pub fn close(&mut self) -> Block {
        if let Some(over) = self.scopes.last().and_then(|scope| scope.over) {
            // The loop may live on as the axis of a view, which stands in no block.
            self.depths.remove(&Binder::Loop(over));
        }
        self.scopes.pop().map(|scope| scope.block).unwrap_or_default()
    }

    /// Makes an array and declares it here.
    pub fn declare(&mut self, array: Array) -> ArrayId {
        let array = self.graph.new_array(array);
        self.push(Statement::Declare(array));
        array
    }

    /// Reads an element as it is at this point.
    pub fn read(&mut self, array: ArrayId, index: Vec<NodeId>) -> NodeId {
        let (statement, value) = self.graph.read(array, index);
        self.push(statement);
        value
    }

    /// The description of an array that will hold `element` and nothing else.
    pub fn array_for(&self, name: &str, shape: Vec<NodeId>, element: NodeId) -> Array {
        let ty = self.graph.ty(element);
        Array {
            whole: ty != Type::Real,
            range: if ty == Type::Bool { super::Range::UNIT } else { self.graph.range(element) },
            indexes: self.graph.indexed_length(element),
            ..Array::new(name, shape, self.graph.stage(element))
        }
    }

    /// Closes the innermost loop, whose body gave `inner`, and returns the array of those values.
    ///
    /// The shape of `inner` must not depend on the loop.
    pub fn close_into_view(&mut self, over: LoopId, inner: &View) -> View {
        let mut body = self.close();
        let local: Set<Binder> = body.iter().flat_map(Statement::binders).collect();
        let (count, iteration) = (self.graph.trip_count(over), self.graph.iteration(over));
        let from = self.graph.bounds(over).from;
        // A count that is not clamped compares equal to the sizes that it is made of.
        let length = self.graph.integer(IntOp::Sub, self.graph.bounds(over).to, from);
        let length = if self.graph.loops_of(length).next().is_some() { count } else { length };
        if !self.graph.depends_on_any(inner.element, &local) {
            if !body.is_empty() {
                self.push(Statement::each(over, body));
            }
            let axis = self.graph.axis(length);
            let position = self.graph.index(axis);
            let position = self.graph.integer(IntOp::Add, position, from);
            let element = self.graph.substitute(inner.element, &[(over, position)]);
            return View { axes: [&[axis], inner.axes.as_slice()].concat(), element };
        }
        let shape = [vec![length], self.graph.shape(inner)].concat();
        let array = self.declare(self.array_for("map", shape, inner.element));
        body.push(self.copying(array, &[iteration], inner));
        self.push(Statement::each(over, body));
        self.typed_view(array, self.graph.ty(inner.element))
    }

    /// Closes the innermost loop, whose body gave the real `term`, and returns its reduction.
    pub fn close_into_reduction(
        &mut self,
        reduction: Reduction,
        over: LoopId,
        term: NodeId,
    ) -> NodeId {
        if self.scopes[self.depth()].block.is_empty() {
            self.close();
            return self.graph.reduce(reduction, over, term);
        }
        let terms = self.close_into_view(over, &term.into());
        self.graph.reduce(reduction, terms.axes[0], terms.element)
    }

    /// A statement that copies a view into the part of `array` at `index`.
    pub fn copying(&mut self, array: ArrayId, index: &[NodeId], view: &View) -> Statement {
        let (axes, inner) = self.graph.axes(&self.graph.shape(view));
        let element = self.graph.at(view, &inner);
        let element = self.graph.as_real(element);
        Statement::set(array, [index, &inner].concat(), element).inside(&axes)
    }

    /// The whole of an array, with elements of this type.
    pub fn typed_view(&mut self, array: ArrayId, ty: Type) -> View {
        let View { axes, element } = self.graph.view(array);
        View { axes, element: self.graph.as_type(ty, element) }
    }

    /// The outermost block in which a view can be computed.
    pub fn depth_of_view(&self, view: &View) -> usize {
        self.depth_of(&[self.graph.shape(view), vec![view.element]].concat())
    }

    /// Copies a view into a new array, in the outermost block where that can be done.
    pub fn copy(&mut self, name: &str, view: &View, stage: Stage) -> ArrayId {
        self.at_depth(self.depth_of_view(view), |this| {
            let mut array = this.array_for(name, this.graph.shape(view), view.element);
            array.stage = array.stage.max(stage);
            let array = this.declare(array);
            let copy = this.copying(array, &[], view);
            this.push(copy);
            array
        })
    }

    /// The same elements, in memory, so that using one twice does not compute it twice.
    pub fn stored(&mut self, name: &str, view: &View) -> View {
        let plain = |op: Op| matches!(op, Op::Load(_) | Op::Real(_) | Op::Int(_));
        if view.axes.is_empty()
            || plain(self.graph.op(view.element))
            || self.graph.backing(view).is_some()
        {
            return view.clone();
        }
        let array = self.copy(name, view, Stage::Data);
        self.typed_view(array, self.graph.ty(view.element))
    }

    /// Calls a pure routine, in the outermost block where that can be done.
    pub fn call(
        &mut self,
        routine: Routine,
        scalars: &[NodeId],
        inputs: &[&View],
        shapes: &[Vec<NodeId>],
    ) -> Vec<View> {
        let depth = inputs.iter().map(|view| self.depth_of_view(view)).max().unwrap_or(0);
        let stage = inputs.iter().map(|view| self.graph.stage(view.element)).max();
        self.at_depth(depth.max(self.depth_of(scalars)), |this| {
            let arrays: Option<Vec<_>> =
                inputs.iter().map(|view| this.graph.backing(view)).collect();
            let depth = this.depth();
            let same = |(earlier, operands, _): &&(_, _, _)| {
                *earlier == routine && Some(operands) == arrays.as_ref()
            };
            if let Some((.., outputs)) = this.scopes[depth].calls.iter().find(same) {
                return outputs.clone();
            }
            let (call, outputs) =
                this.prepare_call(routine, scalars, inputs, shapes, stage.unwrap_or(Stage::Data));
            this.scopes[depth]
                .calls
                .extend(arrays.map(|arrays| (routine, arrays, outputs.clone())));
            this.push(Statement::Call(Box::new(call)));
            outputs
        })
    }

    /// Puts the operands of a call in memory and declares its outputs. The caller pushes it.
    pub fn prepare_call(
        &mut self,
        routine: Routine,
        scalars: &[NodeId],
        views: &[&View],
        shapes: &[Vec<NodeId>],
        stage: Stage,
    ) -> (Call, Vec<View>) {
        let mut inputs = Vec::new();
        for view in views {
            // Adjoints are added to each input, so none may stand twice. Data that lives for one
            // iteration is gone by the time that the parameters are known.
            let fits = |this: &Self, array: ArrayId| {
                let lasting =
                    this.graph.array(array).stage == stage || this.depth_of_view(view) == 0;
                lasting && !inputs.contains(&array) && !view.axes.is_empty()
            };
            let array = self.graph.backing(view).filter(|&array| fits(self, array));
            let least = if self.depth_of_view(view) == 0 { Stage::Data } else { stage };
            inputs.push(array.unwrap_or_else(|| self.copy("operand", view, least)));
        }
        let outputs: Vec<ArrayId> = shapes
            .iter()
            .map(|shape| self.declare(Array::new("result", shape.clone(), stage)))
            .collect();
        let results = outputs.iter().map(|&array| self.graph.view(array)).collect();
        let scalars = scalars.iter().map(|&scalar| self.graph.as_real(scalar)).collect();
        (Call { routine, reverse: None, scalars, inputs, outputs, system: None }, results)
    }

    /// The running sums of a vector.
    pub fn cumulative_sum(&mut self, vector: &View) -> View {
        self.at_depth(self.depth_of_view(vector), |this| {
            let (ty, shape) = (this.graph.ty(vector.element), this.graph.shape(vector));
            let mut sums = this.array_for("sums", shape.clone(), vector.element);
            let total = this.declare(Array::new("total", Vec::new(), sums.stage).zeroed());
            let low = if sums.range.low >= 0.0 { sums.range.low } else { f64::NEG_INFINITY };
            (sums.range, sums.indexes) = (super::Range::new(low, f64::INFINITY), None);
            let sums = this.declare(sums);
            let (axes, index) = this.graph.axes(&shape);
            let (read, before) = this.graph.read(total, Vec::new());
            let element = this.graph.at(vector, &index);
            let element = this.graph.as_real(element);
            let after = this.graph.add(before, element);
            let writes =
                [Statement::set(total, Vec::new(), after), Statement::set(sums, index, after)];
            this.push(Statement::each(axes[0], [read].into_iter().chain(writes).collect()));
            this.typed_view(sums, if ty == Type::Real { ty } else { Type::Int })
        })
    }
}
