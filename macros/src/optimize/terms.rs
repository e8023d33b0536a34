//! Takes a value apart into a sum of products.

use probity_autodiff::Primitive::{Add, Mul, Neg, Square, Sub};
use probity_autodiff::graph::simplify::{as_weighted, simplified, weighted};
use probity_autodiff::graph::{Graph, LoopId, NodeId, Op, Reduction};

/// Shared operands could make the number of terms grow exponentially.
const MOST_TERMS: usize = 256;
/// Each choice between two formulas doubles the code for whatever lies under it.
const MOST_CHOICES: usize = 2;

/// The sum over `loops`, where `guard` holds, of `constant * data * fixed * core`.
#[derive(Clone)]
pub struct Term {
    pub loops: Vec<LoopId>,
    pub guard: NodeId,
    pub constant: f64,
    pub data: NodeId,
    /// Whether the term is zero where `data` is, even if the rest is infinite.
    pub vanishes: bool,
    /// The parametric factors that the [`Policy`] calls fixed.
    pub fixed: NodeId,
    pub core: NodeId,
    choices: usize,
}

impl Term {
    /// `constant * fixed`
    pub fn factor(&self, graph: &mut Graph) -> NodeId {
        let constant = graph.real(self.constant);
        graph.mul(constant, self.fixed)
    }

    /// One iteration's share, with `data` and `core` in place of its own, and no guard.
    pub fn share(&self, graph: &mut Graph, data: NodeId, core: NodeId) -> NodeId {
        let factor = self.factor(graph);
        if self.vanishes {
            let scaled = graph.mul(factor, core);
            return weighted(graph, data, scaled);
        }
        let product = graph.mul(data, core);
        graph.mul(factor, product)
    }

    /// One iteration's share.
    pub fn value(&self, graph: &mut Graph) -> NodeId {
        let share = self.share(graph, self.data, self.core);
        graph.masked(self.guard, share)
    }

    fn times(mut self, graph: &mut Graph, factor: NodeId) -> Self {
        match graph.constant(factor) {
            Some(constant) if constant.is_finite() => self.constant *= constant,
            _ if graph.is_parametric(factor) => self.fixed = graph.mul(self.fixed, factor),
            _ if self.vanishes => self.data = weighted(graph, self.data, factor),
            _ => self.data = graph.mul(self.data, factor),
        }
        self
    }

    fn negated(self) -> Self {
        Self { constant: -self.constant, ..self }
    }
}

/// How far a value is taken apart.
pub trait Policy {
    /// Whether a parametric factor can be set aside.
    fn is_fixed(&mut self, graph: &Graph, node: NodeId) -> bool;
    /// Whether a parametric node under these loops is worth looking into.
    fn opens(&mut self, graph: &Graph, node: NodeId, loops: &[LoopId]) -> bool;
    /// The loop that takes the place of a sum's, under this many others.
    fn loop_for(&mut self, graph: &mut Graph, over: LoopId, _depth: usize) -> LoopId {
        graph.new_loop(graph.bounds(over).from, graph.bounds(over).to)
    }
}

pub fn terms_of(graph: &mut Graph, value: NodeId, policy: &mut dyn Policy) -> Vec<Term> {
    let (one, guard, loops) = (graph.real(1.0), graph.bool(true), Vec::new());
    let (data, fixed, core) = (one, one, one);
    let whole =
        Term { loops, guard, constant: 1.0, data, vanishes: false, fixed, core, choices: 0 };
    let mut expansion = Expansion { graph, policy, terms: Vec::new() };
    expansion.expand(value, whole);
    expansion.terms
}

struct Expansion<'a> {
    graph: &'a mut Graph,
    policy: &'a mut dyn Policy,
    terms: Vec<Term>,
}

impl Expansion<'_> {
    /// A product's factor that can be set aside, and the other.
    fn factors(&mut self, node: NodeId, loops: &[LoopId]) -> Option<(NodeId, NodeId)> {
        let &[a, b] = self.graph.applied(Mul, node)? else { return None };
        let graph = &*self.graph;
        let on_data = [(a, b), (b, a)].into_iter().find(|pair| !graph.is_parametric(pair.0));
        on_data.or_else(|| {
            [(a, b), (b, a)].into_iter().find(|&(factor, _)| {
                self.policy.is_fixed(graph, factor) && !self.policy.opens(graph, factor, loops)
            })
        })
    }

    fn expand(&mut self, node: NodeId, mut term: Term) {
        let graph = &mut *self.graph;
        if graph.is(node, 0.0) || graph.is(term.guard, 0.0) {
            return;
        } else if !graph.is_parametric(node) {
            return self.terms.push(term.times(graph, node));
        } else if self.terms.len() >= MOST_TERMS || !self.policy.opens(graph, node, &term.loops) {
            return self.terms.push(Term { core: node, ..term });
        } else if let Some((weight, value)) = as_weighted(graph, node) {
            let term = term.times(graph, weight);
            return self.expand(value, Term { vanishes: true, ..term });
        }
        match (graph.op(node), graph.operands(node).to_vec().as_slice()) {
            (Op::Apply(Neg), &[a]) => self.expand(a, term.negated()),
            (Op::Apply(op @ (Add | Sub)), &[a, b]) => {
                self.expand(a, term.clone());
                self.expand(b, if op == Add { term } else { term.negated() });
            }
            (Op::Apply(Mul), _) if let Some((factor, rest)) = self.factors(node, &term.loops) => {
                let term = term.times(self.graph, factor);
                self.expand(rest, term);
            }
            (Op::Apply(Square), &[a]) if let Some(pair) = self.factors(a, &term.loops) => {
                let [factor, rest] = [pair.0, pair.1].map(|part| {
                    let square = self.graph.apply(Square, &[part]);
                    simplified(self.graph, square)
                });
                let term = term.times(self.graph, factor);
                self.expand(rest, term);
            }
            (Op::Select, &[mask, a, b]) if self.splits(mask, [a, b], &mut term) => {
                for (side, holds) in [(a, mask), (b, self.graph.not(mask))] {
                    let guard = self.graph.and(term.guard, holds);
                    self.expand(side, Term { guard, ..term.clone() });
                }
            }
            (Op::Reduce(Reduction::Sum, over), &[body]) => {
                let own = self.policy.loop_for(self.graph, over, term.loops.len());
                let index = self.graph.index(own);
                let body = self.graph.substitute(body, &[(over, index)]);
                term.loops.push(own);
                self.expand(body, term);
            }
            _ => self.terms.push(Term { core: node, ..term }),
        }
    }

    /// Whether the sides of a choice become terms of their own.
    fn splits(&self, mask: NodeId, sides: [NodeId; 2], term: &mut Term) -> bool {
        let doubles = sides.iter().all(|&side| self.graph.is_parametric(side));
        term.choices += usize::from(doubles);
        !self.graph.is_parametric(mask) && term.choices <= MOST_CHOICES
    }
}

/// Remembers whether a node is found by going down through sums, products and choices.
pub struct Search<F> {
    is_sought: F,
    known: probity_autodiff::graph::Map<NodeId, bool>,
}

impl<F: Fn(&Graph, NodeId) -> bool> Search<F> {
    pub fn new(is_sought: F) -> Self {
        Self { is_sought, known: Default::default() }
    }

    pub fn finds(&mut self, graph: &Graph, node: NodeId) -> bool {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let is_linear = matches!(graph.op(node), Op::Apply(Add | Sub | Neg | Mul) | Op::Select);
        let found = graph.is_active(node)
            && ((self.is_sought)(graph, node)
                || is_linear && graph.operands(node).iter().any(|&part| self.finds(graph, part)));
        self.known.insert(node, found);
        found
    }
}
