//! Writes ArviZ's groups as an uncompressed Zarr (version 3) folder, with one chunk an array.

use super::atomic::{fill, write_folder};
use super::grid;
use crate::fit::{derived, names};
use crate::{Axis, Draws, Error, Kind, Role, Rows, VariableInfo};
use serde_json::{Map, Value, json};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The log likelihood and the predictions are left out beyond this many values: 512 MB each.
const MOST_DERIVED_VALUES: usize = 1 << 26;

/// ArviZ's names for the columns of [`grid::to_columns`].
const STATISTICS: [(&str, Kind); 8] = [
    ("lp", Kind::Real),
    ("acceptance_rate", Kind::Real),
    ("step_size", Kind::Real),
    ("tree_depth", Kind::Integer),
    ("n_steps", Kind::Integer),
    ("diverging", Kind::Bool),
    ("energy", Kind::Real),
    ("reached_max_treedepth", Kind::Bool),
];

pub(super) fn save(draws: &Draws, path: &Path) -> Result<(), Error> {
    if path.exists() && !path.join("zarr.json").exists() {
        return Err(Error::writing(path, "something other than a Zarr store is there"));
    }
    write_folder(path, |root| {
        let mut store = Store { root, nodes: Map::new() };
        store.fill(draws)?;
        let attributes = json!({
            "inference_library": "probity",
            "probity_format_version": 1,
            "model": draws.name().unwrap_or_default(),
            "sampler": draws.run().sampler,
            "seed": draws.seed().to_string(),
        });
        let index = json!({"kind": "inline", "must_understand": false, "metadata": store.nodes});
        let node = json!({
            "zarr_format": 3, "node_type": "group", "attributes": attributes,
            "consolidated_metadata": index,
        });
        store.node("", node)
    })
}

struct Store<'a> {
    root: &'a Path,
    /// The description of every group and array, which the root repeats.
    nodes: Map<String, Value>,
}

impl Store<'_> {
    fn fill(&mut self, draws: &Draws) -> io::Result<()> {
        let axis = |name: &str, length| Axis { name: Some(name.to_owned()), length, labels: None };
        let sample =
            [axis("chain", draws.run().chains.len()), axis("draw", draws.draws_per_chain())];
        let mut add = |group: &str, draws: &Draws| {
            self.group(group, &sample, draws.variables(), &draws.rows().collect::<Vec<_>>())
        };
        add(main_group(draws), draws)?;
        let observed = draws.model("").and_then(|model| model.observed()).ok();
        if let Some(Rows { values, .. }) = observed.as_ref().filter(|rows| !rows.values.is_empty())
        {
            type Derive = fn(&Draws) -> Result<Draws, Error>;
            let derived: [(&str, Derive); 2] = [
                ("log_likelihood", Draws::log_likelihood),
                ("posterior_predictive", Draws::posterior_predictive),
            ];
            for (group, derive) in derived {
                let too_large =
                    || Error::Settings("it is too large; `thin` the draws first".to_owned());
                let fits = values.len().saturating_mul(draws.len()) <= MOST_DERIVED_VALUES;
                match if fits { derive(draws) } else { Err(too_large()) } {
                    Ok(derived) => add(group, &derived)?,
                    Err(cause) => eprintln!("warning: saving without `{group}`: {cause}"),
                }
            }
        }
        if let Some(Rows { variables, values }) = observed {
            self.group("observed_data", &[], &variables, &[&values])?;
        }
        let statistics: Vec<[f64; 8]> = draws.statistics().map(grid::to_columns).collect();
        let variables = STATISTICS.map(|(name, kind)| VariableInfo {
            name: name.to_owned(),
            axes: Vec::new(),
            kind,
            role: Role::Kept,
        });
        let rows: Vec<&[f64]> = statistics.iter().map(|row| &row[..]).collect();
        self.group("sample_stats", &sample, &variables, &rows)
    }

    /// `rows` run over the `leading` axes.
    fn group(
        &mut self,
        group: &str,
        leading: &[Axis],
        variables: &[VariableInfo],
        rows: &[&[f64]],
    ) -> io::Result<()> {
        self.node(group, json!({"zarr_format": 3, "node_type": "group"}))?;
        let mut dimensions: Vec<(String, &Axis)> = Vec::new();
        for (variable, span) in names::spans(variables) {
            let mut name = file_name(&variable.name);
            if leading.iter().any(|axis| axis.name.as_ref() == Some(&name)) {
                name.push('_');
            }
            let mut own: Vec<(String, usize)> = Vec::new();
            for (at, axis) in leading.iter().chain(&variable.axes).enumerate() {
                let unnamed = || format!("{name}_dim_{}", at - leading.len());
                let stem = axis.name.as_deref().map_or_else(unnamed, file_name);
                // A dimension appears once in an array, and means one thing in a group.
                let is_free = |candidate: &String| {
                    own.iter().all(|(used, _)| used != candidate)
                        && (at < leading.len() || variables.iter().all(|v| v.name != *candidate))
                        && dimensions
                            .iter()
                            .all(|(used, other)| used != candidate || *other == axis)
                };
                let mut candidates =
                    std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}_{n}")));
                let dimension = candidates.find(is_free).unwrap_or_default();
                if dimensions.iter().all(|(used, _)| *used != dimension) {
                    self.coordinate(group, &dimension, axis)?;
                    dimensions.push((dimension.clone(), axis));
                }
                own.push((dimension, axis.length));
            }
            let values = || rows.iter().flat_map(|row| &row[span.clone()]).copied();
            // Only floating point can hold a missing value.
            let kind = if values().all(f64::is_finite) { variable.kind } else { Kind::Real };
            self.numbers(&format!("{group}/{name}"), &own, kind, values())?;
        }
        Ok(())
    }

    fn coordinate(&mut self, group: &str, name: &str, axis: &Axis) -> io::Result<()> {
        let (path, dimensions) = (format!("{group}/{name}"), [(name.to_owned(), axis.length)]);
        let Some(labels) = &axis.labels else {
            return self.numbers(
                &path,
                &dimensions,
                Kind::Integer,
                (0..axis.length).map(|at| at as f64),
            );
        };
        self.array(&path, &dimensions, ("string", json!("")), |out| {
            out.write_all(&(labels.len() as u32).to_le_bytes())?;
            labels.iter().try_for_each(|label| {
                out.write_all(&(label.len() as u32).to_le_bytes())?;
                out.write_all(label.as_bytes())
            })
        })
    }

    fn numbers(
        &mut self,
        path: &str,
        dimensions: &[(String, usize)],
        kind: Kind,
        mut values: impl Iterator<Item = f64>,
    ) -> io::Result<()> {
        let element = match kind {
            Kind::Real => ("float64", json!("NaN")),
            Kind::Integer => ("int64", json!(0)),
            Kind::Bool => ("bool", json!(false)),
        };
        self.array(path, dimensions, element, |out| {
            values.try_for_each(|value| match kind {
                Kind::Real => out.write_all(&value.to_le_bytes()),
                Kind::Integer => out.write_all(&(value as i64).to_le_bytes()),
                Kind::Bool => out.write_all(&[u8::from(value != 0.0)]),
            })
        })
    }

    fn array(
        &mut self,
        path: &str,
        dimensions: &[(String, usize)],
        (data_type, fill_value): (&str, Value),
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let (names, shape): (Vec<String>, Vec<usize>) = dimensions.iter().cloned().unzip();
        let chunk: Vec<usize> = shape.iter().map(|&length| length.max(1)).collect();
        let codec = match data_type {
            "string" => json!({"name": "vlen-utf8", "configuration": {}}),
            _ => json!({"name": "bytes", "configuration": {"endian": "little"}}),
        };
        let node = json!({
            "zarr_format": 3, "node_type": "array", "shape": shape, "dimension_names": names,
            "data_type": data_type, "fill_value": fill_value, "codecs": [codec],
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunk}},
            "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
        });
        self.node(path, node)?;
        let key = format!("c{}", ".0".repeat(shape.len()));
        fill(&mut File::create(self.root.join(path).join(key))?, write)
    }

    fn node(&mut self, path: &str, node: Value) -> io::Result<()> {
        let folder = self.root.join(path);
        fs::create_dir_all(&folder)?;
        // Two names that the file system takes for one must not overwrite each other.
        fill(&mut File::create_new(folder.join("zarr.json"))?, |out| write!(out, "{node}"))?;
        self.nodes.insert(path.to_owned(), node);
        Ok(())
    }
}

/// The group for the draws themselves, which need not be a posterior.
fn main_group(draws: &Draws) -> &'static str {
    match &*draws.run().sampler {
        derived::PRIOR => "prior",
        derived::POSTERIOR_PREDICTIVE => "posterior_predictive",
        derived::PREDICTION => "predictions",
        derived::LOG_LIKELIHOOD => "log_likelihood",
        _ => "posterior",
    }
}

/// An address in do-notation can be any text.
fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "_")
}
