//! Discrete parameters, whose coordinates are their values.
//!
//! The density is the joint one. Whether a parameter is summed out depends on the data, so the
//! runtime decides that, from the ends of each support that are written to their ports here.

use super::coordinates::{Sampled, Slots};
use super::density::{Stray, Unit};
use super::distribution::Distribution;
use super::draw::ends;
use super::value::{Operand, Tensor};
use super::{Lower, Reading};
use crate::check::Outcome;
use probity_autodiff::Primitive;
use probity_autodiff::graph::{
    Coordinates, Graph, Home, NodeId, Op, Port, Range, Space, Statement, Traced, Type,
};
use probity_distributions::generic::{Bounds, Constraint};

/// The least and the greatest whole number that lie within bounds for some parameters.
fn fixed_ends(graph: &mut Graph, bounds: Bounds<Traced>) -> [NodeId; 2] {
    let [lower, upper] = ends(graph, bounds);
    let sides = [
        (lower, graph.range(lower).low, Primitive::Ceil),
        (upper, graph.range(upper).high, Primitive::Floor),
    ];
    sides.map(|(end, farthest, inwards)| {
        let end = if graph.is_parametric(end) { graph.real(farthest) } else { end };
        if graph.is_whole(end) { end } else { graph.apply(inwards, &[end]) }
    })
}

/// The values of a discrete parameter with this constraint.
pub fn range(graph: &mut Graph, constraint: Constraint<Traced>) -> Range {
    let Constraint::Bounded(bounds) = constraint else { return Range::ANY };
    let [lower, upper] = ends(graph, bounds);
    Range::new(graph.range(lower).low, graph.range(upper).high)
}

/// Whether a value changes only with discrete parameters, so that no trajectory crosses its jumps.
pub fn is_stepwise(graph: &Graph, node: NodeId) -> bool {
    let source = |node| match graph.op(node) {
        Op::Load(array) => Some(array),
        Op::Var(var) => Some(graph.source(var)),
        _ => None,
    };
    let is_real = |node: &NodeId| {
        graph.is_parametric(*node) && source(*node).is_some_and(|array| !graph.array(array).whole)
    };
    !graph.reachable(&[node], &|_| true).iter().any(is_real)
}

/// Moves the discrete coordinates to the end, so that a position without them is a prefix.
pub fn put_last(graph: &mut Graph, coordinates: &mut [Coordinates]) {
    if coordinates.iter().all(|span| span.space != Space::Whole) {
        return;
    }
    let mut order: Vec<usize> = (0..coordinates.len()).collect();
    order.sort_by_key(|&span| coordinates[span].space == Space::Whole);
    coordinates.sort_by_key(|span| span.space == Space::Whole);
    for array in graph.arrays().map(|(array, _)| array).collect::<Vec<_>>() {
        if let Home::Port(port, span) = &mut graph.array_mut(array).home
            && *port != Port::Values
        {
            *span = order.iter().position(|&old| old == *span as usize).unwrap_or(0) as u32;
        }
    }
}

impl<'a> Lower<'a> {
    pub(super) fn has_discrete_parameter(&self) -> bool {
        self.coordinates.iter().any(|span| span.space == Space::Whole)
    }

    /// One outcome of a discrete prior, at the coordinate that `x` shows.
    pub(super) fn whole_outcome(
        &mut self,
        distribution: &Distribution<'a>,
        x: &Operand,
        slots: &Slots,
        unit: Unit<'_>,
        wanted: NodeId,
    ) -> Outcome<Sampled> {
        let bounds = self.bounds(distribution, unit)?;
        let [lower, upper] = fixed_ends(self.graph(), bounds);
        if self.reading == Reading::Density {
            for (port, end) in [(Port::Lower, lower), (Port::Upper, upper)] {
                let (port, end) =
                    (self.port(port, "support", slots), self.graph().masked(wanted, end));
                let index = slots.index.iter().map(|index| index.element).collect();
                self.builder.push(Statement::add(port, index, end));
            }
        }
        // Both sides of every branch run, so even a value that is rejected must be a safe index.
        let graph = self.graph();
        let nearest = graph.apply(Primitive::Round, &[x.node()]);
        let mut value = nearest;
        for (end, inwards) in [(upper, Primitive::Min), (lower, Primitive::Max)] {
            if !graph.constant(end).is_some_and(f64::is_infinite) {
                value = graph.apply(inwards, &[value, end]);
            }
        }
        let (is_inside, impossible) = (graph.equal(value, nearest), graph.real(f64::NEG_INFINITY));
        let whole = graph.as_type(Type::Int, value);
        let tensor = self.converted(&Tensor::real(whole), distribution.outline.element());
        let outcome = [Operand { tensor, source: x.source.clone() }];
        let density = self.ln_density(distribution, &outcome, unit, Stray::Impossible)?;
        let term = Traced(self.graph().select(is_inside, density.0, impossible));
        let parts = [term.0, self.graph().real(0.0)];
        Ok(Sampled { value: value.into(), term, parts, constraint: Constraint::Bounded(bounds) })
    }
}
