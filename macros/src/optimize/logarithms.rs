//! Takes a loop's sums of logarithms as logarithms of products. It runs after differentiation.

use super::loops::{inside_out, not_only_added};
use super::terms::{Policy, Search, terms_of};
use probity_autodiff::Primitive::{Ln, Ln1p};
use probity_autodiff::graph::{
    Array, ArrayId, Binder, Block, Graph, Layout, LoopId, Mode, NodeId, Op, Set, Stage, Statement,
};

struct Logarithms {
    /// What changes while the loop runs.
    changing: Set<Binder>,
    search: Search<fn(&Graph, NodeId) -> bool>,
}

impl Policy for Logarithms {
    fn is_fixed(&mut self, graph: &Graph, node: NodeId) -> bool {
        !graph.depends_on_any(node, &self.changing)
    }

    fn opens(&mut self, graph: &Graph, node: NodeId, _loops: &[LoopId]) -> bool {
        !self.is_fixed(graph, node) && self.search.finds(graph, node)
    }
}

fn is_logarithm(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::Apply(Ln | Ln1p))
}

pub fn as_products(graph: &mut Graph, block: Block) -> Block {
    let each = |statement: Statement| match statement {
        Statement::For { .. } => in_loop(graph, statement),
        _ => vec![statement],
    };
    block.into_iter().flat_map(each).collect()
}

fn in_loop(graph: &mut Graph, statement: Statement) -> Block {
    let mut changing = statement.binders();
    changing.extend(statement.written().into_iter().map(Binder::Array));
    let mut policy = Logarithms { changing, search: Search::new(is_logarithm) };
    let touched = not_only_added(statement.body());
    let (mut before, mut after) = (Block::new(), Block::new());
    let mut change = |statement: Statement| {
        let Statement::Write { array, ref index, value, mode: Mode::Add } = statement else {
            return vec![statement];
        };
        if !index.is_empty() || touched.contains(&array) || !policy.opens(graph, value, &[]) {
            return vec![statement];
        }
        let (mut rest, mut statements) = (graph.real(0.0), Block::new());
        for term in terms_of(graph, value, &mut policy) {
            if !is_logarithm(graph, term.core) || policy.is_fixed(graph, term.core) {
                let value = term.value(graph);
                rest = graph.add(rest, value);
                continue;
            }
            let (cell, weight) = (product(graph, term.core), graph.masked(term.guard, term.data));
            let (value, mode) = (graph.operands(term.core)[0], Mode::AddLog(weight));
            before.push(Statement::Declare(cell));
            statements.push(Statement::Write { array: cell, index: Vec::new(), value, mode });
            let (factor, total) = (term.factor(graph), graph.load(cell, Vec::new()));
            // A loop that does not run adds nothing, whatever the factor is.
            let (adds, share) = (graph.as_bool(total), graph.mul(factor, total));
            after.push(Statement::add(array, Vec::new(), graph.masked(adds, share)));
        }
        statements.extend((!graph.is(rest, 0.0)).then(|| Statement::add(array, Vec::new(), rest)));
        statements
    };
    let changed = inside_out(vec![statement], &mut change);
    [before, changed, after].concat()
}

fn product(graph: &mut Graph, logarithm: NodeId) -> ArrayId {
    let layout = if graph.op(logarithm) == Op::Apply(Ln) { Layout::LnSum } else { Layout::Ln1pSum };
    let cell = Array::new("product", Vec::new(), Stage::Parameter).zeroed();
    graph.new_array(Array { layout, ..cell })
}
