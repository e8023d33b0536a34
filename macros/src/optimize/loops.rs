//! Changes to the form of loops: naming them alike, writing them out, and turning them into sums.

use probity_autodiff::Primitive;
use probity_autodiff::graph::{
    ArrayId, Binder, Block, Graph, Loop, LoopId, Map, Mode, NodeId, Op, Reduction, Rewriter, Set,
    Statement, visit,
};
use std::mem;

/// Longer loops fill enough of a vector to be left as they are.
const SHORT: i64 = 4;
/// An inner sum of this length is better written out, with its outer loop in the lanes.
const SHORT_INNER: i64 = 8;
/// The most nodes that writing one loop out may make.
const UNROLLED_NODES: usize = 1200;

/// One loop for each depth and pair of bounds, so that equal values in two loops are equal nodes.
#[derive(Default)]
pub struct SharedLoops(Map<(usize, Loop), LoopId>);

impl SharedLoops {
    pub fn like(&mut self, graph: &mut Graph, over: LoopId, depth: usize) -> LoopId {
        let bounds = graph.bounds(over);
        *self.0.entry((depth, bounds)).or_insert_with(|| graph.new_loop(bounds.from, bounds.to))
    }

    pub fn share(&mut self, graph: &mut Graph, mut block: Block, depth: usize) -> Block {
        for statement in &mut block {
            if let Statement::For { over, body, .. } = statement {
                let shared = self.like(graph, *over, depth);
                if shared != *over {
                    let index = [(mem::replace(over, shared), graph.index(shared))];
                    *body = Rewriter::substituting(graph, &index).block(graph, body);
                }
                *body = self.share(graph, mem::take(body), depth + 1);
            }
        }
        block
    }
}

/// Replaces each statement, innermost first, by those that `change` makes of it.
pub fn inside_out(block: Block, change: &mut dyn FnMut(Statement) -> Block) -> Block {
    let each = |mut statement: Statement| {
        if let Some(body) = statement.body_mut() {
            *body = inside_out(mem::take(body), change);
        }
        change(statement)
    };
    block.into_iter().flat_map(each).collect()
}

/// Gives each loop locals of its own, where the reverse sweep repeats those of the forward one.
pub fn rename_locals(graph: &mut Graph, block: Block) -> Block {
    inside_out(block, &mut |statement| match statement.body() {
        [] => vec![statement],
        _ => vec![Rewriter::new(Map::default()).renaming().statement(graph, &statement)],
    })
}

/// The indices of a loop with at most `most` iterations, if writing `roots` out stays small.
fn few_indices(
    graph: &mut Graph,
    over: LoopId,
    most: i64,
    roots: &[NodeId],
) -> Option<Vec<NodeId>> {
    let count = graph.trip_count(over);
    let Op::Int(count) = graph.op(count) else { return None };
    let size = || graph.reachable(roots, &|node| graph.is_parametric(node)).len();
    (count <= 1 || count <= most && size() * count as usize <= UNROLLED_NODES)
        .then(|| (0..count).map(|k| graph.shift(graph.bounds(over).from, k)).collect())
}

pub fn unroll(graph: &mut Graph, block: Block) -> Block {
    let block = inside_out(block, &mut |statement| {
        let Statement::For { over, backwards, body } = &statement else { return vec![statement] };
        let mut calls = false;
        visit(body, &mut |inner| calls |= matches!(inner, Statement::Call(_)));
        let roots = graph.all_roots(body);
        let Some(mut indices) = few_indices(graph, *over, SHORT, &roots).filter(|_| !calls) else {
            return vec![statement];
        };
        if *backwards {
            indices.reverse();
        }
        let copy =
            |index| Rewriter::substituting(graph, &[(*over, index)]).renaming().block(graph, body);
        indices.into_iter().flat_map(copy).collect()
    });
    Rewriter::new(unrolled_reduction).block(graph, &block)
}

fn unrolled_reduction(graph: &mut Graph, node: NodeId) -> NodeId {
    let (Op::Reduce(reduction, over), true) = (graph.op(node), graph.is_parametric(node)) else {
        return node;
    };
    let most = if graph.loops_of(node).next().is_some() { SHORT_INNER } else { SHORT };
    let body = graph.operands(node)[0];
    let Some(indices) = few_indices(graph, over, most, &[body]) else { return node };
    let (start, combine) = match reduction {
        Reduction::Sum => (0.0, Primitive::Add),
        Reduction::Ceiling => (f64::NEG_INFINITY, Primitive::Max),
    };
    let total = indices.into_iter().fold(graph.real(start), |total, index| {
        let term = graph.substitute(body, &[(over, index)]);
        graph.apply(combine, &[total, term])
    });
    if reduction == Reduction::Sum { total } else { graph.apply(Primitive::Detach, &[total]) }
}

/// Whether a loop reads memory from outside itself that it also writes.
pub fn is_serial(graph: &Graph, statement: &Statement) -> bool {
    let local = statement.binders();
    let written = statement.written().into_iter().map(Binder::Array);
    let carried: Set<Binder> = written.filter(|array| !local.contains(array)).collect();
    let mut reads = false;
    visit(statement.body(), &mut |inner| {
        reads |= matches!(inner, Statement::Read { array, .. } if carried.contains(&Binder::Array(*array)))
            || inner.nodes().iter().any(|&node| graph.depends_on_any(node, &carried));
    });
    reads
}

/// The arrays to which a block does anything but add.
pub fn not_only_added(block: &[Statement]) -> Set<ArrayId> {
    let mut arrays = Set::default();
    visit(block, &mut |statement| match statement {
        Statement::Write { mode: Mode::Add | Mode::AddLog(_), .. } => {}
        Statement::Declare(array) | Statement::Read { array, .. } => arrays.extend([*array]),
        _ => arrays.extend(statement.outputs()),
    });
    arrays
}

/// Replaces additions to one element throughout a loop by one addition of a sum after it.
pub fn accumulate(graph: &mut Graph, block: Block, target: ArrayId) -> Block {
    inside_out(block, &mut |mut statement| {
        let mut local = statement.binders();
        let Statement::For { over, body, .. } = &mut statement else { return vec![statement] };
        local.remove(&Binder::Loop(*over));
        let (touched, mut after) = (not_only_added(body), Block::new());
        // Beside other work, a sum of its own would compute what they share twice.
        let only_adds = body.iter().all(|inner| matches!(inner, Statement::Write { .. }));
        body.retain(|inner| {
            let Statement::Write { array, index, value, mode: Mode::Add } = inner else {
                return true;
            };
            let stays = touched.contains(array)
                || !only_adds && *array != target
                || index.iter().any(|&position| graph.varies(position, *over))
                || inner.nodes().iter().any(|&node| graph.depends_on_any(node, &local));
            if !stays {
                let sum = graph.reduce(Reduction::Sum, *over, *value);
                after.push(Statement::add(*array, index.clone(), sum));
            }
            stays
        });
        [vec![statement], after].concat()
    })
}

/// Turns sums that are added to the target back into loops, which the reverse sweep runs once.
pub fn open_sums(graph: &mut Graph, block: Block, target: ArrayId) -> Block {
    fn opened(graph: &mut Graph, target: ArrayId, value: NodeId) -> Statement {
        match graph.op(value) {
            Op::Reduce(Reduction::Sum, over) if graph.is_parametric(value) => {
                let (over, term) = graph.rebound(over, graph.operands(value)[0]);
                Statement::each(over, vec![opened(graph, target, term)])
            }
            _ => Statement::add(target, Vec::new(), value),
        }
    }
    inside_out(block, &mut |statement| match statement {
        Statement::Write { array, value, .. } if array == target => {
            vec![opened(graph, target, value)]
        }
        _ => vec![statement],
    })
}
