//! Binds a table of new rows, with the fitted data for whatever does not go by row.

use super::freeze::RowLengths;
use super::slice::loaded;
use super::task::generative;
use crate::binding::{self, Argument, Bound};
use crate::compiled::batch::UNKNOWN;
use crate::compiled::inputs::Inputs;
use crate::text::quoted;
use crate::{Error, Table};
use probity_autodiff::graph::{Element, Home, Map, Purpose};
use std::sync::Arc;

pub struct NewRows {
    pub inputs: Inputs,
    pub bound: Vec<Bound>,
    /// For each argument that has no values, why. That matters only if a prediction reads it.
    pub lacking: Vec<Option<Error>>,
    /// Whether each argument is an outcome, which a simulation may fill.
    pub is_outcome: Vec<bool>,
}

pub fn bind(fitted: &Inputs, table: &Table) -> Result<NewRows, Error> {
    let (blueprint, whole) = (fitted.blueprint, generative(fitted)?);
    let (description, signature) = (blueprint.description(), blueprint.signature());
    let graph = &description.density.graph;
    let homes =
        RowLengths::of(fitted)?.cells.into_iter().map(|cell| whole.program.graph.array(cell).home);
    let row_cells: Vec<Home> = homes.collect();
    let is_row_cell = |cell: usize| row_cells.contains(&Home::Input(cell as u32));
    let moves = |length| {
        loaded(graph, &[length]).iter().any(|&cell| row_cells.contains(&graph.array(cell).home))
    };
    let is_outcome = |number| {
        whole
            .remarks
            .iter()
            .any(|r| r.purpose == Purpose::Simulated && r.argument == Some(number as u32))
    };
    let is_outcome: Vec<bool> = (0..signature.len()).map(is_outcome).collect();
    let counts_groups = |cell| {
        (0..fitted.labels.len())
            .any(|k| fitted.labels[k].is_some() && Inputs::cell(blueprint, k) == cell)
    };

    let (mut bound, mut lacking) = (Vec::new(), Vec::new());
    let mut labels: Vec<Option<Vec<String>>> =
        fitted.labels.iter().map(|own| own.as_deref().map(Vec::from)).collect();
    let (mut named, mut by_group) = (Map::<usize, Vec<bool>>::default(), Vec::new());
    for (number, (argument, described)) in signature.iter().zip(&description.arguments).enumerate()
    {
        let lenient = Argument { optional: argument.optional || is_outcome[number], ..*argument };
        let has_rows = is_row_cell(number) || described.axes.iter().any(|axis| moves(axis.length));
        let is_given = binding::has_column(argument, &signature, table) && !counts_groups(number);
        let lengths = described.axes.iter().zip(&fitted.shapes[number]);
        let shape =
            lengths.map(|(axis, &length)| (!moves(axis.length)).then_some(length)).collect();
        let (mut own, fault) = match binding::bind_column(&lenient, &signature, table) {
            Ok(own) if is_given => (own, None),
            Err(fault) if is_given || has_rows => {
                (Bound::stand_in(argument.name, shape, Vec::new()), Some(fault))
            }
            _ if counts_groups(number) => (Bound::stand_in(argument.name, shape, Vec::new()), None),
            _ => (Bound::stand_in(argument.name, shape, fitted.values[number].clone()), None),
        };
        if let (Element::Index(size), Some(own_labels)) = (described.element, own.labels.clone()) {
            let all = labels[size as usize].get_or_insert_default();
            let positions = merged(all, &own_labels);
            let seen = named.entry(size as usize).or_default();
            seen.resize(all.len(), false);
            positions.iter().for_each(|&position| seen[position] = true);
            let present = own.values.iter_mut().filter(|value| !value.is_nan());
            present.for_each(|value| *value = positions[*value as usize] as f64);
        }
        if !argument.optional {
            own.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = UNKNOWN);
        }
        let sizes = described
            .axes
            .iter()
            .enumerate()
            .filter_map(|(k, axis)| Some((k, axis.size? as usize)));
        by_group.extend(
            sizes
                .filter(|&(_, size)| labels[size].is_some())
                .map(|(k, size)| (number, k, size, is_given)),
        );
        bound.push(own);
        lacking.push(fault);
    }

    let labels: Vec<Option<Arc<[String]>>> =
        labels.into_iter().map(|all| all.map(Arc::from)).collect();
    for (number, axis, size, is_given) in by_group {
        // An array by group goes by position, which only the fitted labels fix.
        let (name, known) = (signature[number].name, fitted.shapes[number][axis]);
        let unseen = labels[size].as_ref().and_then(|all| all.get(known));
        let has_all = named.get(&size).is_none_or(|seen| seen.iter().all(|&seen| seen));
        let fault = match unseen {
            Some(label) => format!("`{name}` has no value for the new group {}", quoted(label)),
            None if is_given && !has_all => format!(
                "`{name}` goes by group, but the table has only some of the fitted groups; leave `{name}` out, and its fitted values are used"
            ),
            None => continue,
        };
        bound[number] = Bound::stand_in(name, vec![None; signature[number].rank], Vec::new());
        lacking[number] = Some(Error::Data(fault));
    }
    for (own, described) in bound.iter_mut().zip(&description.arguments) {
        if let Element::Index(size) = described.element {
            own.labels = labels[size as usize].clone();
        }
    }

    let mut stated = Vec::new();
    for (size, described) in description.sizes.iter().enumerate() {
        let (cell, name) = (Inputs::cell(blueprint, size), &described.name);
        stated.push(if is_row_cell(cell) { binding::stated_size(table, name)? } else { None });
        let mut users = description.arguments.iter().zip(&lacking).enumerate().filter(
            |(number, (argument, _))| {
                *number == cell || argument.axes.iter().any(|axis| axis.size == Some(size as u32))
            },
        );
        if is_row_cell(cell)
            && stated[size].is_none()
            && users.all(|(_, (_, fault))| fault.is_some())
        {
            let cause =
                lacking.iter().flatten().next().map_or(String::new(), |fault| format!("{fault}; "));
            return Err(Error::Data(format!(
                "{cause}nothing in the table says how many rows to predict, so give a column that the model reads, or the number `{name}`"
            )));
        }
    }
    let mut inputs = Inputs::new(blueprint, &mut bound, &stated)?;
    for (number, _) in lacking.iter().enumerate().filter(|(_, fault)| fault.is_some()) {
        if is_row_cell(number) {
            continue;
        }
        inputs.values[number] = vec![UNKNOWN; inputs.shapes[number].iter().product()];
    }
    (0..lacking.len())
        .filter(|&number| is_row_cell(number))
        .for_each(|number| lacking[number] = None);
    Ok(NewRows { inputs, bound, lacking, is_outcome })
}

/// The position in `all` of each label. New ones go last, so the fitted groups keep their places.
fn merged(all: &mut Vec<String>, labels: &[String]) -> Vec<usize> {
    let known: Map<String, usize> = all.iter().cloned().zip(0..).collect();
    let position = |label: &String| {
        known.get(label).copied().unwrap_or_else(|| {
            all.push(label.clone());
            all.len() - 1
        })
    };
    labels.iter().map(position).collect()
}
