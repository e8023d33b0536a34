//! Regroups the terms of the log density, so that each loop does only what varies in it.

use super::Optimiser;
use super::loops::{SharedLoops, is_serial};
use super::rows;
use super::terms::{Policy, Search, Term, terms_of};
use probity_autodiff::graph::{
    Binder, Block, Graph, LoopId, NodeId, Op, Reduction, Set, Statement,
};

struct OverLoops<'a> {
    shared: &'a mut SharedLoops,
    sums: Search<fn(&Graph, NodeId) -> bool>,
    /// Values that some term needs whole, so that taking them apart would only add work.
    needed: Set<NodeId>,
}

impl Policy for OverLoops<'_> {
    fn is_fixed(&mut self, graph: &Graph, node: NodeId) -> bool {
        graph.loops_of(node).next().is_none()
    }

    fn opens(&mut self, graph: &Graph, node: NodeId, loops: &[LoopId]) -> bool {
        match loops {
            [] => self.sums.finds(graph, node),
            _ => !self.is_fixed(graph, node) && !self.needed.contains(&node),
        }
    }

    fn loop_for(&mut self, graph: &mut Graph, over: LoopId, depth: usize) -> LoopId {
        self.shared.like(graph, over, depth)
    }
}

/// The parametric values under a core that change from one iteration to the next.
fn varying(graph: &Graph, core: NodeId) -> Vec<NodeId> {
    let varies = |node| graph.is_parametric(node) && graph.loops_of(node).next().is_some();
    let mut nodes = graph.reachable(&[core], &varies);
    nodes.retain(|&node| varies(node));
    nodes
}

/// Sums a term's data over the loops that its core does not use.
fn narrowed(graph: &mut Graph, term: Term) -> Term {
    let used = graph.enclosing_loops(&[term.core]);
    let (loops, unused): (Vec<_>, Vec<_>) = term.loops.iter().partition(|over| used.contains(over));
    if unused.is_empty() {
        return term;
    }
    let (data, mut term) = (graph.masked(term.guard, term.data), term);
    term.data = graph.reduce_all(Reduction::Sum, &unused, data);
    (term.loops, term.guard, term.vanishes) = (loops, graph.bool(true), true);
    term
}

/// Terms with the same loops and guard that share work.
struct Component {
    terms: Vec<Term>,
    work: Set<NodeId>,
}

fn components(graph: &Graph, terms: Vec<Term>) -> Vec<Component> {
    let mut found: Vec<Component> = Vec::new();
    for term in terms {
        let is_work = |node: &NodeId| !matches!(graph.op(*node), Op::Load(_));
        let work: Set<NodeId> = varying(graph, term.core).into_iter().filter(is_work).collect();
        let joins = |other: &mut Component| {
            let first = &other.terms[0];
            (&first.loops, first.guard) == (&term.loops, term.guard)
                && (!other.work.is_disjoint(&work) || first.core == term.core)
        };
        let joined: Vec<Component> = found.extract_if(.., joins).collect();
        let mut component = Component { terms: Vec::new(), work };
        for Component { terms, work } in joined {
            component.terms.extend(terms);
            component.work.extend(work);
        }
        component.terms.push(term);
        found.push(component);
    }
    found
}

/// Whether each iteration has parameters of its own, and none can be left out.
fn is_dense(graph: &mut Graph, terms: &[Term]) -> bool {
    let mut positions = Vec::new();
    for node in terms.iter().flat_map(|term| varying(graph, term.core)) {
        if let Op::Load(_) = graph.op(node) {
            positions.extend(graph.operands(node));
        }
    }
    let mut is_stepped = |&over: &LoopId| {
        positions.iter().any(|&position| graph.offset_from(position, over).is_some())
    };
    terms[0].loops.iter().all(&mut is_stepped) && graph.loops_of(terms[0].guard).next().is_none()
}

/// The body of a loop of plain writes that a term can join, and so share its loads and its work.
fn sharing_loop<'a>(
    graph: &Graph,
    block: &'a mut Block,
    loops: &[LoopId],
    term: NodeId,
) -> Option<&'a mut Block> {
    let mut unready = Set::default();
    for statement in block.iter_mut().rev() {
        unready.extend(statement.written().into_iter().map(Binder::Array));
        unready.extend(statement.binders().into_iter().filter(|b| !matches!(b, Binder::Loop(_))));
        if graph.depends_on_any(term, &unready) {
            return None;
        } else if !is_serial(graph, statement)
            && let Statement::For { over, body, .. } = statement
            && loops == [*over]
            && body.iter().all(|inner| matches!(inner, Statement::Write { .. }))
        {
            return Some(body);
        }
    }
    None
}

impl Optimiser {
    /// The block with the terms that stand outside its loops moved to its end, and regrouped.
    pub(super) fn regrouped(&mut self, mut block: Block) -> Block {
        let mut values = Vec::new();
        block.retain(|statement| match statement {
            Statement::Write { array, value, .. } if *array == self.target => {
                values.push(*value);
                false
            }
            _ => true,
        });
        let (terms, graph) = (self.terms(&values), &mut self.graph);
        let (mut on_data, mut dense) = (graph.real(0.0), Vec::<(Vec<LoopId>, NodeId)>::new());
        for Component { terms, .. } in components(graph, terms) {
            if self.passes.rows
                && !is_dense(graph, &terms)
                && let Some((row, value)) = rows::shrunk(graph, &terms, &mut self.prepare)
            {
                block.push(Statement::add(self.target, Vec::new(), value).inside(&[row]));
                continue;
            }
            for term in terms {
                let value = term.value(graph);
                if !graph.is_parametric(value) {
                    on_data = graph.add(on_data, value);
                } else if let Some((_, sum)) = dense.iter_mut().find(|nest| nest.0 == term.loops) {
                    *sum = graph.add(*sum, value);
                } else {
                    dense.push((term.loops, value));
                }
            }
        }
        dense.push((Vec::new(), on_data));
        for (loops, sum) in dense {
            let term = Statement::add(self.target, Vec::new(), sum);
            match sharing_loop(graph, &mut block, &loops, sum) {
                Some(body) => body.push(term),
                None => block.push(term.inside(&loops)),
            }
        }
        block
    }

    fn terms(&mut self, values: &[NodeId]) -> Vec<Term> {
        let is_sum: fn(&Graph, NodeId) -> bool =
            |graph, node| matches!(graph.op(node), Op::Reduce(Reduction::Sum, _));
        let (graph, sums) = (&mut self.graph, Search::new(is_sum));
        let mut policy = OverLoops { shared: &mut self.loops, sums, needed: Set::default() };
        let mut terms = Vec::new();
        for &value in values {
            policy.needed.clear();
            let cores = terms_of(graph, value, &mut policy).into_iter().map(|term| term.core);
            policy.needed = cores.flat_map(|core| varying(graph, core)).collect();
            for term in terms_of(graph, value, &mut policy) {
                terms.push(narrowed(graph, term));
            }
        }
        terms
    }
}
