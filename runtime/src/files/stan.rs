//! Stan's CSV format: one file a chain, settings in comments, and columns such as `m.2.1`, which
//! count from 1 and run down the first axis fastest.

use super::atomic::Staged;
use super::grid::{self, Grid, STATISTICS};
use crate::fit::{Origin, names};
use crate::text::quoted;
use crate::variable::unravel;
use crate::{Axis, Chain, Draws, Error, Kind, Role, Run, VariableInfo};
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Stan has no column for reaching the greatest depth; its readers compare with `max_depth`.
const STAN_STATISTICS: usize = STATISTICS.len() - 1;
const DEFAULT_MAX_DEPTH: u8 = 10;

pub(super) fn save(draws: &Draws, path: &Path) -> Result<Vec<PathBuf>, Error> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let paths =
        (1..=draws.run().chains.len()).map(|id| path.with_file_name(format!("{stem}_{id}.csv")));
    let paths: Vec<PathBuf> = paths.collect();
    // Every file is complete before any replaces an old one.
    let stage =
        |(chain, path): (usize, &PathBuf)| Staged::new(path, |out| write(draws, chain, out));
    let staged = paths.iter().enumerate().map(stage).collect::<Result<Vec<_>, _>>()?;
    staged.into_iter().zip(&paths).try_for_each(|(file, path)| file.commit(path))?;
    Ok(paths)
}

fn write(draws: &Draws, index: usize, out: &mut dyn Write) -> io::Result<()> {
    let (chain, length) = (&draws.run().chains[index], draws.draws_per_chain());
    let depths =
        draws.statistics().map(|s| s.tree_depth.saturating_add(u8::from(!s.reached_max_depth)));
    let cut_off = draws.statistics().find(|s| s.reached_max_depth).map(|s| s.tree_depth);
    let max_depth = cut_off.unwrap_or_else(|| depths.fold(DEFAULT_MAX_DEPTH, u8::max));
    // Stan's readers look at the version to tell which layout of comments follows.
    writeln!(
        out,
        "# stan_version_major = 2\n# stan_version_minor = 36\n# stan_version_patch = 0\n\
         # model = {}\n# method = sample\n#   sample\n#     num_samples = {length}\n\
         #     num_warmup = {}\n#     save_warmup = 0\n#     thin = 1\n#     algorithm = hmc\n\
         #       hmc\n#         engine = nuts\n#           nuts\n#             max_depth = {max_depth}\n\
         # id = {}\n# random\n#   seed = {}\n# written_by = probity",
        draws.name().unwrap_or("model"),
        chain.warmup,
        index + 1,
        draws.seed()
    )?;
    let (names, columns): (Vec<String>, Vec<usize>) = stan_columns(draws.variables()).unzip();
    let header =
        STATISTICS[..STAN_STATISTICS].iter().copied().chain(names.iter().map(String::as_str));
    let mut writer = csv::Writer::from_writer(&mut *out);
    writer.write_record(header)?;
    writer.flush()?;
    drop(writer);
    for (row, statistics) in draws.rows().skip(index * length).zip(&chain.statistics) {
        let statistics = grid::to_columns(statistics).into_iter().take(STAN_STATISTICS);
        grid::write_row(out, statistics.chain(columns.iter().map(|&column| row[column])))?;
    }
    Ok(())
}

/// Stan's columns in Stan's order, each with its column in our rows.
fn stan_columns(variables: &[VariableInfo]) -> impl Iterator<Item = (String, usize)> {
    names::spans(variables).flat_map(|(variable, span)| {
        let lengths = || variable.axes.iter().map(|axis| axis.length);
        (0..span.len()).map(move |at| {
            let path = unravel(at, lengths().rev()).into_iter().rev();
            let suffix: String = path.clone().map(|index| format!(".{}", index + 1)).collect();
            let offset =
                path.zip(lengths()).fold(0, |offset, (index, length)| offset * length + index);
            (format!("{}{suffix}", variable.name), span.start + offset)
        })
    })
}

/// A setting from the comments, such as `thin = 1 (Default)`.
fn setting<T: std::str::FromStr>(grid: &Grid, name: &str) -> Option<T> {
    let values = grid.comments.iter().filter_map(|line| line.split_once('='));
    let (_, value) = values.into_iter().find(|(key, _)| key.trim() == name)?;
    value.split_whitespace().next()?.parse().ok()
}

/// The variables in a header, and for each of our columns the file's.
fn variables(grid: &Grid) -> Result<(Vec<VariableInfo>, Vec<usize>), Error> {
    let mut variables: Vec<VariableInfo> = Vec::new();
    let mut places = FxHashMap::default();
    for (place, column) in grid.header.iter().enumerate().filter(|(_, name)| !name.ends_with("__"))
    {
        let (mut name, mut indices) = (column.as_str(), Vec::new());
        while let Some((stem, last)) = name.rsplit_once('.')
            && let Ok(index @ 1..) = last.parse::<usize>()
        {
            indices.insert(0, index);
            name = stem;
        }
        if places.insert(column.as_str(), place).is_some() {
            return Err(grid.fault(format!("it has two columns called {}", quoted(column))));
        }
        if variables.last().is_none_or(|last| last.name != name) {
            let axes = vec![Axis { name: None, length: 0, labels: None }; indices.len()];
            variables.push(VariableInfo {
                name: name.into(),
                axes,
                kind: Kind::Real,
                role: Role::Parameter,
            });
        }
        for (axis, index) in variables.last_mut().into_iter().flat_map(|v| &mut v.axes).zip(indices)
        {
            axis.length = axis.length.max(index);
        }
    }
    let size =
        |v: &VariableInfo| v.axes.iter().fold(1, |size, axis| axis.length.saturating_mul(size));
    let incomplete = || grid.fault("its header does not list every element of each array together");
    if variables.iter().map(size).fold(0, usize::saturating_add) != places.len() {
        return Err(incomplete());
    }
    let mut sources = vec![0; places.len()];
    for (name, column) in stan_columns(&variables) {
        sources[column] = *places.get(name.as_str()).ok_or_else(incomplete)?;
    }
    Ok((variables, sources))
}

fn chain(grid: Grid, sources: &[usize]) -> Result<Chain, Error> {
    if setting::<String>(&grid, "method").is_some_and(|method| method != "sample") {
        return Err(grid.fault("it was not made by Stan's `sample` method"));
    }
    let thin = setting(&grid, "thin").unwrap_or(1_usize).max(1);
    let warmup = setting(&grid, "num_warmup").or(setting(&grid, "warmup")).unwrap_or(0_usize);
    let saved =
        setting::<String>(&grid, "save_warmup").is_some_and(|flag| flag == "1" || flag == "true");
    let skipped = if saved { warmup.div_ceil(thin) } else { 0 };
    if let Some(kept) = setting::<usize>(&grid, "num_samples").filter(|_| !grid.rows.is_empty()) {
        grid.expect_rows(skipped.saturating_add(kept.div_ceil(thin)))?;
    }
    let max_depth = setting(&grid, "max_depth").unwrap_or(DEFAULT_MAX_DEPTH);
    let places = STATISTICS.map(|name| grid.header.iter().position(|column| column == name));
    let mut chain = Chain { warmup, ..Chain::default() };
    for (at, row) in grid.rows.into_iter().enumerate() {
        let mut statistics =
            grid::from_columns(places.map(|place| place.map_or(f64::NAN, |at| row[at])));
        statistics.reached_max_depth = statistics.tree_depth >= max_depth;
        chain.gradient_evaluations += u64::from(statistics.steps);
        if at >= skipped {
            chain.statistics.push(statistics);
            chain.values.extend(sources.iter().map(|&source| row[source]));
        }
    }
    Ok(chain)
}

pub(super) fn read(grids: Vec<Grid>) -> Result<Draws, Error> {
    let first =
        grids.first().ok_or_else(|| Error::Settings("there are no files to open".to_owned()))?;
    let (mut variables, sources) = variables(first)?;
    let (seed, model) = (setting(first, "seed").unwrap_or(0), setting(first, "model"));
    let (header, first) = (first.header.clone(), first.path.clone());
    let mut chains: Vec<Chain> = Vec::new();
    for grid in grids {
        let path = grid.path.clone();
        let unlike =
            |what| Error::reading(&path, format!("its {what} those of {}", first.display()));
        if grid.header != header {
            return Err(unlike("columns are not"));
        }
        chains.push(chain(grid, &sources)?);
        if chains[chains.len() - 1].statistics.len() != chains[0].statistics.len() {
            return Err(unlike("draws are not as many as"));
        }
    }
    // The file does not say which variables are discrete, and those may rightly stay put.
    let mut start = 0;
    for variable in &mut variables {
        let span = start..start + variable.size();
        let mut rows = chains.iter().flat_map(|chain| chain.values.chunks_exact(sources.len()));
        if rows.all(|row| row[span.clone()].iter().all(|value| value.fract() == 0.0)) {
            variable.kind = Kind::Integer;
        }
        start = span.end;
    }
    let run = Run { sampler: "Stan CSV".to_owned(), seed, variables, chains };
    Ok(Draws::with_origin(run, None, Origin { model, ..Origin::default() }))
}
