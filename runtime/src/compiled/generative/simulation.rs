//! Observations as they were seen, and simulated in their place.

use super::Task;
use super::freeze::{Frozen, freeze};
use super::task::generative;
use crate::compiled::batch::{Batch, Sink, State, UNKNOWN};
use crate::compiled::model::Instance;
use crate::sampler::random::generator;
use crate::{Error, Rows};
use probity_autodiff::graph::{Program, Purpose, Statement, visit};
use rayon::prelude::*;
use std::sync::Arc;

/// The rows of a result that one batch has.
struct Part<'a> {
    values: &'a mut [f64],
    width: usize,
}

impl Sink for Part<'_> {
    fn put(&mut self, column: usize, values: &[f64]) {
        let cells = self.values[column..].iter_mut().step_by(self.width).zip(values);
        cells.filter(|(_, value)| !value.is_nan()).for_each(|(cell, value)| *cell = *value);
    }
}

/// One row of a task's result for each draw. `advice` is for a model that reads an unknown outcome.
pub fn rows(mut task: Task, draws: &[&[f64]], seed: u64, advice: &str) -> Result<Rows, Error> {
    // Where outcomes are filled in on the way, it matters when an element is computed.
    if task.feeds.iter().all(Option::is_none) {
        task.inline_long_arrays();
    }
    let (width, lanes, mut values) = (task.width(), task.lanes(), Vec::new());
    values.try_reserve_exact(width.saturating_mul(draws.len())).map_err(|_| {
        let count = draws.len();
        Error::Settings(format!(
            "{count} draws of {width} simulated values do not fit in memory; `thin` the draws first"
        ))
    })?;
    values.resize(width * draws.len(), f64::NAN);
    let batches = values.par_chunks_mut(width.max(1) * lanes).zip(draws.par_chunks(lanes));
    let unknown = batches.enumerate().find_map_first(|(number, (values, draws))| {
        let (rng, state) = (&mut generator(seed, number), &mut State::new(&task.program.graph));
        let host = task.host().drawing(rng);
        let mut batch = Batch::new(&task, &host, state, draws);
        batch.run(&task.program.block, &mut Part { values, width });
        batch.unknown
    });
    let Some(argument) = unknown else { return Ok(Rows { variables: task.results, values }) };
    let name = &task.inputs.blueprint.description().arguments[argument as usize].name;
    Err(Error::Settings(format!(
        "the model reads an element of `{name}` before it is simulated; {advice}"
    )))
}

/// Fails if something that `what` needs a draw of, among the variables with a purpose, has none.
pub fn require_drawable(task: &Task, purpose: Purpose, what: &str) -> Result<(), Error> {
    let remarks = task.remarks.iter().filter(|remark| remark.purpose == purpose);
    remarks.filter_map(|remark| remark.obstacle.as_deref()).next().map_or(Ok(()), |statement| {
        Err(Error::Settings(format!("{what} is not possible: {}", undrawable(statement))))
    })
}

pub fn undrawable(statement: &str) -> String {
    format!("{statement} has a distribution that is not normalised or cannot be drawn from")
}

/// Why the priors as they stand are not the model's prior, if a `factor` is why.
pub fn factor(program: &Program) -> Option<String> {
    let mut found = None;
    visit(&program.block, &mut |statement| match statement {
        Statement::Term { value, note } if program.graph.is_parametric(*value) => {
            found.get_or_insert(&program.sites[note.site as usize].statement);
        }
        _ => {}
    });
    found.map(|statement| {
        format!("{statement} changes the prior in a way that cannot be drawn from")
    })
}

/// See `Structure::observed`.
pub fn observed(model: &Instance) -> Result<Rows, Error> {
    rows(Task::fitted(&model.inputs, &model.layout, Purpose::Seen)?, &[&[]], 0, "")
}

/// The observations again, each given the data that its distribution reads.
pub fn posterior_predictive(model: &Instance, draws: &[&[f64]], seed: u64) -> Result<Rows, Error> {
    let task = Task::fitted(&model.inputs, &model.layout, Purpose::Simulated)?;
    require_drawable(&task, Purpose::Simulated, "a posterior predictive")?;
    rows(task, draws, seed, "")
}

/// See `Structure::simulate_prior`.
pub fn prior(model: &Instance, draws: usize, seed: u64) -> Result<Rows, Error> {
    const WHAT: &str = "simulating from the prior";
    let whole = generative(&model.inputs)?;
    if let Some(cause) = factor(&whole.program) {
        return Err(Error::Settings(format!("{WHAT} is not possible: {cause}")));
    }
    // Later statements must see the simulated outcomes, so the real ones are forgotten.
    let (mut inputs, seen) = ((*model.inputs).clone(), observed(model)?);
    let remarks = whole.remarks.iter().filter(|remark| remark.purpose == Purpose::Seen);
    for (remark, (_, columns)) in remarks.zip(crate::fit::names::spans(&seen.variables)) {
        let Some(argument) = remark.argument else { continue };
        let pairs = inputs.values[argument as usize].iter_mut().zip(&seen.values[columns]);
        pairs.filter(|(_, seen)| !seen.is_nan()).for_each(|(value, _)| *value = UNKNOWN);
    }
    let Frozen { program, .. } = freeze(&model.inputs, &mut inputs, false)?;
    let mut task = Task::new(program, Arc::new(inputs))?;
    task.want(&[Purpose::Draw, Purpose::Simulated], true)?;
    require_drawable(&task, Purpose::Draw, WHAT)?;
    require_drawable(&task, Purpose::Simulated, WHAT)?;
    let advice = "to simulate from the prior, observe each element before anything reads it";
    let mut blanks = Vec::new();
    blanks
        .try_reserve_exact(draws)
        .map_err(|_| Error::Settings(format!("{draws} draws do not fit in memory")))?;
    blanks.resize(draws, &[][..]);
    rows(task, &blanks, seed, advice)
}

/// Draws that hold only parameters, from their prior given the data as it stands.
pub fn parameters(model: &Instance, draws: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
    const WHAT: &str = "the evidence needs a proper prior, so estimating it";
    let program = &generative(&model.inputs)?.program;
    if let Some(cause) = factor(program) {
        return Err(Error::Settings(format!("{WHAT} is not possible: {cause}")));
    }
    let mut task = Task::new(program.clone(), model.inputs.clone())?;
    task.want_parameters()?;
    require_drawable(&task, Purpose::Draw, WHAT)?;
    let pairs = task.parameters_in(&model.layout).into_iter();
    let moves: Vec<_> = pairs
        .filter_map(|(own, other)| {
            Some((task.target(own, 0)?, model.layout.columns[other].clone()))
        })
        .collect();
    let (width, values) = (task.width(), rows(task, &vec![&[][..]; draws], seed, "")?.values);
    let draw = |row: &[f64]| {
        let mut draw = vec![f64::NAN; model.layout.width()];
        for (first, columns) in &moves {
            draw[columns.clone()].copy_from_slice(&row[*first..][..columns.len()]);
        }
        draw
    };
    Ok(values.chunks(width.max(1)).map(draw).collect())
}
