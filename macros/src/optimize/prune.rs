//! Drops the statements that no result depends on.

use probity_autodiff::graph::{Block, Graph, Statement, live_arrays, without_dead};

pub fn prune(graph: &Graph, block: Block, is_result: &dyn Fn(&Statement) -> bool) -> Block {
    let live = live_arrays(graph, &block, is_result);
    without_dead(block, &live)
}
