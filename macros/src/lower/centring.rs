//! Priors whose location or scale depends on parameters, at the centring that the sampler learns.
//!
//! The runtime's `Standardised` says what their coordinates are.

use super::array::reduced;
use super::coordinates::{Sampled, Slots};
use super::density::Unit;
use super::distribution::{Distribution, Form};
use super::value::{Operand, Tensor};
use super::{Lower, Reading};
use crate::check::Outcome;
use probity_autodiff::graph::{
    ArrayId, Binder, LoopId, NodeId, Port, Range, Reduction, Stage, Statement, Traced, View,
};
use probity_autodiff::{Arrays, Scalar};
use probity_distributions::generic::{Constraint, Family, Value};

/// One outcome of a prior, before it is made from its `free` coordinates.
#[derive(Clone, Copy)]
pub struct Unplaced<'b, 'a> {
    pub distribution: &'b Distribution<'a>,
    pub constraint: Constraint<Traced>,
    pub slots: &'b Slots,
    pub free: &'b Operand,
    pub shape: &'b [NodeId],
}

#[derive(Clone, Copy)]
struct Placement {
    location: Traced,
    scale: Traced,
}

impl<'a> Lower<'a> {
    /// The outcome, if its centring can be learned. `own` holds earlier outcomes of the same name.
    pub(super) fn centred(
        &mut self,
        outcome: Unplaced<'_, 'a>,
        unit: Unit<'_>,
        own: Option<ArrayId>,
    ) -> Outcome<Option<Sampled>> {
        let Form::Family(family, operands) = &outcome.distribution.form else { return Ok(None) };
        // Warm-up cannot learn from a location or a scale that a hidden label picks.
        if !outcome.slots.is_regular
            || self.reading != Reading::Density
            || self.has_discrete_parameter()
        {
            return Ok(None);
        }
        let (_, arguments, _) = self.arguments_of(*family, operands, unit)?;
        match outcome.shape {
            [] => Ok(self.centred_number(*family, arguments, outcome, own)),
            _ => self.centred_vector(*family, &arguments, outcome, unit),
        }
    }

    /// Whether a value is made from earlier outcomes of the same prior.
    fn is_recursive(&self, node: NodeId, own: Option<ArrayId>) -> bool {
        let graph = &self.builder.graph;
        graph.binders(node).iter().any(|binder| {
            let Binder::Var(var) = *binder else { return false };
            let (source, described) = (graph.source(var), graph.array(graph.source(var)));
            let is_cell = described.stage == Stage::Parameter && described.shape.is_empty();
            Some(source) == own || is_cell && !self.loops.is_empty()
        })
    }

    fn centred_number(
        &mut self,
        family: Family,
        mut arguments: Vec<Value<Traced>>,
        outcome: Unplaced<'_, 'a>,
        own: Option<ArrayId>,
    ) -> Option<Sampled> {
        let form = family.location_scale().filter(|_| family != Family::VonMises)?;
        let (zero, one) = (Traced(self.graph().real(0.0)), Traced(self.graph().real(1.0)));
        let (mut location, mut scale) =
            (form.location.map_or(zero, |k| arguments[k].scalar()), arguments[form.scale].scalar());
        // Centring makes a walk's gradient serial, which pays only where its steps have a funnel.
        let follows = self.graph().is_parametric(location.0) && !self.is_recursive(location.0, own);
        if !follows && !self.graph().is_parametric(scale.0) {
            return None;
        }
        // A family with only a scale is positive, and its logarithm has that scale as a location.
        if form.location.is_none() {
            (location, scale) = (self.builder.trace(|| scale.ln()), one);
            arguments[form.scale] = Value::Scalar(one);
        } else if self.graph().is_parametric(scale.0) {
            arguments[form.scale] = Value::Scalar(one);
        } else {
            scale = one;
        }
        if let Some(k) = form.location {
            arguments[k] = Value::Scalar(zero);
        }
        let (standard, ln_stretch) = self.standardised(outcome, Placement { location, scale });
        let is_logarithmic = form.logarithmic || form.location.is_none();
        let (value, term) = self.builder.trace(|| {
            let value = location + scale * standard;
            let density = |x| family.ln_density(&arguments, &Value::Scalar(x)) + ln_stretch;
            match is_logarithmic {
                true => (value.exp(), density(standard.exp()) + standard),
                false => (value, density(standard)),
            }
        });
        let parts = [term.0, if is_logarithmic { outcome.free.node() } else { zero.0 }];
        Some(Sampled { value: value.0.into(), term, parts, constraint: outcome.constraint })
    }

    /// Centres each coordinate of a vector by its own location and scale, whatever ties them.
    fn centred_vector(
        &mut self,
        family: Family,
        arguments: &[Value<Traced>],
        outcome: Unplaced<'_, 'a>,
        unit: Unit<'_>,
    ) -> Outcome<Option<Sampled>> {
        let Unplaced { distribution, constraint, free, shape, .. } = outcome;
        let &[axis] = free.view.axes.as_slice() else { return Ok(None) };
        let k = self.graph().index(axis);
        let k = Traced(self.graph().as_real(k));
        let placement = self.builder.trace(|| {
            let (location, scale) = match (family, arguments) {
                (Family::ZeroSumNormal, [sd]) => (Traced::constant(0.0), sd.scalar()),
                (Family::MvNormal | Family::MvStudentT, [.., mean, spread]) => (
                    Traced::element(&mean.vector(), k),
                    Traced::entry(&spread.matrix(), k, k).sqrt(),
                ),
                (Family::MvNormalCholesky, [mean, root]) => {
                    let square = |j| Traced::entry(&root.matrix(), k, j).square();
                    let variance = Traced::sum(Traced::constant(0.0), root.size(), square);
                    (Traced::element(&mean.vector(), k), variance.sqrt())
                }
                _ => return None,
            };
            Some(Placement { location, scale })
        });
        let Some(placement) =
            placement.filter(|found| self.builder.graph.is_parametric(found.scale.0))
        else {
            return Ok(None);
        };
        let (standard, ln_stretch) = self.standardised(outcome, placement);
        let Placement { location, scale } = placement;
        let (value, ln_slope) =
            self.builder.trace(|| (location + scale * standard, scale.ln() + ln_stretch));
        let [value, ln_slopes] =
            [value, ln_slope].map(|part| View { axes: vec![axis], element: part.0 });
        let ln_jacobian = reduced(self.graph(), Reduction::Sum, &ln_slopes, |term| term);
        let placed = Tensor::real(self.builder.stored("placed", &value));
        let placed = Operand { tensor: placed, source: free.source.clone() };
        let sampled = self.constrained(distribution, constraint, placed, shape, unit)?;
        let term = self.builder.trace(|| sampled.term + ln_jacobian);
        Ok(Some(Sampled { term, parts: [term.0, sampled.parts[1]], ..sampled }))
    }

    /// The standardised value of a coordinate, and the logarithm of its slope by that coordinate.
    fn standardised(
        &mut self,
        outcome: Unplaced<'_, 'a>,
        placement: Placement,
    ) -> (Traced, Traced) {
        let (Unplaced { slots, free, .. }, Placement { location, scale }) = (outcome, placement);
        let name = self.coordinates[slots.span as usize].name.clone();
        let index: Vec<NodeId> = slots.index.iter().map(|index| index.element).collect();
        let ports = [Port::Centring, Port::Anchor].map(|port| self.port(port, &name, slots));
        self.coordinates[slots.span as usize].centring = Some(ports[0]);
        self.graph().array_mut(ports[0]).range = Range::UNIT;
        let [level, anchor] = ports.map(|port| Traced(self.graph().load(port, index.clone())));
        let (is_scaled, free_node) = (!self.graph().is(scale.0, 1.0), Traced(free.node()));
        let (standard, ln_stretch, ln_scale) = self.builder.trace(|| {
            let spread = if is_scaled { -level + 1.0 + level * scale.square() } else { scale };
            let stretch = spread.sqrt().recip();
            let standard = stretch * (free_node + level * scale * stretch * (anchor - location));
            (standard, spread.ln() * -0.5, scale.ln())
        });
        let axes: &[LoopId] = &free.view.axes;
        for (port, part) in
            [(Port::Standard, standard), (Port::Location, location), (Port::LnScale, ln_scale)]
        {
            let port = self.port(port, &name, slots);
            self.builder.push(Statement::set(port, index.clone(), part.0).inside(axes));
        }
        (standard, ln_stretch)
    }
}
