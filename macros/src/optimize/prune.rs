//! Drops the statements that no result depends on.

use probity_autodiff::graph::{Binder, Block, Graph, Set, Statement, live_arrays};
use std::mem;

pub fn prune(graph: &Graph, block: Block, is_result: &dyn Fn(&Statement) -> bool) -> Block {
    let live = live_arrays(graph, &block, is_result);
    kept(block, &live)
}

fn kept(mut block: Block, live: &Set<Binder>) -> Block {
    block.retain_mut(|statement| {
        if let Some(body) = statement.body_mut() {
            *body = kept(mem::take(body), live);
        }
        match statement {
            Statement::Declare(array) => live.contains(&Binder::Array(*array)),
            Statement::Read { var, .. } => live.contains(&Binder::Var(*var)),
            Statement::For { body, .. } => !body.is_empty(),
            Statement::Check { .. } | Statement::Term { .. } => true,
            _ => statement.outputs().iter().any(|&array| live.contains(&Binder::Array(array))),
        }
    });
    // A loop that only declares and reads was kept for the sake of another loop's locals.
    let is_idle =
        |statement: &Statement| matches!(statement, Statement::Declare(_) | Statement::Read { .. });
    block.retain(
        |statement| !matches!(statement, Statement::For { body, .. } if body.iter().all(is_idle)),
    );
    block
}
