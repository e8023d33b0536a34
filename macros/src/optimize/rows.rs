//! Copies the data of a sum into a table, which is sorted and shrunk when the data is known.

use super::terms::{Policy, Term, terms_of};
use probity_autodiff::Primitive;
use probity_autodiff::graph::{
    Array, ArrayId, Block, Call, Graph, Layout, LoopId, Map, NodeId, Numbering, Op, Range,
    Reduction, Rewriter, Routine, Rule, Stage, Statement, Type,
};

/// A loop over a table, and what each of its rows adds, in place of terms that share their loops.
pub fn shrunk(graph: &mut Graph, terms: &[Term], prepare: &mut Block) -> Option<(LoopId, NodeId)> {
    let Term { loops, guard, .. } = &terms[0];
    let cores: Vec<NodeId> = terms.iter().map(|term| term.core).collect();
    let is_ragged = |&node: &NodeId| {
        matches!(graph.op(node), Op::Reduce(..))
            && graph.is_parametric(node)
            && graph.children(node)[1..].iter().any(|&bound| varies(graph, bound, loops))
    };
    if loops.is_empty()
        || graph.reachable(&cores, &|node| graph.is_parametric(node)).iter().any(is_ragged)
    {
        return None;
    }
    // A table of all pairs would outgrow data that is given for each one alone.
    let parts = terms.iter().flat_map(|term| [term.core, term.data, term.guard]);
    let spans_the_nest = |node: NodeId| {
        let used = graph.enclosing_loops(&[node]);
        matches!(graph.op(node), Op::Load(_)) && loops.iter().all(|over| used.contains(over))
    };
    if !graph.reachable(&Vec::from_iter(parts), &|_| true).into_iter().any(spans_the_nest) {
        return None;
    }
    let linear = if let [term] = terms { linear_parts(graph, term) } else { None };
    let mut table = Rewriter::new(Table::new(graph, loops, prepare));
    let (value, routine) = match linear {
        Some(parts) => factored(graph, &terms[0], parts, &mut table),
        None => merged(graph, terms, &mut table),
    };
    Some((table.rule.finish(graph, routine, *guard), value))
}

fn varies(graph: &Graph, node: NodeId, loops: &[LoopId]) -> bool {
    loops.iter().any(|&over| graph.varies(node, over))
}

fn merged(graph: &mut Graph, terms: &[Term], table: &mut Rewriter<Table<'_>>) -> (NodeId, Routine) {
    let mut sum = graph.real(0.0);
    for term in terms {
        let (core, weight) =
            (table.node(graph, term.core), table.rule.column(graph, LAST, term.data));
        let share = term.share(graph, weight, core);
        sum = graph.add(sum, share);
    }
    let [positions, keys, _] = table.rule.counts();
    (sum, Routine::MergeRows { positions, keys })
}

/// The sum over `loops` of `coefficient * parameter`, where the row fixes the coefficient and
/// reaches the parameter only through positions.
struct Part {
    loops: Vec<LoopId>,
    coefficient: NodeId,
    parameter: NodeId,
}

struct Linear<'a> {
    rows: &'a [LoopId],
    keyed: Map<NodeId, bool>,
}

impl Linear<'_> {
    /// Whether a value depends on the row other than through positions.
    fn has_keys(&mut self, graph: &Graph, node: NodeId) -> bool {
        if !graph.is_parametric(node) || !varies(graph, node, self.rows) {
            return varies(graph, node, self.rows);
        } else if let Some(&known) = self.keyed.get(&node) {
            return known;
        }
        let is_load = matches!(graph.op(node), Op::Load(_));
        let mut operands = graph.operands(node).iter();
        let keyed = operands
            .any(|&part| (!is_load || graph.is_parametric(part)) && self.has_keys(graph, part));
        self.keyed.insert(node, keyed);
        keyed
    }
}

impl Policy for Linear<'_> {
    fn is_fixed(&mut self, graph: &Graph, node: NodeId) -> bool {
        !self.has_keys(graph, node)
    }

    fn opens(&mut self, graph: &Graph, node: NodeId, _loops: &[LoopId]) -> bool {
        self.has_keys(graph, node)
    }
}

/// The parts of a term that is the square of something linear in the data.
fn linear_parts(graph: &mut Graph, term: &Term) -> Option<Vec<Part>> {
    let residual = graph.applied(Primitive::Square, term.core)?[0];
    let mut policy = Linear { rows: &term.loops, keyed: Map::default() };
    if graph.range(term.data).low < 0.0 || term.vanishes || !policy.has_keys(graph, residual) {
        return None;
    }
    let (root, mut parts) = (graph.apply(Primitive::Sqrt, &[term.data]), Vec::<Part>::new());
    for piece in terms_of(graph, residual, &mut policy) {
        if policy.has_keys(graph, piece.core) || piece.vanishes {
            return None;
        }
        let constant = graph.real(piece.constant);
        let coefficient = [piece.data, root].into_iter().fold(constant, |a, b| graph.mul(a, b));
        let coefficient = graph.masked(piece.guard, coefficient);
        let parameter = graph.mul(piece.fixed, piece.core);
        match parts
            .iter_mut()
            .find(|part| (&part.loops, part.parameter) == (&piece.loops, parameter))
        {
            Some(part) => part.coefficient = graph.add(part.coefficient, coefficient),
            None => parts.push(Part { loops: piece.loops, coefficient, parameter }),
        }
    }
    Some(parts)
}

fn factored(
    graph: &mut Graph,
    term: &Term,
    parts: Vec<Part>,
    table: &mut Rewriter<Table<'_>>,
) -> (NodeId, Routine) {
    let mut residual = graph.real(0.0);
    for Part { loops, coefficient, parameter } in parts {
        let kind = if varies(graph, parameter, &term.loops) { MIDDLE } else { LAST };
        let coefficient = table.rule.new_column(graph, kind, coefficient, &loops, Range::FINITE);
        let parameter = table.node(graph, parameter);
        let product = graph.mul(coefficient, parameter);
        let product = graph.reduce_all(Reduction::Sum, &loops, product);
        residual = graph.add(residual, product);
    }
    let (factor, square) = (term.factor(graph), graph.apply(Primitive::Square, &[residual]));
    let [positions, grouped, _] = table.rule.counts();
    (graph.mul(factor, square), Routine::FactorRows { positions, grouped })
}

/// The three kinds of column that both routines take. The middle ones are keys or the coefficients
/// of a group's parameters, and the last ones are weights or the other coefficients.
const POSITIONS: usize = 0;
const MIDDLE: usize = 1;
const LAST: usize = 2;

struct Table<'a> {
    loops: &'a [LoopId],
    numbering: Numbering,
    /// The cell with the number of rows that are left, and the loop over them.
    count: ArrayId,
    row: LoopId,
    columns: [Vec<ArrayId>; 3],
    known: Map<(usize, NodeId), NodeId>,
    prepare: &'a mut Block,
}

impl<'a> Table<'a> {
    fn new(graph: &mut Graph, loops: &'a [LoopId], prepare: &'a mut Block) -> Self {
        let numbering = graph.numbering(loops, 1, prepare);
        let count = Array::new("rows", Vec::new(), Stage::Data);
        let count = graph.new_array(Array { whole: true, range: Range::NON_NEGATIVE, ..count });
        prepare.push(Statement::Declare(count));
        let rows = graph.load(count, Vec::new());
        let rows = graph.as_int(rows);
        let (row, columns, known) = (graph.axis(rows), Default::default(), Map::default());
        Self { loops, numbering, count, row, columns, known, prepare }
    }

    fn counts(&self) -> [u32; 3] {
        self.columns.each_ref().map(|columns| columns.len() as u32)
    }

    /// What stands for a value on data in the table's loop.
    fn column(&mut self, graph: &mut Graph, kind: usize, node: NodeId) -> NodeId {
        if let Some(&known) = self.known.get(&(kind, node)) {
            return known;
        }
        let mut inner = graph.enclosing_loops(&[node]);
        inner.retain(|over| !self.loops.contains(over));
        let mut range = if graph.ty(node) == Type::Bool { Range::UNIT } else { graph.range(node) };
        if kind == LAST {
            // Weights are summed.
            range = if range.low >= 0.0 { Range::new(range.low, f64::MAX) } else { Range::FINITE };
        }
        let column = self.new_column(graph, kind, node, &inner, range);
        self.known.insert((kind, node), column);
        column
    }

    fn new_column(
        &mut self,
        graph: &mut Graph,
        kind: usize,
        node: NodeId,
        inner: &[LoopId],
        range: Range,
    ) -> NodeId {
        let (across, ty) = (graph.numbering(inner, 1, self.prepare), graph.ty(node));
        let column = Array::new("column", vec![self.numbering.count, across.count], Stage::Data);
        let column = Array { layout: Layout::Tiled, whole: ty != Type::Real, range, ..column };
        let (column, real) = (graph.new_array(column.zeroed()), graph.as_real(node));
        let fill = Statement::set(column, vec![self.numbering.position, across.position], real);
        self.prepare.extend([Statement::Declare(column), fill.inside(inner).inside(self.loops)]);
        self.columns[kind].push(column);
        let row = graph.index(self.row);
        let entry = graph.load(column, vec![row, across.position]);
        graph.as_type(ty, entry)
    }

    /// Shrinks the table to the rows where `guard` holds, and returns the loop over them.
    fn finish(self, graph: &mut Graph, routine: Routine, guard: NodeId) -> LoopId {
        let Numbering { position, count } = self.numbering;
        let mut inputs = Vec::new();
        if !graph.is(guard, 1.0) {
            let keep = graph.new_array(Array::new("keep", vec![count], Stage::Data));
            let fill = Statement::set(keep, vec![position], graph.as_real(guard));
            self.prepare.extend([Statement::Declare(keep), fill.inside(self.loops)]);
            inputs.push(keep);
        }
        let columns = self.columns.concat();
        let widths = columns.iter().map(|&column| graph.array(column).shape[1]);
        let lengths: Vec<NodeId> = [count].into_iter().chain(widths).collect();
        let scalars = lengths.into_iter().map(|length| graph.as_real(length)).collect();
        let outputs = [vec![self.count], columns].concat();
        let call = Call { routine, reverse: None, scalars, inputs, outputs, system: None };
        self.prepare.push(Statement::Call(Box::new(call)));
        self.row
    }
}

impl Rule for Table<'_> {
    fn before(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        if !varies(graph, node, self.loops) {
            return Some(node);
        } else if !graph.is_parametric(node) {
            return Some(self.column(graph, MIDDLE, node));
        }
        let (Op::Load(array), mut index) = (graph.op(node), graph.operands(node).to_vec()) else {
            return None;
        };
        if index.iter().any(|&position| graph.is_parametric(position)) {
            return None;
        }
        for position in &mut index {
            if varies(graph, *position, self.loops) {
                *position = self.column(graph, POSITIONS, *position);
            }
        }
        Some(graph.load(array, index))
    }
}
