//! Finds out whether the two sides of a branch on the parameters meet.

use probity_autodiff::graph::{Call, Graph, Host, Interpreter, NodeId, Op, SystemFunction};

const TRIALS: usize = 12;
const HALVINGS: usize = 40;

/// Nothing outside the graph can be run while it is compiled, so it says "cannot tell".
pub struct Unknown;

impl Host for Unknown {
    fn call(&self, _: &Call, _: &[f64], _: &[&[f64]], _: &mut [&mut [f64]], _: SystemFunction<'_>) {
    }

    fn outside(&self, _function: u32, _output: u32, _arguments: &[f64]) -> f64 {
        f64::NAN
    }
}

/// Whether `then` and `otherwise` were seen to differ where `condition` changes.
///
/// It gives arbitrary values to all that they read, and bisects between two that take different
/// sides.
pub fn jumps(graph: &Graph, condition: NodeId, then: NodeId, otherwise: NodeId) -> bool {
    let is_leaf =
        |node| matches!(graph.op(node), Op::Load(_) | Op::Var(_) | Op::Index(_) | Op::Reduce(..));
    let mut leaves = graph.reachable(&[condition, then, otherwise], &|node| !is_leaf(node));
    leaves.retain(|&node| is_leaf(node));
    let arbitrary = |trial: usize, leaf: NodeId| {
        let range = graph.range(leaf);
        let share =
            ((trial * 31 + leaf.number() * 17 + 1) as f64).powi(2) * std::f64::consts::SQRT_2 % 1.0;
        let low = range.low.max(range.high.min(3.0) - 6.0);
        low + share * (range.high.min(low + 6.0) - low)
    };
    let between = |a: usize, b: usize, share: f64| {
        let mut interpreter = Interpreter::new(graph, &Unknown);
        for &leaf in &leaves {
            // Only the parameters move.
            let share = if graph.is_parametric(leaf) { share } else { 0.0 };
            interpreter.pin(leaf, arbitrary(a, leaf) * (1.0 - share) + arbitrary(b, leaf) * share);
        }
        interpreter.values(&[condition, then, otherwise])
    };
    let Some(trial) = (0..TRIALS)
        .find(|&trial| between(trial, trial + 1, 0.0)[0] != between(trial, trial + 1, 1.0)[0])
    else {
        return false;
    };
    let (start, mut low, mut high) = (between(trial, trial + 1, 0.0)[0], 0.0, 1.0);
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(low, high);
        *(if between(trial, trial + 1, middle)[0] == start { &mut low } else { &mut high }) =
            middle;
    }
    let sides = between(trial, trial + 1, low);
    (sides[1] - sides[2]).abs() > 1e-4 * (1.0 + sides[1].abs().min(sides[2].abs()))
}
