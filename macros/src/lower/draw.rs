//! `D.draw()`: a random value that the density does not read.

use super::Lower;
use super::density::Unit;
use super::distribution::{Components, Distribution, Form};
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use crate::syntax::Source;
use probity_autodiff::Scalar;
use probity_autodiff::graph::{Graph, NodeId, Routine, Stage, Statement, Traced, View};
use probity_distributions::generic::{self, Bounds, Family};

/// The ends of bounds as nodes, infinite where there is none.
pub fn ends(graph: &mut Graph, bounds: Bounds<Traced>) -> [NodeId; 2] {
    [(bounds.lower, f64::NEG_INFINITY), (bounds.upper, f64::INFINITY)]
        .map(|(end, absent)| end.map_or_else(|| graph.real(absent), |end| end.0))
}

impl<'a> Lower<'a> {
    pub(super) fn draw(
        &mut self,
        distribution: &Distribution<'a>,
        source: &Source,
    ) -> Outcome<Tensor> {
        self.require_unsealed(source, "a random value")?;
        let (outline, owner) = (&distribution.outline, format!("`{}`", distribution.source));
        if outline.shape().is_none() {
            bail!(
                self,
                source,
                "{owner} has no length of its own, so it cannot be drawn from here"
            );
        }
        let outer = std::mem::replace(&mut self.querying, true);
        let view = self.tabulate(&outline.batch, &mut |this, index| {
            this.draw_one(
                distribution,
                Bounds::NONE,
                Unit { shape: &outline.batch, index, owner: &owner },
                source,
            )
        });
        self.querying = outer;
        Ok(self.converted(&Tensor::real(view?), outline.element()))
    }

    pub(super) fn draw_from_family(
        &mut self,
        family: Family,
        arguments: &[generic::Value<Traced>],
        bounds: Bounds<Traced>,
        shape: Vec<NodeId>,
        source: &Source,
    ) -> View {
        let (mut scalars, mut arrays) = (ends(self.graph(), bounds).to_vec(), Vec::new());
        let lengths = arguments.iter().filter_map(|argument| match argument {
            generic::Value::Scalar(_) => None,
            generic::Value::Vector(view) | generic::Value::Matrix(view) => {
                Some(self.builder.graph.shape(view)[0])
            }
        });
        let length = lengths.chain(shape.first().copied()).next();
        scalars.push(length.unwrap_or_else(|| self.graph().int(1)));
        for argument in arguments {
            match argument {
                generic::Value::Scalar(scalar) => scalars.push(scalar.0),
                generic::Value::Vector(view) | generic::Value::Matrix(view) => arrays.push(view),
            }
        }
        let number = Family::ALL.iter().position(|&other| other == family).unwrap_or(0);
        let (call, mut results) = self.builder.prepare_call(
            Routine::Draw(number as u32),
            &scalars,
            &arrays,
            &[shape],
            Stage::Parameter,
        );
        let message = "the density reads this random value, so it would change from one evaluation to the next; make it a parameter with `let x ~ D;`";
        self.barred.push((call.outputs[0], source.clone(), message));
        self.builder.push(Statement::Call(Box::new(call)));
        results.remove(0)
    }

    /// One outcome from within bounds.
    pub(super) fn draw_one(
        &mut self,
        distribution: &Distribution<'a>,
        bounds: Bounds<Traced>,
        unit: Unit<'_>,
        source: &Source,
    ) -> Outcome<View> {
        let is_free = bounds.lower.is_none() && bounds.upper.is_none();
        match &distribution.form {
            Form::Family(family, operands)
                if family.is_proper() && (is_free || family.has_tails()) =>
            {
                let (_, arguments, _) = self.arguments_of(*family, operands, unit)?;
                let shape = (0..distribution.outline.rank)
                    .flat_map(|_| distribution.outline.size)
                    .collect();
                Ok(self.draw_from_family(*family, &arguments, bounds, shape, source))
            }
            Form::Truncated(base, _) => {
                let own = self.truncation(distribution, unit)?;
                let both = self.intersection(own, bounds);
                self.draw_one(base, both, unit, source)
            }
            Form::Censored(base, ..) | Form::Given(base, _) => {
                self.draw_one(base, bounds, unit, source)
            }
            Form::Either(holds, [first, second]) => {
                let sides = [
                    self.draw_one(first, bounds, unit, source)?,
                    self.draw_one(second, bounds, unit, source)?,
                ];
                Ok(self.selected(*holds, &sides[0], &sides[1]))
            }
            Form::Zeros { base, probability, hurdle } if is_free => {
                let p = [generic::Value::Scalar(self.pick_real(probability, unit)?)];
                let is_zero = self
                    .draw_from_family(Family::Bernoulli, &p, bounds, Vec::new(), source)
                    .element;
                let lower =
                    (*hurdle && base.outline.is_discrete()).then(|| Traced(self.graph().real(1.0)));
                let (value, graph) = (
                    self.draw_one(base, Bounds { lower, upper: None }, unit, source)?.element,
                    self.graph(),
                );
                Ok(graph
                    .trace(|| {
                        Traced::select(
                            Traced(is_zero).is(0.0),
                            Traced(value),
                            Traced::constant(0.0),
                        )
                    })
                    .0
                    .into())
            }
            Form::Mixture(weights, components) if is_free => {
                self.draw_from_mixture(weights, components, unit, source)
            }
            _ => bail!(self, source, "`{}` cannot be drawn from", distribution.source),
        }
    }

    fn draw_from_mixture(
        &mut self,
        weights: &Operand,
        components: &Components<'a>,
        unit: Unit<'_>,
        source: &Source,
    ) -> Outcome<View> {
        let weights = self.pick(weights, 1, unit)?.reals(self.graph());
        let count = self.graph().shape(&weights)[0];
        let chosen = self
            .draw_from_family(
                Family::Categorical,
                &[generic::Value::Vector(weights)],
                Bounds::NONE,
                Vec::new(),
                source,
            )
            .element;
        match components {
            Components::Computed(closure) => {
                let position = self.graph().as_int(chosen);
                let position = self.graph().clamped(position, count);
                let component = self.component(closure, &[position])?;
                self.draw_one(&component, Bounds::NONE, unit, source)
            }
            Components::Listed(parts) => {
                let mut value = self.draw_one(&parts[0], Bounds::NONE, unit, source)?;
                for (k, part) in parts.iter().enumerate().skip(1) {
                    let (own, is_chosen) = (
                        self.draw_one(part, Bounds::NONE, unit, source)?,
                        self.graph().trace(|| Traced(chosen).is(k as f64)),
                    );
                    value = self.selected(is_chosen.0, &own, &value);
                }
                Ok(value)
            }
        }
    }

    fn selected(&mut self, holds: NodeId, first: &View, second: &View) -> View {
        let shape = self.graph().shape(first);
        super::shape::formula(self.graph(), &shape, |graph, index| {
            let (first, second) = (graph.at(first, index), graph.at(second, index));
            graph.select(holds, first, second)
        })
    }
}
