//! Where each parameter lies in a position, and each variable in a draw.

use super::inputs::Inputs;
use crate::fit::names::spans;
use crate::{Axis, Kind, Role, VariableInfo};
use probity_autodiff::graph::{self, Element, Extent, Program};
use std::ops::Range;

/// What the values of `Program::measures` say.
pub(super) struct Layout {
    pub measures: Vec<f64>,
    /// The part of the position that each of the program's `coordinates` takes.
    pub coordinates: Vec<Range<usize>>,
    pub variables: Vec<VariableInfo>,
    /// The part of a draw that each variable takes.
    pub columns: Vec<Range<usize>>,
}

impl Layout {
    pub fn new(program: &Program, inputs: &Inputs, measures: Vec<f64>) -> Self {
        let (counts, mut axes) = measures.split_at(program.coordinates.len());
        let span = |next: &mut usize, &count: &f64| {
            Some(std::mem::replace(next, *next + count as usize)..*next)
        };
        let mut axis = |extent: &Extent| {
            let (length, first) = (axes[0] as usize, axes[1] as i64);
            axes = &axes[2..];
            let size = extent.size.map(|size| size as usize);
            let labels = match first {
                0 => size.and_then(|size| inputs.labels[size].clone()),
                // A parameter in a loop goes by the loop's index.
                _ => Some((first..).take(length).map(|index| index.to_string()).collect()),
            };
            let sizes = &inputs.blueprint.description().sizes;
            let name = size.filter(|_| first == 0).map(|size| sizes[size].name.clone());
            Axis { name, length, labels }
        };
        let variable = |variable: &graph::Variable| VariableInfo {
            name: variable.name.clone(),
            axes: variable.axes.iter().map(&mut axis).collect(),
            kind: match variable.element {
                Element::F64 => Kind::Real,
                Element::Bool => Kind::Bool,
                _ => Kind::Integer,
            },
            role: match variable.role {
                graph::Role::Parameter => Role::Parameter,
                graph::Role::Kept => Role::Kept,
                graph::Role::Observed => Role::Observed,
            },
        };
        let variables: Vec<_> = program.variables.iter().map(variable).collect();
        let columns = spans(&variables).map(|(_, columns)| columns).collect();
        Self { coordinates: counts.iter().scan(0, span).collect(), variables, columns, measures }
    }

    /// The length of a position.
    pub fn dim(&self) -> usize {
        self.coordinates.last().map_or(0, |span| span.end)
    }

    /// The length of a draw.
    pub fn width(&self) -> usize {
        self.columns.last().map_or(0, |span| span.end)
    }
}
