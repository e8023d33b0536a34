//! A rough time for a block, as a formula of the data. Warm-up weighs the cost of a metric by it.

use probity_autodiff::graph::{Graph, NodeId, Op, Reduction, Routine, Statement};

/// Nanoseconds for a plain and for a costly operation, alone and as one lane of a vector.
const SCALAR: [f64; 2] = [0.2, 3.0];
const LANE: [f64; 2] = [0.03, 0.25];
/// Nanoseconds for each multiplication in a routine.
const MULTIPLICATION: f64 = 0.3;
/// A guess at the evaluations of a right-hand side for each output time.
const RATES_PER_TIME: f64 = 60.0;

pub fn nanoseconds(graph: &mut Graph, block: &[Statement]) -> NodeId {
    of_block(graph, block, false)
}

fn of_block(graph: &mut Graph, block: &[Statement], in_loop: bool) -> NodeId {
    let roots: Vec<NodeId> = block.iter().flat_map(Statement::nodes).collect();
    let mut total = of_nodes(graph, &roots, in_loop);
    for statement in block {
        let cost = match statement {
            Statement::For { over, body, .. } => {
                let each = of_block(graph, body, true);
                graph.reduce(Reduction::Sum, *over, each)
            }
            Statement::Call(call) => {
                let (axes, each): (&[usize], _) = match call.routine {
                    Routine::MatrixProduct => (&[0, 1, 2], MULTIPLICATION),
                    Routine::Cholesky | Routine::Solve | Routine::LnDet => {
                        (&[0, 0, 0], MULTIPLICATION / 3.0)
                    }
                    Routine::SolveLower | Routine::HiddenMarkov => (&[0, 0, 1], MULTIPLICATION),
                    Routine::Ode { .. } => (&[0, 1], RATES_PER_TIME),
                    _ => (&[], 0.0),
                };
                axes.iter()
                    .fold(graph.real(each), |cost, &axis| graph.mul(cost, call.scalars[axis]))
            }
            _ => continue,
        };
        total = graph.add(total, cost);
    }
    total
}

fn of_nodes(graph: &mut Graph, roots: &[NodeId], in_loop: bool) -> NodeId {
    let counts =
        |node| graph.is_parametric(node) && (!in_loop || graph.loops_of(node).next().is_some());
    let is_sum = |node| matches!(graph.op(node), Op::Reduce(..));
    let mut nodes = graph.reachable(roots, &|node| counts(node) && !is_sum(node));
    nodes.retain(|&node| counts(node));
    let prices = if in_loop { LANE } else { SCALAR };
    let own: f64 = nodes.iter().map(|&node| prices[usize::from(graph.is_costly(node))]).sum();
    let mut total = graph.real(own + prices[0] * roots.len() as f64);
    for node in nodes {
        if let (Op::Reduce(_, over), &[body]) = (graph.op(node), graph.operands(node)) {
            let each = of_nodes(graph, &[body], true);
            let cost = graph.reduce(Reduction::Sum, over, each);
            total = graph.add(total, cost);
        }
    }
    total
}
