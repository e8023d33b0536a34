//! Which memory a block's results depend on.

use super::{ArrayId, Binder, Block, Graph, Map, Set, Statement};
use std::mem;

/// The arrays and variables that the statements for which `is_result` holds depend on, however
/// indirectly.
pub fn live_arrays(
    graph: &Graph,
    block: &[Statement],
    is_result: &dyn Fn(&Statement) -> bool,
) -> Set<Binder> {
    let mut needs = Needs { graph, is_result, of: Map::default(), pending: Vec::new() };
    needs.collect(block, &[]);
    let mut live = Set::default();
    while let Some(binder) = needs.pending.pop() {
        if live.insert(binder) {
            needs.pending.extend(needs.of.remove(&binder).unwrap_or_default());
        }
    }
    live
}

/// The terms, the checks, and the statements that make what is `live`.
pub fn without_dead(mut block: Block, live: &Set<Binder>) -> Block {
    block.retain_mut(|statement| {
        if let Some(body) = statement.body_mut() {
            *body = without_dead(mem::take(body), live);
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

struct Needs<'a> {
    graph: &'a Graph,
    is_result: &'a dyn Fn(&Statement) -> bool,
    of: Map<Binder, Vec<Binder>>,
    pending: Vec<Binder>,
}

impl Needs<'_> {
    /// `around` is what the bounds of the enclosing loops need.
    fn collect(&mut self, block: &[Statement], around: &[Binder]) {
        let arrays =
            |arrays: &[ArrayId]| arrays.iter().copied().map(Binder::Array).collect::<Vec<_>>();
        for statement in block {
            let mut needed = around.to_vec();
            needed.extend(
                self.graph.roots(statement).iter().flat_map(|&node| self.graph.binders(node)),
            );
            let mut results = arrays(statement.outputs());
            match statement {
                Statement::Declare(array) => results.push(Binder::Array(*array)),
                Statement::Read { var, array, .. } => {
                    results.push(Binder::Var(*var));
                    needed.push(Binder::Array(*array));
                }
                Statement::For { body, .. } => self.collect(body, &needed),
                Statement::Call(call) => {
                    self.collect(statement.body(), around);
                    needed.extend(arrays(&call.inputs).into_iter().chain(results.clone()));
                    needed.extend(call.system.iter().flat_map(|system| arrays(&system.lent)));
                }
                _ => {}
            }
            if (self.is_result)(statement) {
                self.pending.extend(needed.iter().chain(&results));
            }
            for result in results {
                self.of.entry(result).or_default().extend(&needed);
            }
        }
    }
}
