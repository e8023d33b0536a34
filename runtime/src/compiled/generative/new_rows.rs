//! Binds a table of new rows, with the fitted data for whatever does not go by row.

use super::freeze::RowLengths;
use super::slice::loaded;
use super::task::generative;
use crate::binding::{self, Argument, Bound};
use crate::compiled::batch::UNKNOWN;
use crate::compiled::inputs::Inputs;
use crate::text::quoted;
use crate::{Error, Table};
use probity_autodiff::graph::{Description, Element, Extent, Home, Map};
use std::sync::Arc;

/// The arguments of a prediction.
pub struct NewRows<'a> {
    fitted: &'a Inputs,
    description: &'static Description,
    /// The inputs that count rows.
    row_cells: Vec<Home>,
    pub bound: Vec<Bound>,
    /// Whether the table has a column for each argument.
    pub is_given: Vec<bool>,
    /// Whether each argument is an outcome, which a simulation may fill.
    pub is_outcome: Vec<bool>,
    /// For each argument that has no values, why. That matters only if the prediction reads it.
    pub lacking: Vec<Option<Error>>,
}

impl<'a> NewRows<'a> {
    pub fn bind(fitted: &'a Inputs, table: &Table) -> Result<(Self, Inputs), Error> {
        let (whole, signature) = (generative(fitted)?, fitted.blueprint.signature());
        let cells = RowLengths::of(fitted)?.cells;
        let is_outcome = |k| whole.remarks.iter().any(|remark| remark.argument == Some(k as u32));
        let is_given = |argument| binding::has_column(argument, &signature, table);
        let mut this = Self {
            fitted,
            description: fitted.blueprint.description(),
            row_cells: cells.iter().map(|&cell| whole.program.graph.array(cell).home).collect(),
            bound: Vec::new(),
            is_given: signature.iter().map(is_given).collect(),
            is_outcome: (0..signature.len()).map(is_outcome).collect(),
            lacking: Vec::new(),
        };
        (0..signature.len()).for_each(|number| this.bind_argument(number, &signature, table));
        for (size, labels) in fitted.labels.iter().enumerate() {
            labels.iter().for_each(|labels| this.merge_groups(size as u32, labels));
        }
        let stated = (0..fitted.labels.len()).map(|size| this.stated_rows(size, table));
        let stated = stated.collect::<Result<Vec<_>, _>>()?;
        let mut inputs = Inputs::new(fitted.blueprint, &mut this.bound, &stated)?;
        for number in 0..signature.len() {
            if this.counts_rows(number) {
                this.lacking[number] = None;
            } else if this.lacking[number].is_some() {
                inputs.values[number] = vec![UNKNOWN; inputs.shapes[number].iter().product()];
            }
        }
        Ok((this, inputs))
    }

    fn counts_rows(&self, input: usize) -> bool {
        self.row_cells.contains(&Home::Input(input as u32))
    }

    fn goes_by_row(&self, axis: &Extent) -> bool {
        let graph = &self.description.density.graph;
        let mut cells = loaded(graph, &[axis.length]).into_iter();
        cells.any(|cell| self.row_cells.contains(&graph.array(cell).home))
    }

    fn bind_argument(&mut self, number: usize, signature: &[Argument<'_>], table: &Table) {
        let (fitted, argument) = (self.fitted, signature[number]);
        let lengths = self.description.arguments[number].axes.iter().zip(&fitted.shapes[number]);
        let shape: Vec<_> =
            lengths.map(|(axis, &n)| (!self.goes_by_row(axis)).then_some(n)).collect();
        let has_rows = self.counts_rows(number) || shape.contains(&None);
        let stand_in = |values| Bound::stand_in(argument.name, shape.clone(), values);
        // The cells of an outcome may be empty, since those are what is asked for.
        let lenient =
            Argument { optional: argument.optional || self.is_outcome[number], ..argument };
        let (mut bound, fault) = match binding::bind_column(&lenient, signature, table) {
            _ if fitted.counts_groups(number) => (stand_in(Vec::new()), None),
            Ok(bound) => (bound, None),
            Err(fault) if self.is_given[number] || has_rows => (stand_in(Vec::new()), Some(fault)),
            Err(_) => (stand_in(fitted.values[number].clone()), None),
        };
        if !argument.optional {
            bound.values.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = UNKNOWN);
        }
        self.bound.push(bound);
        self.lacking.push(fault);
    }

    /// Numbers the table's groups as the fit does. New ones go last, so the others keep their places.
    fn merge_groups(&mut self, size: u32, fitted: &[String]) {
        let (mut all, mut is_named) = (fitted.to_vec(), vec![false; fitted.len()]);
        let mut known: Map<String, usize> = all.iter().cloned().zip(0..).collect();
        let arguments = &self.description.arguments;
        let members =
            || (0..arguments.len()).filter(|&k| arguments[k].element == Element::Index(size));
        for number in members() {
            let Bound { labels: Some(labels), values, .. } = &mut self.bound[number] else {
                continue;
            };
            let position = |label: &String| {
                *known.entry(label.clone()).or_insert_with(|| {
                    all.push(label.clone());
                    all.len() - 1
                })
            };
            let positions: Vec<usize> = labels.iter().map(position).collect();
            positions.iter().filter(|&&k| k < fitted.len()).for_each(|&k| is_named[k] = true);
            values
                .iter_mut()
                .filter(|x| !x.is_nan())
                .for_each(|x| *x = positions[*x as usize] as f64);
        }
        let all: Arc<[String]> = all.into();
        members().for_each(|number| self.bound[number].labels = Some(all.clone()));
        // An array by group goes by position, which only the fitted labels fix.
        let is_partial = is_named.contains(&true) && is_named.contains(&false);
        for (number, argument) in arguments.iter().enumerate() {
            let name = &argument.name;
            let fault = match all.get(fitted.len()) {
                _ if argument.axes.iter().all(|axis| axis.size != Some(size)) => continue,
                Some(label) => format!("`{name}` has no value for the new group {}", quoted(label)),
                None if self.is_given[number] && is_partial => format!(
                    "`{name}` goes by group, but the table has only some of the fitted groups; \
                     leave `{name}` out, and its fitted values are used"
                ),
                None => continue,
            };
            let bound = &mut self.bound[number];
            bound.shape.fill(None);
            bound.values.clear();
            self.lacking[number] = Some(Error::Data(fault));
        }
    }

    /// The number of rows that the table states. Fails if that size is needed and nothing gives it.
    fn stated_rows(&self, size: usize, table: &Table) -> Result<Option<usize>, Error> {
        let (cell, name) =
            (Inputs::cell(self.fitted.blueprint, size), &self.description.sizes[size].name);
        if !self.counts_rows(cell) {
            return Ok(None);
        }
        let has_size = |&k: &usize| {
            k == cell
                || self.description.arguments[k]
                    .axes
                    .iter()
                    .any(|axis| axis.size == Some(size as u32))
        };
        let faults = (0..self.bound.len()).filter(has_size).map(|k| self.lacking[k].as_ref());
        match (binding::stated_size(table, name)?, faults.collect::<Option<Vec<_>>>()) {
            (None, Some(faults)) if !faults.is_empty() => Err(Error::Data(format!(
                "nothing says how many rows to predict, so give a column that the model has, or \
                 the number `{name}`: {}",
                faults[faults.len() - 1]
            ))),
            (stated, _) => Ok(stated),
        }
    }
}
