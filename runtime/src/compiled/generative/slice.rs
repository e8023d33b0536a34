//! Cuts a program down to what some of its results need.

use probity_autodiff::graph::{
    ArrayId, Binder, Block, Graph, Home, LoopId, Map, NodeId, Op, Rewriter, Rule, Set, Stage,
    Statement, live_arrays, without_dead,
};

/// The statements that `keep` accepts, in those loops that have any left.
pub fn retain(block: &[Statement], keep: &dyn Fn(&Statement) -> bool) -> Block {
    let filter = |statement: &Statement| match statement {
        Statement::For { over, backwards, body } => {
            let (over, backwards, body) = (*over, *backwards, retain(body, keep));
            (!body.is_empty()).then_some(Statement::For { over, backwards, body })
        }
        _ => keep(statement).then(|| statement.clone()),
    };
    block.iter().filter_map(filter).collect()
}

pub fn is_port(graph: &Graph, array: ArrayId) -> bool {
    matches!(graph.array(array).home, Home::Port(..))
}

/// The statements that are results or that those need, and the memory that they use.
pub fn slice(
    graph: &Graph,
    block: &[Statement],
    is_result: &dyn Fn(&Statement) -> bool,
) -> (Block, Set<Binder>) {
    // A load from a port does not see what is written to it.
    let reports = |statement: &Statement| statement.outputs().iter().any(|&a| is_port(graph, a));
    let is_idle = |statement: &Statement| {
        reports(statement) || matches!(statement, Statement::Term { .. } | Statement::Check { .. })
    };
    let block = retain(block, &|statement| is_result(statement) || !is_idle(statement));
    let live = live_arrays(graph, &block, is_result);
    (without_dead(block, &live), live)
}

/// The statements that fill these arrays.
pub fn filling(graph: &Graph, block: &[Statement], arrays: &Set<ArrayId>) -> (Block, Set<Binder>) {
    let fills = |statement: &Statement| match statement {
        Statement::Declare(array) => arrays.contains(array),
        _ => statement.outputs().iter().any(|array| arrays.contains(array)),
    };
    slice(graph, block, &fills)
}

/// The arrays that nodes load.
pub fn loaded(graph: &Graph, nodes: &[NodeId]) -> Set<ArrayId> {
    let array =
        |binder: &Binder| if let Binder::Array(array) = binder { Some(*array) } else { None };
    nodes.iter().flat_map(|&node| graph.binders(node)).filter_map(array).collect()
}

/// The arrays that a statement itself reads whole or in order, and does not just load from.
pub fn read_by(statement: &Statement) -> &[ArrayId] {
    match statement {
        Statement::Read { array, .. } => std::slice::from_ref(array),
        Statement::Call(call) => &call.inputs,
        _ => &[],
    }
}

/// Arrays as formulas: the loops that fill each, and its element.
struct Formulas(Map<ArrayId, (Vec<LoopId>, NodeId)>);

impl Rule for Formulas {
    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let Op::Load(array) = graph.op(node) else { return node };
        let Some((loops, element)) = self.0.get(&array) else { return node };
        let index: Vec<_> = loops.iter().copied().zip(graph.operands(node).to_vec()).collect();
        graph.substitute(*element, &index)
    }
}

/// The array that a statement fills from one formula, with that formula.
fn as_formula(
    graph: &Graph,
    mut statement: &Statement,
) -> Option<(ArrayId, (Vec<LoopId>, NodeId))> {
    let mut loops = Vec::new();
    while let Statement::For { over, body, .. } = statement {
        let [inner] = body.as_slice() else { return None };
        loops.push(*over);
        statement = inner;
    }
    let Statement::Write { array, index, value, .. } = statement else { return None };
    let described = graph.array(*array);
    let covers = |((&over, &position), &length): ((&LoopId, &NodeId), &NodeId)| {
        let bounds = graph.bounds(over);
        graph.op(position) == Op::Index(over) && graph.is(bounds.from, 0.0) && bounds.to == length
    };
    let is_whole =
        loops.len() == index.len() && loops.iter().zip(index).zip(&described.shape).all(covers);
    (is_whole && described.home == Home::Local && described.stage == Stage::Parameter)
        .then_some((*array, (loops, *value)))
}

/// Computes the elements of the arrays that are `large` where they are used, so that a few
/// observations need only a few of them. The arrays themselves are left for [`slice`] to drop.
pub fn inline(graph: &mut Graph, block: &[Statement], large: &Set<ArrayId>) -> Block {
    let (mut writes, mut summed) = (Map::<ArrayId, usize>::default(), Vec::new());
    probity_autodiff::graph::visit(block, &mut |statement| {
        statement.outputs().iter().for_each(|&array| *writes.entry(array).or_default() += 1);
    });
    for node in graph.reachable(&graph.all_roots(block), &|_| true) {
        summed.extend(matches!(graph.op(node), Op::Reduce(..)).then_some(node));
    }
    // Inside a sum, an element may be used again for every observation.
    let (summed, mut rewriter) = (loaded(graph, &summed), Rewriter::new(Formulas(Map::default())));
    let is_worthwhile =
        |array: &ArrayId| large.contains(array) && writes[array] == 1 && !summed.contains(array);
    let rewrite = |statement: &Statement| {
        let statement = rewriter.statement(graph, statement);
        rewriter
            .rule
            .0
            .extend(as_formula(graph, &statement).filter(|(array, _)| is_worthwhile(array)));
        statement
    };
    block.iter().map(rewrite).collect()
}
