//! Our own CSV format: a version line, a line of JSON that describes the run, and a table.
//!
//! The JSON holds the names, shapes and labels. The header repeats them for people and other tools.

use super::grid::{self, Grid, STATISTICS};
use crate::fit::{Origin, names};
use crate::text::printable;
use crate::{Chain, Draws, Error, Run, VariableInfo};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};

const SIGNATURE: &str = "probity draws version ";
const VERSION: &str = "1";
const POSITION: [&str; 2] = ["chain__", "draw__"];
const LEADING: usize = POSITION.len() + STATISTICS.len();

#[derive(Serialize, Deserialize)]
struct Description {
    origin: Origin,
    sampler: String,
    seed: u64,
    draws: usize,
    chains: Vec<ChainDescription>,
    variables: Vec<VariableInfo>,
}

#[derive(Serialize, Deserialize)]
struct ChainDescription {
    warmup: usize,
    gradient_evaluations: u64,
    failed_solves: u64,
}

pub(super) fn write(draws: &Draws, out: &mut dyn Write) -> io::Result<()> {
    let run = draws.run();
    let describe = |&Chain { warmup, gradient_evaluations, failed_solves, .. }: &Chain| {
        ChainDescription { warmup, gradient_evaluations, failed_solves }
    };
    let description = Description {
        origin: Origin { data: draws.fingerprint(), ..draws.origin.clone() },
        sampler: run.sampler.clone(),
        seed: run.seed,
        draws: draws.draws_per_chain(),
        chains: run.chains.iter().map(describe).collect(),
        variables: run.variables.clone(),
    };
    writeln!(out, "# {SIGNATURE}{VERSION}\n# {}", inert(&serde_json::to_string(&description)?))?;
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut *out);
    writer.write_record(header(&run.variables))?;
    writer.flush()?;
    drop(writer);
    for (at, (row, statistics)) in draws.rows().zip(draws.statistics()).enumerate() {
        let position = [at / description.draws, at % description.draws].map(|index| index as f64);
        let leading = position.into_iter().chain(grid::to_columns(statistics));
        grid::write_row(out, leading.chain(row.iter().copied()))?;
    }
    Ok(())
}

/// Escapes, within JSON's strings, whatever would make a spreadsheet take a label for a formula.
/// Our numbers are whole and not negative, so these characters occur nowhere else.
fn inert(json: &str) -> String {
    let escape = |text: String, from: &str| {
        text.replace(from, &format!("\\u{:04x}", from.as_bytes()[from.len() - 1]))
    };
    ["\\\\", "\\\"", "=", "+", "-", "@"].into_iter().fold(json.to_owned(), escape)
}

fn header(variables: &[VariableInfo]) -> impl Iterator<Item = String> {
    // A cell starts with a variable's name, unless a spreadsheet splits it at a semicolon.
    let elements = names::all(variables).map(|name| {
        let guard = if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        format!("{guard}{}", printable(&name).replace(';', ",").trim())
    });
    POSITION.into_iter().chain(STATISTICS).map(str::to_owned).chain(elements)
}

pub(super) fn recognises(grid: &Grid) -> bool {
    grid.comments.first().is_some_and(|line| line.starts_with(SIGNATURE))
        || grid.header[0] == POSITION[0]
}

fn description(grid: &Grid) -> Result<Description, Error> {
    let [signature, json, ..] = &grid.comments[..] else {
        return Err(grid.fault("its first two lines, which describe the draws, have been removed"));
    };
    let version = signature.trim_start_matches(SIGNATURE);
    if version != VERSION {
        return Err(grid.fault(format!(
            "it has format version {version}, and this release of probity reads version {VERSION}"
        )));
    }
    serde_json::from_str(json).map_err(|cause| {
        grid.fault(format!(
            "its second line is damaged ({cause}); open the file as probity saved it, since a \
             spreadsheet changes that line and rounds the draws"
        ))
    })
}

/// Whether the description is consistent, and is that of these columns.
fn describes(variables: &[VariableInfo], columns: &[String]) -> bool {
    let size = |variable: &VariableInfo| {
        variable.axes.iter().try_fold(1_usize, |size, axis| {
            let labelled = axis.labels.as_ref().is_none_or(|labels| labels.len() == axis.length);
            size.checked_mul(axis.length).filter(|_| labelled)
        })
    };
    variables.iter().all(|variable| size(variable).is_some())
        && header(variables).eq(columns.iter().cloned())
}

pub(super) fn read(mut grid: Grid) -> Result<Draws, Error> {
    let Description { origin, sampler, seed, draws, chains, variables } = description(&grid)?;
    grid.expect_rows(chains.len().saturating_mul(draws))?;
    if !describes(&variables, &grid.header) {
        return Err(grid.fault("its header does not match the description above it"));
    }
    let mut rows = std::mem::take(&mut grid.rows).into_iter();
    let read_chain = |(index, described): (usize, ChainDescription)| {
        let ChainDescription { warmup, gradient_evaluations, failed_solves } = described;
        let mut chain = Chain { warmup, gradient_evaluations, failed_solves, ..Chain::default() };
        chain.values.reserve_exact(draws * (grid.header.len() - LEADING));
        for (draw, row) in rows.by_ref().take(draws).enumerate() {
            if row[..POSITION.len()] != [index as f64, draw as f64] {
                return Err(grid.fault(format!("draw {draw} of chain {index} is out of its place")));
            }
            chain
                .statistics
                .push(grid::from_columns(std::array::from_fn(|at| row[POSITION.len() + at])));
            chain.values.extend(&row[LEADING..]);
        }
        Ok(chain)
    };
    let chains = chains.into_iter().enumerate().map(read_chain).collect::<Result<_, _>>()?;
    Ok(Draws::with_origin(Run { sampler, seed, variables, chains }, None, origin))
}
