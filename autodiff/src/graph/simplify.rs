//! Algebra on single nodes. Each rule keeps the value, up to rounding and overflow, and NaN.

use super::{Graph, NodeId, Op, Rewriter, Rule, Traced};
use crate::Primitive::{self, *};

fn unary(graph: &mut Graph, primitive: Primitive, a: NodeId) -> NodeId {
    let node = graph.apply(primitive, &[a]);
    simplified(graph, node)
}

fn scaled(graph: &mut Graph, factor: f64, a: NodeId) -> NodeId {
    let factor = graph.real(factor);
    graph.mul(factor, a)
}

fn inner(graph: &Graph, primitive: Primitive, node: NodeId) -> Option<NodeId> {
    graph.applied(primitive, node).map(|operands| operands[0])
}

/// A simpler node for one whose operands are simple already.
pub fn simplified(graph: &mut Graph, node: NodeId) -> NodeId {
    if !graph.is_active(node) {
        return node;
    }
    let simpler = match (graph.op(node), graph.operands(node).to_vec().as_slice()) {
        (Op::Apply(Div), &[a, b]) => {
            let reciprocal = unary(graph, Recip, b);
            Some(graph.mul(a, reciprocal))
        }
        (Op::Apply(Mul), &[a, b]) if a == b => Some(unary(graph, Square, a)),
        (Op::Apply(Square), &[a]) => square(graph, a),
        (Op::Apply(Ln), &[a]) => logarithm(graph, a),
        (Op::Apply(Ln1p), &[a]) => inner(graph, Neg, a).and_then(|p| ln_complement(graph, p)),
        (Op::Apply(LnLogistic), &[a]) => {
            let probability = graph.apply(Logistic, &[a]);
            logarithm(graph, probability)
        }
        (Op::Apply(primitive @ (XLnY | XLn1pY)), &[a, b]) if !graph.is_parametric(a) => {
            let logarithm = unary(graph, if primitive == XLnY { Ln } else { Ln1p }, b);
            Some(weighted(graph, a, logarithm))
        }
        (Op::Apply(primitive @ (XLnY | XLn1pY)), &[a, b]) if !graph.is_parametric(b) => {
            // Where the logarithm is finite this is a plain product, whose data can be summed.
            let logarithm = graph.apply(if primitive == XLnY { Ln } else { Ln1p }, &[b]);
            let (size, limit) = (graph.apply(Abs, &[logarithm]), graph.real(f64::INFINITY));
            let (is_finite, product) = (graph.less(size, limit), graph.mul(a, logarithm));
            Some(graph.select(is_finite, product, node))
        }
        (Op::Select, &[mask, a, b]) => shared_function(graph, mask, a, b),
        _ => None,
    };
    simpler.unwrap_or(node)
}

/// `weight * value`, and zero where the weight is, even if the value is infinite.
pub fn weighted(graph: &mut Graph, weight: NodeId, value: NodeId) -> NodeId {
    let (product, range) = (graph.mul(weight, value), graph.range(weight));
    if range.low >= 1.0 {
        return product;
    }
    let counts = graph.as_bool(weight);
    graph.masked(counts, product)
}

/// The weight and the value, if a node is [`weighted`].
pub fn as_weighted(graph: &mut Graph, node: NodeId) -> Option<(NodeId, NodeId)> {
    let (Op::Select, &[_, _, product]) = (graph.op(node), graph.operands(node)) else {
        return None;
    };
    let &[a, b] = graph.applied(Mul, product)? else { return None };
    [(a, b), (b, a)].into_iter().find(|&(weight, value)| {
        !graph.is_parametric(weight) && weighted(graph, weight, value) == node
    })
}

/// The square of a root, which is NaN for a negative number.
fn squared_root(graph: &mut Graph, a: NodeId) -> NodeId {
    if graph.range(a).low >= 0.0 {
        return a;
    }
    let (zero, nan) = (graph.real(0.0), graph.real(f64::NAN));
    let negative = graph.less(a, zero);
    graph.select(negative, nan, a)
}

fn square(graph: &mut Graph, a: NodeId) -> Option<NodeId> {
    let over_root = |graph: &Graph, node| inner(graph, Sqrt, inner(graph, Recip, node)?);
    match (graph.op(a), graph.operands(a)) {
        (Op::Apply(Neg | Abs), &[b]) => Some(unary(graph, Square, b)),
        (Op::Apply(Sqrt), &[b]) => Some(squared_root(graph, b)),
        (Op::Apply(Mul), &[b, c] | &[c, b]) if let Some(variance) = over_root(graph, c) => {
            let (above, below) = (unary(graph, Square, b), squared_root(graph, variance));
            let below = graph.apply(Recip, &[below]);
            Some(graph.mul(above, below))
        }
        _ => None,
    }
}

fn logarithm(graph: &mut Graph, a: NodeId) -> Option<NodeId> {
    Some(match (graph.op(a), graph.operands(a)) {
        (Op::Apply(Exp), &[b]) => b,
        (Op::Apply(Sqrt), &[b]) => {
            let whole = unary(graph, Ln, b);
            scaled(graph, 0.5, whole)
        }
        (Op::Apply(Recip), &[b]) => {
            let inverse = unary(graph, Ln, b);
            graph.neg(inverse)
        }
        (Op::Apply(Logistic), &[b]) => {
            let opposite = graph.neg(b);
            let loss = graph.apply(Softplus, &[opposite]);
            graph.neg(loss)
        }
        (Op::Apply(NormalCdf), &[b]) => graph.apply(LnNormalCdf, &[b]),
        (Op::Apply(Mul), &[b, c] | &[c, b]) if let Some(exponent) = inner(graph, Exp, c) => {
            let rest = unary(graph, Ln, b);
            graph.add(rest, exponent)
        }
        (Op::Apply(Sub), &[one, p]) if graph.is(one, 1.0) => return ln_complement(graph, p),
        _ => return None,
    })
}

/// `ln(1 - p)`, where `p` is a symmetric distribution function.
fn ln_complement(graph: &mut Graph, p: NodeId) -> Option<NodeId> {
    let Op::Apply(link @ (Logistic | NormalCdf)) = graph.op(p) else { return None };
    let opposite = graph.neg(graph.operands(p)[0]);
    let complement = graph.apply(link, &[opposite]);
    logarithm(graph, complement)
}

/// Applies a function once, where both sides of a choice would apply it.
fn shared_function(graph: &mut Graph, mask: NodeId, a: NodeId, b: NodeId) -> Option<NodeId> {
    for (negative, positive, sign) in [(a, b, -1.0), (b, a, 1.0)] {
        if inner(graph, Neg, negative) == Some(positive) && !graph.is_parametric(mask) {
            let (then, otherwise) = (graph.real(sign), graph.real(-sign));
            let sign = graph.select(mask, then, otherwise);
            return Some(graph.mul(sign, positive));
        }
    }
    let (op @ Op::Apply(primitive), &[a]) = (graph.op(a), graph.operands(a)) else { return None };
    (graph.op(b) == op).then(|| {
        let argument = graph.select(mask, a, graph.operands(b)[0]);
        let argument = simplified(graph, argument);
        graph.apply(primitive, &[argument])
    })
}

/// A node in terms of the primitives that have no definition. Derivatives must be taken first.
pub fn expanded(graph: &mut Graph, node: NodeId) -> NodeId {
    let (Op::Apply(primitive), true) = (graph.op(node), graph.is_parametric(node)) else {
        return node;
    };
    let operands: Vec<Traced> = graph.operands(node).iter().copied().map(Traced).collect();
    if let (Abs, Some(magnitude)) = (primitive, inner(graph, Neg, operands[0].0)) {
        return graph.apply(Abs, &[magnitude]);
    }
    let Some(Traced(definition)) = graph.trace(|| primitive.expand(&operands)) else {
        return if primitive == Detach { operands[0].0 } else { node };
    };
    Rewriter::new(Definition(operands.iter().map(|operand| operand.0).collect()))
        .node(graph, definition)
}

/// Expands a definition down to these operands, which are expanded already.
struct Definition(Vec<NodeId>);

impl Rule for Definition {
    fn before(&mut self, _graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        self.0.contains(&node).then_some(node)
    }

    fn after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        expanded(graph, node)
    }
}
