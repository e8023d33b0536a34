//! The log likelihood of a range of observations, at a cost in proportion to that range.
//!
//! LOO asks for the observations a block at a time. So the data's own work is done once a thread,
//! and a loop whose iterations do not feed each other runs only those that the block needs.

use super::Task;
use super::slice::{is_port, loaded, read_by};
use crate::Error;
use crate::compiled::batch::{Batch, Sink, State};
use crate::compiled::model::Instance;
use probity_autodiff::graph::simplify::simplified;
use probity_autodiff::graph::{
    Binder, Block, Graph, Purpose, Rewriter, Set, Stage, Statement, visit,
};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub struct Likelihood {
    pub task: Task,
    lanes: usize,
    /// The statements that depend on the data alone.
    setup: Block,
    /// The others. A loop of independent iterations has the terms that each of those writes.
    steps: Vec<(Statement, Option<Vec<Range<usize>>>)>,
    /// States in which `setup` has run.
    ready: Mutex<Vec<State>>,
}

/// Finds the least range that holds the columns which are written, and computes none of them.
#[derive(Default)]
struct Reach(Option<Range<usize>>);

impl Sink for Reach {
    fn wants(&mut self, column: usize) -> bool {
        let Range { start, end } = self.0.take().unwrap_or(column..column);
        self.0 = Some(start.min(column)..end.max(column + 1));
        false
    }

    fn put(&mut self, _: usize, _: &[f64]) {}
}

/// Adds to the part of `out[term][draw]` that one batch has.
struct Terms<'a> {
    terms: &'a Range<usize>,
    out: &'a mut [f64],
    draws: usize,
    first_draw: usize,
}

impl Sink for Terms<'_> {
    fn wants(&mut self, column: usize) -> bool {
        self.terms.contains(&column)
    }

    fn put(&mut self, column: usize, values: &[f64]) {
        let row = &mut self.out[(column - self.terms.start) * self.draws + self.first_draw..];
        for (total, &value) in row.iter_mut().zip(values) {
            let share = if value.is_nan() { 0.0 } else { value };
            *total = if total.is_nan() { value } else { *total + share };
        }
    }
}

impl Likelihood {
    pub fn new(model: &Instance) -> Result<Self, Error> {
        let mut task = Task::fitted(&model.inputs, &model.layout, Purpose::Likelihood)?;
        task.inline_long_arrays();
        // As in the gradient, `ln(1 - logistic(x))` and its like must keep their tails.
        let program = &mut task.program;
        program.block = Rewriter::new(simplified).block(&mut program.graph, &program.block);
        let (setup, rest) = split(&task.program.graph, &task.program.block);
        let (host, mut state) = (task.host(), State::new(&task.program.graph));
        // Where a term goes depends on the data alone, so any draw will do.
        let draw = vec![f64::NAN; model.layout.width()];
        let draws = [draw.as_slice()];
        let mut batch = Batch::new(&task, &host, &mut state, &draws);
        batch.run(&setup, &mut Reach::default());
        let steps = rest.into_iter().map(|statement| {
            let reaches = reaches(&task.program.graph, &mut batch, &statement);
            (statement, reaches)
        });
        let steps = steps.collect();
        Ok(Self { lanes: task.lanes(), task, setup, steps, ready: Mutex::default() })
    }

    /// See `Structure::log_likelihood`.
    pub fn fill(&self, draws: &[&[f64]], terms: Range<usize>, out: &mut [f64]) {
        let ready = || self.ready.lock().unwrap_or_else(PoisonError::into_inner);
        let (host, warm) = (self.task.host(), ready().pop());
        let mut state = warm.unwrap_or_else(|| {
            let mut state = State::new(&self.task.program.graph);
            Batch::new(&self.task, &host, &mut state, &[&[]])
                .run(&self.setup, &mut Reach::default());
            state
        });
        let is_needed = |reach: &Range<usize>| reach.start < terms.end && terms.start < reach.end;
        let needed =
            |all: &Vec<Range<usize>>| (0..all.len()).filter(|&k| is_needed(&all[k])).collect();
        let iterations: Vec<Option<Vec<usize>>> =
            self.steps.iter().map(|(_, reaches)| reaches.as_ref().map(needed)).collect();
        out.fill(f64::NAN);
        for (number, lanes) in draws.chunks(self.lanes).enumerate() {
            let sink = &mut Terms {
                terms: &terms,
                out,
                draws: draws.len(),
                first_draw: number * self.lanes,
            };
            let mut batch = Batch::new(&self.task, &host, &mut state, lanes);
            for ((statement, _), iterations) in self.steps.iter().zip(&iterations) {
                let (Statement::For { over, body, .. }, Some(iterations)) = (statement, iterations)
                else {
                    batch.run(std::slice::from_ref(statement), sink);
                    continue;
                };
                let first = batch.range(*over).start;
                for &iteration in iterations {
                    batch.enter(*over, first + iteration as i64);
                    batch.run(body, sink);
                }
            }
        }
        ready().push(state);
    }
}

/// Moves the statements on data alone ahead of the others, unless their order matters.
fn split(graph: &Graph, block: &[Statement]) -> (Block, Block) {
    let is_on_data = |statement: &Statement| {
        let is_data = |binder: &Binder| match *binder {
            Binder::Array(array) => graph.array(array).stage != Stage::Parameter,
            Binder::Var(var) => graph.array(graph.source(var)).stage != Stage::Parameter,
            Binder::Loop(_) => true,
        };
        let written = statement.written().into_iter().map(Binder::Array);
        statement.binders().into_iter().chain(written).all(|binder| is_data(&binder))
    };
    let (setup, rest): (Block, Block) = block.iter().cloned().partition(is_on_data);
    let made = |block: &Block| -> Set<_> { block.iter().flat_map(Statement::written).collect() };
    let (early, late, mut is_entangled) = (made(&setup), made(&rest), false);
    let declared: Set<Binder> = setup.iter().flat_map(Statement::binders).collect();
    visit(&rest, &mut |statement| {
        is_entangled |= matches!(statement, Statement::Read { array, .. } if early.contains(array));
    });
    visit(&setup, &mut |statement| {
        let loads = loaded(graph, &graph.roots(statement));
        is_entangled |= loads.iter().chain(read_by(statement)).any(|array| late.contains(array));
    });
    is_entangled |= late.iter().any(|&array| declared.contains(&Binder::Array(array)));
    if is_entangled { (Block::new(), block.to_vec()) } else { (setup, rest) }
}

/// For a loop whose iterations leave nothing behind but terms, the terms of each iteration. Other
/// statements are run, since a later loop may need the data that they leave.
fn reaches(
    graph: &Graph,
    batch: &mut Batch<'_>,
    statement: &Statement,
) -> Option<Vec<Range<usize>>> {
    let own = statement.binders();
    let is_own = |array| is_port(graph, array) || own.contains(&Binder::Array(array));
    let (Statement::For { over, body, .. }, true) =
        (statement, statement.written().into_iter().all(is_own))
    else {
        batch.run(std::slice::from_ref(statement), &mut Reach::default());
        return None;
    };
    let range = batch.range(*over);
    let reach = |index| {
        let mut reach = Reach::default();
        batch.enter(*over, index);
        batch.run(body, &mut reach);
        reach.0.unwrap_or_default()
    };
    Some(range.map(reach).collect())
}
