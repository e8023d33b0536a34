//! Splits a model's statements into those that the data decides and the rest.
//!
//! What the rest needs from inside a loop of the first kind is recorded, iteration by iteration.

use probity_autodiff::graph::{
    Array, ArrayId, Block, Graph, Home, IntOp, LoopId, Map, Mode, NodeId, Note, Op, Range,
    Rewriter, Rule, Site, Stage, Statement, VarId, visit,
};

/// Returns the statements on data, and the rest with their terms and checks added to `target`.
/// What the `sites` give as the parts of a term is added to `parts` too.
pub fn separate(
    graph: &mut Graph,
    block: &[Statement],
    sites: &[Site],
    target: ArrayId,
    parts: [ArrayId; 2],
) -> (Block, Block) {
    visit(block, &mut |statement| {
        // Priors that stand under conditions add to their elements, several times over.
        if let Statement::Write { array, mode: Mode::Add, .. } = statement {
            graph.array_mut(*array).write_once = false;
        }
    });
    let recorded = Rewriter::new(Recorded::default());
    let mut separator = Separator { graph, sites, target, parts, recorded, records: Block::new() };
    let (data, rest) = separator.block(block, None);
    ([separator.records, data].concat(), rest)
}

/// Where the values that lived for one iteration can be found afterwards.
#[derive(Default)]
struct Recorded {
    vars: Map<VarId, NodeId>,
    /// The record of an array, where its copy starts there, and its shape.
    arrays: Map<ArrayId, (ArrayId, NodeId, Vec<NodeId>)>,
}

impl Rule for Recorded {
    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        match graph.op(node) {
            Op::Var(var) => self.vars.get(&var).copied().unwrap_or(node),
            Op::Load(array) => self.arrays.get(&array).map_or(node, |(record, start, shape)| {
                let index = graph.operands(node).to_vec();
                let offset = graph.flatten(&index, shape);
                let position = graph.integer(IntOp::Add, *start, offset);
                graph.load(*record, vec![position])
            }),
            _ => node,
        }
    }
}

/// The number of the current iteration of all open loops, as each side spells it.
#[derive(Clone, Copy)]
struct Iteration {
    on_data: NodeId,
    afterwards: NodeId,
}

struct Separator<'a> {
    graph: &'a mut Graph,
    sites: &'a [Site],
    target: ArrayId,
    parts: [ArrayId; 2],
    recorded: Rewriter<Recorded>,
    /// The declarations of the records.
    records: Block,
}

impl Separator<'_> {
    fn is_data(&self, array: ArrayId) -> bool {
        self.graph.array(array).stage != Stage::Parameter
    }

    /// A record for values like the elements of `like`: a cell, or one axis that grows.
    fn record(&mut self, like: &Array, grows: bool) -> ArrayId {
        let (shape, home) = match grows {
            true => (vec![self.graph.int(0)], Home::Growing),
            false => (Vec::new(), Home::Local),
        };
        let record = Array { shape, home, zeroed: true, write_once: true, ..like.clone() };
        let record = self.graph.new_array(record);
        self.records.push(Statement::Declare(record));
        record
    }

    /// Takes `count` consecutive numbers in each iteration, and returns the first of them.
    fn reserve(&mut self, count: NodeId, within: Iteration, data: &mut Block) -> Iteration {
        let counting = Array {
            whole: true,
            range: Range::NON_NEGATIVE,
            ..Array::new("first", Vec::new(), Stage::Data)
        };
        let (taken, firsts) = (self.record(&counting, false), self.record(&counting, true));
        let ((read, first), count) =
            (self.graph.read(taken, Vec::new()), self.graph.as_real(count));
        data.extend([
            read,
            Statement::set(firsts, vec![within.on_data], first),
            Statement::add(taken, Vec::new(), count),
        ]);
        let afterwards = self.graph.load(firsts, vec![within.afterwards]);
        Iteration { on_data: self.graph.as_int(first), afterwards: self.graph.as_int(afterwards) }
    }

    fn iteration(&mut self, over: LoopId, outer: Option<Iteration>, data: &mut Block) -> Iteration {
        let rewritten = self.recorded.over(self.graph, over);
        let (own, trips) = (self.graph.iteration(over), self.graph.trip_count(over));
        let inner = Iteration { on_data: own, afterwards: self.graph.iteration(rewritten) };
        let Some(outer) = outer else { return inner };
        let first = self.reserve(trips, outer, data);
        Iteration {
            on_data: self.graph.integer(IntOp::Add, first.on_data, inner.on_data),
            afterwards: self.graph.integer(IntOp::Add, first.afterwards, inner.afterwards),
        }
    }

    /// Arranges for a loop's own array to be found afterwards, and returns the copying.
    fn record_array(&mut self, array: ArrayId, within: Iteration, data: &mut Block) -> Statement {
        let described = self.graph.array(array).clone();
        let (size, zero) = (self.graph.size(&described.shape), self.graph.int(0));
        let size = self.graph.integer(IntOp::Max, size, zero);
        let (record, start) = (self.record(&described, true), self.reserve(size, within, data));
        let shape = self.recorded.nodes(self.graph, &described.shape);
        self.recorded.rule.arrays.insert(array, (record, start.afterwards, shape));
        let (axes, index) = self.graph.axes(&described.shape);
        let offset = self.graph.flatten(&index, &described.shape);
        let position = self.graph.integer(IntOp::Add, start.on_data, offset);
        Statement::set(record, vec![position], self.graph.load(array, index)).inside(&axes)
    }

    fn block(&mut self, block: &[Statement], within: Option<Iteration>) -> (Block, Block) {
        let (mut data, mut rest, mut copies) = (Block::new(), Block::new(), Block::new());
        for statement in block {
            match statement {
                &Statement::Declare(array) if self.is_data(array) => {
                    data.push(statement.clone());
                    copies.extend(within.map(|within| self.record_array(array, within, &mut data)));
                }
                &Statement::Read { var, array, .. } if self.is_data(array) => {
                    let like = self.graph.array(array).clone();
                    let record = self.record(&like, within.is_some());
                    let [on_data, afterwards] = [
                        Vec::from_iter(within.map(|within| within.on_data)),
                        Vec::from_iter(within.map(|within| within.afterwards)),
                    ];
                    let value = self.graph.var(var);
                    data.extend([statement.clone(), Statement::set(record, on_data, value)]);
                    self.recorded.rule.vars.insert(var, self.graph.load(record, afterwards));
                }
                Statement::For { over, backwards, body } => {
                    let iteration = self.iteration(*over, within, &mut data);
                    let (on_data, others) = self.block(body, Some(iteration));
                    let (backwards, rewritten) =
                        (*backwards, self.recorded.over(self.graph, *over));
                    data.push(Statement::For { over: *over, backwards, body: on_data });
                    rest.push(Statement::For { over: rewritten, backwards, body: others });
                }
                Statement::Check { holds, note } if !self.graph.is_parametric(*holds) => {
                    let note = Note { site: note.site, shown: Vec::new() };
                    data.push(Statement::Check { holds: *holds, note });
                }
                Statement::Check { holds, .. } => {
                    let holds = self.recorded.node(self.graph, *holds);
                    let [zero, rejection] = [0.0, f64::NEG_INFINITY].map(|x| self.graph.real(x));
                    let term = self.graph.select(holds, zero, rejection);
                    rest.push(Statement::add(self.target, Vec::new(), term));
                }
                Statement::Term { value, note } => {
                    let parts = self.sites[note.site as usize].parts.into_iter().flatten();
                    for (value, total) in
                        [(*value, self.target)].into_iter().chain(parts.zip(self.parts))
                    {
                        let term = self.recorded.node(self.graph, value);
                        rest.push(Statement::add(total, Vec::new(), term));
                    }
                }
                _ if statement.outputs().first().is_some_and(|&array| self.is_data(array)) => {
                    data.push(statement.clone());
                }
                _ => {
                    let mut outline = statement.clone();
                    let system = outline.body_mut().map(std::mem::take);
                    let mut rewritten = self.recorded.statement(self.graph, &outline);
                    if let (Some(system), Some(body)) = (system, rewritten.body_mut()) {
                        let on_data;
                        (on_data, *body) = self.block(&system, within);
                        data.extend(on_data);
                    }
                    rest.push(rewritten);
                }
            }
        }
        ([data, copies].concat(), rest)
    }
}
