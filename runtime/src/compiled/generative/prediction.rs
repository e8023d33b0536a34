//! Outcomes for new rows and new groups. What would take a guess is an error.

use super::Task;
use super::freeze::{Frozen, RowLengths, freeze};
use super::new_rows::NewRows;
use super::simulation::{factor, require_drawable, rows, undrawable};
use super::slice::{is_port, read_by, retain, slice};
use super::task::generative;
use crate::compiled::explain;
use crate::compiled::model::Instance;
use crate::text::quoted;
use crate::variable::unravel;
use crate::{Error, Rows, Table};
use probity_autodiff::graph::{
    ArrayId, Binder, Graph, Home, Op, Program, Purpose, Statement, visit,
};
use std::sync::Arc;

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::Settings(format!("a prediction is not possible: {cause}"))
}

pub fn predict(
    model: &Instance,
    draws: &[&[f64]],
    table: &Table,
    seed: u64,
) -> Result<Rows, Error> {
    let (NewRows { bound, lacking, is_given, is_outcome, .. }, mut inputs) =
        NewRows::bind(&model.inputs, table)?;
    let (whole, lengths) = (generative(&inputs)?, RowLengths::of(&model.inputs)?);
    let Frozen { program, lost } = freeze(&model.inputs, &mut inputs, true)?;
    let inputs = Arc::new(inputs);
    let task_with = |fresh| {
        let mut task = Task::new(program.clone(), inputs.clone())?;
        task.want(&[Purpose::Simulated], fresh).map(|()| task)
    };
    let mut task = task_with(false)?;
    require_drawable(&task, Purpose::Simulated, "a prediction")?;
    // A parameter that is drawn afresh brings in whatever its prior reads.
    if match_parameters(&mut task, model, &lengths)? {
        task = task_with(true)?;
        match_parameters(&mut task, model, &lengths)?;
    }
    for (number, fault) in lacking.iter().enumerate() {
        if let (Some(fault), Some(_)) = (fault, task.live_input(number as u32))
            && (!is_outcome[number] || is_given[number])
        {
            return Err(fault.clone());
        }
    }
    if lost.iter().any(|&array| task.live.contains(&Binder::Array(array))) {
        return Err(refusal(
            "the model sums its data over the rows for each row or group, and the new ones have no fitted sum; compute that value outside the model, and pass it as a column",
        ));
    }
    require_separate_rows(&task, model, &lengths)?;
    let is_unusable = |array: ArrayId| match program.graph.array(array).home {
        Home::Input(k) if (k as usize) < lacking.len() => {
            lacking[k as usize].is_some() || is_outcome[k as usize]
        }
        _ => lost.contains(&array),
    };
    explain::measure(&checkable(&program, &is_unusable), &inputs, &bound, &whole.outside)?;
    rows(task, draws, seed, "give the table those of its values that the outcomes depend on")
}

/// The program without the checks that depend on an array that `is_unusable`.
fn checkable(program: &Program, is_unusable: &dyn Fn(ArrayId) -> bool) -> Program {
    let can_run = |statement: &Statement| {
        let Statement::Check { note, .. } = statement else { return true };
        let is_this = |other: &Statement| matches!(other, Statement::Check { note: own, .. } if own.site == note.site);
        let is_lacking =
            |binder: &Binder| matches!(*binder, Binder::Array(array) if is_unusable(array));
        program.sites[note.site as usize].on_data
            && !slice(&program.graph, &program.block, &is_this).1.iter().any(is_lacking)
    };
    Program { block: retain(&program.block, &can_run), ..program.clone() }
}

/// Finds each element of the parameters that a task reads in the fitted draws. Returns whether any
/// has none there, because it belongs to a new row or group.
fn match_parameters(task: &mut Task, model: &Instance, rows: &RowLengths) -> Result<bool, Error> {
    let (whole, mut has_fresh) = (generative(&model.inputs)?, false);
    for (own, fitted) in task.parameters_in(&model.layout) {
        let (variable, remark) = (&task.program.variables[own], &task.remarks[own]);
        if !task.live.contains(&Binder::Array(variable.array)) {
            continue;
        }
        let (new, old, name) =
            (&task.layout.variables[own], &model.layout.variables[fitted], &variable.name);
        let by_row = variable.axes.iter().any(|axis| rows.moves(&task.program.graph, axis.length));
        let mut need = by_row.then(|| "each new row".to_owned());
        for (k, (now, before)) in new.axes.iter().zip(&old.axes).enumerate() {
            let is_by_group = variable.axes[k].size.is_some();
            match now
                .labels
                .as_ref()
                .and_then(|labels| labels.get(before.length))
                .map(|label| quoted(label))
            {
                _ if by_row || now.length == before.length => {}
                Some(label) if is_by_group && k + remark.joint_axes >= new.axes.len() => {
                    return Err(refusal(format!(
                        "the elements of `{name}` are drawn together, so none can be added for the new group {label}"
                    )));
                }
                Some(label) if is_by_group => need = Some(format!("the new group {label}")),
                _ => {
                    return Err(refusal(format!(
                        "`{name}` was fitted with the length {}, but the new data makes that {}",
                        before.length, now.length
                    )));
                }
            }
        }
        let obstacle =
            || remark.obstacle.as_deref().map(undrawable).or_else(|| factor(&whole.program));
        if let Some((need, cause)) = need.as_ref().and_then(|need| Some((need, obstacle()?))) {
            return Err(refusal(format!(
                "{need} needs a draw of `{name}` from its prior, but {cause}"
            )));
        }
        let source = |index| {
            let path = unravel(index, new.axes.iter().map(|axis| axis.length));
            let offset = path.into_iter().zip(&old.axes).try_fold(0, |offset, (position, axis)| {
                (position < axis.length && !by_row).then(|| offset * axis.length + position)
            });
            Some(model.layout.columns[fitted].start + offset?)
        };
        task.sources[own] = (0..new.size()).map(source).collect();
        has_fresh |= need.is_some();
    }
    Ok(has_fresh)
}

/// Fails if parameters are summed over the rows or over a set of groups that has grown, since each
/// prediction would then depend on which others are asked for.
fn require_separate_rows(task: &Task, model: &Instance, rows: &RowLengths) -> Result<(), Error> {
    let Program { graph, block, .. } = &task.program;
    let has_grown = |binder: &Binder| {
        let Binder::Array(array) = *binder else { return false };
        let (Home::Input(k), fitted) = (graph.array(array).home, &model.inputs) else {
            return false;
        };
        fitted.counts_groups(k as usize)
            && fitted.values[k as usize] != task.inputs.values[k as usize]
    };
    let is_pooled = |over| {
        rows.runs_over(graph, over) || graph.binders(graph.bounds(over).to).iter().any(has_grown)
    };
    let nodes = graph.reachable(&graph.all_roots(block), &|_| true);
    let mut pools = nodes.into_iter().any(|node| {
        matches!(graph.op(node), Op::Reduce(_, over) if graph.is_parametric(node) && is_pooled(over))
    });
    visit(block, &mut |statement| {
        if matches!(statement, Statement::For { over, .. } if rows.runs_over(graph, *over)) {
            pools |= leaves_a_total(graph, block, statement, rows);
        }
    });
    match pools {
        true => Err(refusal(
            "the model sums values that depend on parameters over its rows or groups, and new ones would change that sum",
        )),
        false => Ok(()),
    }
}

/// Whether a loop over the rows adds up something without rows that is read outside it.
fn leaves_a_total(
    graph: &Graph,
    block: &[Statement],
    over_rows: &Statement,
    rows: &RowLengths,
) -> bool {
    let reads = |block: &[Statement], array: ArrayId| {
        let mut count = 0;
        visit(block, &mut |statement| count += usize::from(read_by(statement).contains(&array)));
        count
    };
    let is_total = |array: ArrayId| {
        !is_port(graph, array)
            && !rows.shapes(graph, array)
            && reads(block, array) > reads(over_rows.body(), array)
    };
    over_rows.written().into_iter().any(is_total)
}
