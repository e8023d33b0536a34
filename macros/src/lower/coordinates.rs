//! Where a parameter lies in the position, and how it is made from there.

use super::centring::Unplaced;
use super::density::{Stray, Unit};
use super::distribution::{Components, Distribution, Form};
use super::draw::ends;
use super::shape::formula;
use super::value::{Operand, Tensor};
use super::{Lower, Reading};
use crate::check::Outcome;
use probity_autodiff::Scalar;
use probity_autodiff::graph::{
    Array, ArrayId, Coordinates, Graph, Home, IntOp, NodeId, Port, Routine, Space, Stage,
    Statement, Traced, Transform, View,
};
use probity_distributions::generic::{self, Bounds, Constraint};

/// The coordinates of the current outcome of a `~`.
pub struct Slots {
    pub span: u32,
    shape: Vec<NodeId>,
    /// For each coordinate, its index in the span's arrays.
    pub index: Vec<View>,
    pub is_regular: bool,
}

/// One outcome of a prior.
pub struct Sampled {
    pub value: View,
    /// Its log density in the coordinates.
    pub term: Traced,
    /// See `Site::parts`.
    pub parts: [NodeId; 2],
    pub constraint: Constraint<Traced>,
}

/// The tighter of two bounds on one side, without a comparison where the ranges decide.
fn tighter(
    graph: &mut Graph,
    a: Option<Traced>,
    b: Option<Traced>,
    is_lower: bool,
) -> Option<Traced> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    let (low, high) = match (graph.range(a.0), graph.range(b.0)) {
        (first, second) if first.high <= second.low || a.0 == b.0 => (a, b),
        (first, second) if second.high <= first.low => (b, a),
        _ => graph.trace(|| (a.min(b), a.max(b))),
    };
    Some(if is_lower { high } else { low })
}

impl<'a> Lower<'a> {
    pub(super) fn intersection(&mut self, a: Bounds<Traced>, b: Bounds<Traced>) -> Bounds<Traced> {
        let graph = self.graph();
        let finite = |graph: &Graph, end: Option<Traced>| {
            end.filter(|end| !graph.constant(end.0).is_some_and(f64::is_infinite))
        };
        let (lower, upper) =
            (tighter(graph, a.lower, b.lower, true), tighter(graph, a.upper, b.upper, false));
        Bounds { lower: finite(graph, lower), upper: finite(graph, upper) }
    }

    /// The ends of the support of a distribution of numbers.
    pub(super) fn bounds(
        &mut self,
        distribution: &Distribution<'a>,
        unit: Unit<'_>,
    ) -> Outcome<Bounds<Traced>> {
        let parts: Vec<Bounds<Traced>> = match &distribution.form {
            Form::Family(family, operands) => {
                let (_, arguments, _) = self.arguments_of(*family, operands, unit)?;
                return Ok(self.builder.trace(|| family.bounds(&arguments)));
            }
            Form::Truncated(base, _) => {
                let (support, stated) =
                    (self.bounds(base, unit)?, self.truncation(distribution, unit)?);
                return Ok(self.intersection(support, stated));
            }
            Form::Either(holds, sides) => {
                let fails = self.graph().not(*holds);
                let (a, b) = (
                    self.under(*holds, |this| this.bounds(&sides[0], unit))?,
                    self.under(fails, |this| this.bounds(&sides[1], unit))?,
                );
                if !self.graph().is_parametric(*holds) {
                    let (a, b) = (ends(self.graph(), a), ends(self.graph(), b));
                    let [lower, upper] =
                        [0, 1].map(|k| Some(Traced(self.graph().select(*holds, a[k], b[k]))));
                    return Ok(self.intersection(Bounds { lower, upper }, Bounds::NONE));
                }
                vec![a, b]
            }
            Form::Mixture(_, Components::Listed(parts)) => {
                parts.iter().map(|part| self.bounds(part, unit)).collect::<Outcome<_>>()?
            }
            Form::Mixture(weights, Components::Computed(closure)) => {
                let count = self.graph().shape(&weights.view)[weights.rank() - 1];
                return self.probe(closure, count, |this, component| {
                    let Bounds { lower, upper } = this.bounds(&component, unit)?;
                    let is_shared =
                        |end: &Traced| this.builder.depth_of(&[end.0]) < this.builder.depth();
                    Ok(Bounds { lower: lower.filter(is_shared), upper: upper.filter(is_shared) })
                });
            }
            _ => return Ok(Bounds::NONE),
        };
        let graph = self.graph();
        let mut looser = |a: Option<Traced>, b: Option<Traced>, is_lower: bool| {
            a.and(b).and(tighter(graph, a, b, !is_lower))
        };
        let union = |a: Bounds<Traced>, b: Bounds<Traced>| Bounds {
            lower: looser(a.lower, b.lower, true),
            upper: looser(a.upper, b.upper, false),
        };
        Ok(parts.into_iter().reduce(union).unwrap_or(Bounds::NONE))
    }

    pub(super) fn constraint(
        &mut self,
        distribution: &Distribution<'a>,
        unit: Unit<'_>,
        size: NodeId,
    ) -> Outcome<Constraint<Traced>> {
        let source = &distribution.source;
        match &distribution.form {
            Form::Family(family, operands) => {
                let (_, arguments, _) = self.arguments_of(*family, operands, unit)?;
                Ok(self.builder.trace(|| family.support(&arguments)))
            }
            Form::Ordered(base) => {
                let over = self.graph().axis(size);
                let bounds = self.inside(over, "element", |this, position| {
                    let (shape, index) =
                        ([unit.shape, &[size]].concat(), [unit.index, &[position]].concat());
                    let skipped = if base.outline.batch.len() == 1 { unit.shape.len() } else { 0 };
                    let bounds = this.bounds(
                        base,
                        Unit { shape: &shape[skipped..], index: &index[skipped..], ..unit },
                    )?;
                    let ends = ends(this.graph(), bounds);
                    if this.builder.depth_of(&ends) == this.builder.depth() {
                        bail!(
                            this,
                            source,
                            "the elements of an `ordered` array must share their bounds"
                        );
                    }
                    Ok(bounds)
                })?;
                self.builder.close();
                Ok(Constraint::Ordered(bounds))
            }
            Form::Mixture(_, Components::Listed(parts)) if distribution.outline.rank > 0 => {
                self.constraint(&parts[0], unit, size)
            }
            Form::Either(_, sides) if distribution.outline.rank > 0 => {
                self.constraint(&sides[0], unit, size)
            }
            Form::Mixture(weights, Components::Computed(closure))
                if distribution.outline.rank > 0 =>
            {
                let count = self.graph().shape(&weights.view)[weights.rank() - 1];
                self.probe(closure, count, |this, component| {
                    this.constraint(&component, unit, size)
                })
            }
            Form::Censored(..) | Form::Zeros { .. } | Form::Joint(_) => {
                bail!(
                    self,
                    source,
                    "`{source}` describes observations, and cannot be the prior of a parameter"
                )
            }
            _ => self.bounds(distribution, unit).map(Constraint::Bounded),
        }
    }

    /// Takes `count` coordinates, or one with no axis, in each iteration in which `wanted` holds.
    fn slots(&mut self, name: &str, space: Space, count: Option<NodeId>, wanted: NodeId) -> Slots {
        let (loops, span) = (self.builder.loops_below(0), self.coordinates.len() as u32);
        let (zero, graph) = (self.graph().int(0), &mut self.builder.graph);
        let own: Vec<NodeId> =
            count.map(|count| graph.integer(IntOp::Max, count, zero)).into_iter().collect();
        let mut shape: Vec<NodeId> =
            loops.iter().map(|&over| graph.trip_count(over)).chain(own.clone()).collect();
        let is_regular = graph.is(wanted, 1.0) && self.builder.depth_of(&shape) == 0;
        let (axes, inner) = self.graph().axes(count.as_slice());
        let index = if is_regular {
            loops.iter().map(|&over| self.graph().iteration(over)).chain(inner).collect()
        } else {
            let taken = self.counter("coordinates");
            let (before, graph) = (self.builder.read(taken, Vec::new()), &mut self.builder.graph);
            let (before, each) = (graph.as_int(before), graph.size(&own));
            let (position, each) = (
                graph.integer(IntOp::Add, before, *inner.first().unwrap_or(&zero)),
                graph.as_real(each),
            );
            let step = Statement::add(taken, Vec::new(), graph.masked(wanted, each));
            self.builder.push(step);
            shape = vec![self.final_count(taken)];
            vec![self.graph().select(wanted, position, zero)]
        };
        let index = index.into_iter().map(|element| View { axes: axes.clone(), element }).collect();
        let slots = Slots { span, shape, index, is_regular };
        let (position, count) =
            (self.port(Port::Position, name, &slots), self.graph().size(&slots.shape));
        self.coordinates.push(Coordinates {
            position,
            centring: None,
            count,
            name: name.to_owned(),
            space,
        });
        slots
    }

    pub(super) fn port(&mut self, port: Port, name: &str, slots: &Slots) -> ArrayId {
        let name = format!("{name}.{}", format!("{port:?}").to_lowercase());
        self.graph().new_array(
            Array::new(&name, slots.shape.clone(), Stage::Parameter)
                .at(Home::Port(port, slots.span)),
        )
    }

    /// The coordinates of the current outcome. When a draw is read back, they are found from it.
    fn free(
        &mut self,
        slots: &Slots,
        constraint: Constraint<Traced>,
        size: NodeId,
        given: &View,
        wanted: NodeId,
    ) -> View {
        let axes = slots.index.first().map_or(Vec::new(), |index| index.axes.clone());
        let index: Vec<NodeId> = slots.index.iter().map(|index| index.element).collect();
        let position = self.coordinates[slots.span as usize].position;
        let mut free = View { axes, element: self.graph().load(position, index.clone()) };
        if self.reading == Reading::Inverse {
            let (transform, bounds) = match constraint {
                Constraint::Bounded(bounds) => (Transform::Bounded, bounds),
                Constraint::Ordered(bounds) => (Transform::Ordered, bounds),
                Constraint::Circular => (Transform::Circular, Bounds::NONE),
                Constraint::Simplex => (Transform::Simplex, Bounds::NONE),
                Constraint::ZeroSum => (Transform::ZeroSum, Bounds::NONE),
                Constraint::CorrelationCholesky => (Transform::CorrelationCholesky, Bounds::NONE),
                Constraint::Covariance => (Transform::Covariance, Bounds::NONE),
            };
            let (scalars, shape) = (
                [ends(self.graph(), bounds).as_slice(), &[size]].concat(),
                self.graph().shape(&free),
            );
            let (call, found) = self.builder.prepare_call(
                Routine::Unconstrain(transform),
                &scalars,
                &[given],
                &[shape],
                Stage::Parameter,
            );
            self.builder.push(Statement::Call(Box::new(call)));
            let (output, graph) =
                (self.port(Port::Gradient, "found", slots), &mut self.builder.graph);
            let (inner, origin): (Vec<NodeId>, _) =
                (free.axes.iter().map(|&axis| graph.index(axis)).collect(), [graph.int(0); 2]);
            let (first, found) = (graph.at(given, &origin), graph.at(&found[0], &inner));
            let is_given = graph.equal(first, first);
            free.element = graph.select(is_given, found, free.element);
            let write = Statement::add(output, index, graph.masked(wanted, free.element))
                .inside(&free.axes);
            self.builder.push(write);
        }
        free
    }

    /// Makes one outcome of a prior from coordinates. `x` has its shape and name; when a draw is
    /// read back, it is that outcome in the draw.
    pub(super) fn sample(
        &mut self,
        name: &str,
        distribution: &Distribution<'a>,
        x: &Operand,
        unit: Unit<'_>,
        own: Option<ArrayId>,
    ) -> Outcome<Sampled> {
        if self.reading == Reading::Generative {
            return self.read_back(name, distribution, x, unit);
        }
        let (mut distribution, mut seen, mut wanted) = (distribution, None, self.guard.full);
        if let Form::Given(base, data) = &distribution.form {
            let data = self.pick(data, 0, unit)?;
            if !data.optional || self.graph().is_parametric(data.node()) {
                bail!(
                    self,
                    &data.source,
                    "`given` takes data with gaps, declared as `[Option<f64>; n]`"
                );
            }
            let present = self.presence(&data)?;
            let missing = self.graph().not(present);
            (distribution, wanted, seen) =
                (base, self.graph().and(wanted, missing), Some((data, present, missing)));
        }
        let shape = self.graph().shape(&x.view);
        let size = shape.first().copied().unwrap_or_else(|| self.graph().int(1));
        let constraint = self.constraint(distribution, unit, size)?;
        let real_size = Traced(self.graph().as_real(size));
        let count = match constraint {
            Constraint::Bounded(_) if shape.is_empty() => None,
            Constraint::Bounded(_) => Some(size),
            _ => {
                let (count, one) = (
                    self.builder.trace(|| constraint.free_count(real_size)).0,
                    self.graph().int(1),
                );
                let filled = self.graph().at_most(one, size);
                if matches!(constraint, Constraint::Simplex | Constraint::ZeroSum) {
                    self.require(filled, &x.source, |_| {
                        super::requirement::Message::new(format!(
                            "`{name}` needs at least one element"
                        ))
                    })?;
                }
                Some(self.graph().as_int(count))
            }
        };
        let (space, transform) = match constraint {
            _ if distribution.outline.is_discrete() => {
                (Space::Whole, Constraint::Bounded(Bounds::NONE))
            }
            Constraint::Simplex => (Space::Simplex, constraint),
            _ => (Space::Real, constraint),
        };
        let slots = self.slots(name, space, count, wanted);
        let free = self.free(&slots, transform, size, &x.view, wanted);
        let free = Operand { tensor: Tensor::real(free), source: x.source.clone() };
        let outcome =
            Unplaced { distribution, constraint, slots: &slots, free: &free, shape: &shape };
        if let Some(sampled) = self.centred(outcome, unit, own)? {
            return Ok(sampled);
        }
        let mut sampled = match space {
            Space::Whole => self.whole_outcome(distribution, &free, &slots, unit, wanted)?,
            _ => self.constrained(distribution, constraint, free, &shape, unit)?,
        };
        if let Some((data, present, missing)) = seen {
            let (observed, graph) = (
                self.ln_density(distribution, std::slice::from_ref(&data), unit, Stray::Refused)?,
                self.graph(),
            );
            sampled.parts = sampled.parts.map(|part| graph.masked(missing, part));
            sampled.term = Traced(graph.select(missing, sampled.term.0, observed.0));
            sampled.value.element = graph.select(present, data.node(), sampled.value.element);
        }
        Ok(sampled)
    }

    /// One outcome of a continuous prior, of this shape, from its `free` coordinates.
    pub(super) fn constrained(
        &mut self,
        distribution: &Distribution<'a>,
        constraint: Constraint<Traced>,
        Operand { tensor: Tensor { view: free, .. }, source }: Operand,
        shape: &[NodeId],
        unit: Unit<'_>,
    ) -> Outcome<Sampled> {
        let size = shape.first().copied().unwrap_or_else(|| self.graph().int(1));
        let real_size = Traced(self.graph().as_real(size));
        let (value, ln_jacobian) = match constraint {
            Constraint::Bounded(bounds) => {
                let (element, ln_jacobian) =
                    self.builder.trace(|| bounds.constrain(Traced(free.element)));
                let total = super::array::reduced(
                    self.graph(),
                    probity_autodiff::graph::Reduction::Sum,
                    &View { element: ln_jacobian.0, ..free.clone() },
                    |term| term,
                );
                (View { element: element.0, ..free }, total)
            }
            _ => match self.builder.trace(|| constraint.constrain(real_size, &free)) {
                (generic::Value::Scalar(value), ln_jacobian) => (value.0.into(), ln_jacobian),
                (generic::Value::Vector(view) | generic::Value::Matrix(view), ln_jacobian) => (
                    formula(self.graph(), shape, |graph, index| graph.at(&view, index)),
                    ln_jacobian,
                ),
            },
        };
        let outcome = [Operand { tensor: Tensor::real(value.clone()), source }];
        let density = self.ln_density(distribution, &outcome, unit, Stray::Never)?;
        let term = self.builder.trace(|| density + ln_jacobian);
        Ok(Sampled { value, term, parts: [term.0, ln_jacobian.0], constraint })
    }
}
