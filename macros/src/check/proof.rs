//! What the ranges of values say about a condition on the parameters.

use probity_autodiff::graph::{Graph, NodeId, Op, Type};
use probity_autodiff::{Comparison, Primitive};

/// What is left of a condition once the parts that always hold are taken out.
///
/// A positive factor does not change a sign, so `exposure * x.exp() >= 0` is left as a condition on
/// data. NaN and infinity are not tested for: they show in the density itself.
pub fn essential(graph: &mut Graph, condition: NodeId) -> NodeId {
    let operands = graph.operands(condition).to_vec();
    match graph.op(condition) {
        _ if !graph.is_parametric(condition) => condition,
        op @ (Op::And | Op::Or) => {
            let sides = operands.iter().map(|&side| essential(graph, side)).collect();
            graph.node(op, sides)
        }
        Op::Compare(comparison @ (Comparison::Less | Comparison::LessOrEqual))
            if graph.ty(operands[0]) == Type::Real =>
        {
            let (a, b) = (operands[0], operands[1]);
            if comparison.holds(graph.range(a).high, graph.range(b).low)
                || graph.is(b, f64::INFINITY)
            {
                return graph.bool(true);
            }
            match deciding_the_sign(graph, b).filter(|_| graph.is(a, 0.0)) {
                Some(part) => {
                    let simpler = graph.compare(comparison, a, part);
                    essential(graph, simpler)
                }
                None => condition,
            }
        }
        _ => condition,
    }
}

fn deciding_the_sign(graph: &Graph, node: NodeId) -> Option<NodeId> {
    use Primitive::{Div, Mul, Sqrt};
    match (graph.op(node), graph.operands(node)) {
        (Op::Apply(Sqrt), &[a]) => Some(a),
        (Op::Apply(Mul | Div), &[a, b] | &[b, a]) if graph.range(a).is_positive() => Some(b),
        _ => None,
    }
}

/// Whether a value certainly can break a condition: its range is exact, and the condition compares
/// it with a constant that lies inside.
pub fn may_break(graph: &Graph, condition: NodeId, value: NodeId) -> bool {
    let range = graph.range(value);
    graph.conjuncts(condition).into_iter().any(|part| {
        match (graph.op(part), graph.operands(part)) {
            (Op::Compare(_), &[low, x]) if x == value => {
                graph.constant(low).is_some_and(|low| range.low < low)
            }
            (Op::Compare(_), &[x, high]) if x == value => {
                graph.constant(high).is_some_and(|high| range.high > high)
            }
            _ => false,
        }
    })
}
