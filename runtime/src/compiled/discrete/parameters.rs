//! What a Gibbs sampler asks of a compiled model: its parameters, and their conditionals.

use super::Discrete;
use crate::Evaluator;
use crate::compiled::Compiled;
use crate::compiled::network::{Id, Local, unroll};
use probity_autodiff::graph::Space;
use std::ops::Range;

/// The most operands in a network; making one of this size takes about a gigabyte.
const MOST_OPERANDS: usize = 20_000_000;

/// The coordinates of one variable.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub coordinates: Vec<usize>,
}

/// One outcome of a prior on the simplex.
#[derive(Clone)]
pub struct Simplex {
    pub coordinates: Range<usize>,
    /// The nodes of its elements.
    pub elements: Vec<Id>,
}

/// The conditionals of a model's coordinates, at centring 1.
pub struct Conditionals {
    pub local: Local,
    pub simplexes: Vec<Simplex>,
}

impl Compiled {
    pub(crate) fn discrete(&self) -> &Discrete {
        &self.0.discrete
    }

    /// An evaluator of the density with every coordinate, summed out or not.
    pub(crate) fn joint(&self) -> impl Evaluator {
        self.0.evaluator()
    }

    /// The parameters that have coordinates, in the order of those.
    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        let mut parameters: Vec<Parameter> = Vec::new();
        for (span, own) in self.0.density().coordinates.iter().zip(&self.0.layout.coordinates) {
            match parameters.iter_mut().find(|parameter| parameter.name == span.name) {
                Some(parameter) => parameter.coordinates.extend(own.clone()),
                None => parameters.push(Parameter {
                    name: span.name.clone(),
                    coordinates: own.clone().collect(),
                }),
            }
        }
        parameters
    }

    /// The log density and its gradient by each network that the model has, for tests to judge.
    /// `leaves` are a position, its centring and its anchors.
    pub fn on_networks(&self, leaves: &[f64]) -> Vec<(f64, Vec<f64>)> {
        let (inputs, layout, dim) = (&self.0.inputs, &self.0.layout, self.0.layout.dim());
        let description = inputs.blueprint.description();
        let is_as_written = leaves[dim..] == [vec![1.0; dim], vec![0.0; dim]].concat();
        let as_written = description.as_written.as_ref().filter(|_| is_as_written);
        let run = |program| {
            let (network, _) = unroll(program, inputs, layout, &[], MOST_OPERANDS)?;
            let (mut values, mut adjoints) = (network.memory(), network.memory());
            values[..network.leaves].copy_from_slice(&leaves[..network.leaves]);
            let log_density = network.evaluate(&mut values);
            network.differentiate(&values, &mut adjoints);
            Some((log_density, adjoints[..dim].to_vec()))
        };
        [&description.density].into_iter().chain(as_written).filter_map(run).collect()
    }

    /// `None` if the model is too large for a network, or has no scalar form.
    pub(crate) fn conditionals(&self) -> Option<Conditionals> {
        let (inputs, layout) = (&self.0.inputs, &self.0.layout);
        let description = inputs.blueprint.description();
        let program = description.as_written.as_ref().unwrap_or(&description.density);
        let (mut spans, mut columns) = (Vec::new(), Vec::new());
        for (span, own) in program.coordinates.iter().zip(&layout.coordinates) {
            let number = layout.variables.iter().position(|variable| variable.name == span.name)?;
            let (variable, all) = (&layout.variables[number], layout.columns[number].clone());
            let size = variable.axes.last().map_or(0, |axis| axis.length);
            // Only where one statement makes the whole variable are its rows known to be in order.
            if span.space == Space::Simplex
                && size > 1
                && own.len() * size == all.len() * (size - 1)
            {
                spans.extend(own.clone().step_by(size - 1).map(|first| first..first + size - 1));
                columns.extend(all);
            }
        }
        let (network, nodes) = unroll(program, inputs, layout, &columns, MOST_OPERANDS)?;
        let mut nodes = nodes.into_iter();
        let simplex = |coordinates: Range<usize>| Simplex {
            elements: nodes.by_ref().take(coordinates.len() + 1).collect(),
            coordinates,
        };
        Some(Conditionals {
            simplexes: spans.into_iter().map(simplex).collect(),
            local: Local::new(network)?,
        })
    }
}
