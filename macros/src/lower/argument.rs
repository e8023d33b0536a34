//! The arguments of a family: which part of each belongs to an outcome, and what they must meet.

use super::Lower;
use super::density::Unit;
use super::distribution::spelling;
use super::requirement::Message;
use super::scope::{Meaning, Origin};
use super::value::{Operand, Tensor};
use crate::check::{Outcome, essential, may_break};
use probity_autodiff::graph::{Graph, NodeId, Op, Traced};
use probity_distributions::generic::{self, Condition, Domain, Family, Subject};

/// Whether a value known to lie in `known` meets the conditions of `wanted`.
fn implies(known: Domain, wanted: Domain) -> bool {
    known == wanted
        || matches!(
            (known, wanted),
            (Domain::CorrelationCholesky, Domain::CholeskyFactor)
                | (Domain::Simplex, Domain::NonNegative)
        )
}

pub fn generic_value(graph: &mut Graph, tensor: &Tensor) -> generic::Value<Traced> {
    let view = tensor.reals(graph);
    match view.axes.len() {
        0 => generic::Value::Scalar(Traced(view.element)),
        1 => generic::Value::Vector(view),
        _ => generic::Value::Matrix(view),
    }
}

impl Lower<'_> {
    /// The part of an argument that belongs to one outcome, and has this rank.
    pub(super) fn pick(
        &mut self,
        operand: &Operand,
        rank: usize,
        unit: Unit<'_>,
    ) -> Outcome<Operand> {
        let (extra, source) = (operand.rank() - rank, &operand.source);
        if extra == 0 {
            return Ok(operand.clone());
        } else if extra != unit.shape.len() {
            let lengths: Vec<String> =
                unit.shape.iter().map(|&length| self.length_text(length)).collect();
            let wanted = if lengths.is_empty() {
                "is one outcome; pick one element with an index".to_owned()
            } else {
                format!("holds {} outcomes", lengths.join(" x "))
            };
            bail!(
                self,
                source,
                "the shapes differ: `{source}` is of type `{}`, but {} {wanted}",
                self.type_text(operand),
                unit.owner
            );
        }
        let conformed = self.conform(operand, 0, unit.shape, unit.owner)?;
        Ok(Operand {
            tensor: conformed.narrowed(self.graph().part(&conformed.view, unit.index)),
            source: source.clone(),
        })
    }

    pub(super) fn pick_real(&mut self, operand: &Operand, unit: Unit<'_>) -> Outcome<Traced> {
        let picked = self.pick(operand, 0, unit)?;
        Ok(Traced(self.graph().as_real(picked.node())))
    }

    /// Whether a condition needs no test, or would show as a density that is not finite anyway.
    pub(super) fn is_settled(&self, condition: &Condition<Traced>, subject: &Tensor) -> bool {
        let (graph, node) = (&self.builder.graph, subject.node());
        match condition.domain {
            Some(Domain::Real) => {
                graph.is_parametric(node)
                    || graph.range(node).low.is_finite() && graph.range(node).high.is_finite()
            }
            Some(wanted) => subject.domain.is_some_and(|known| implies(known, wanted)),
            None => false,
        }
    }

    /// Requires a condition of a family on `subject`, which plays this `role`.
    pub(super) fn demand(
        &mut self,
        condition: &Condition<Traced>,
        subject: &Operand,
        role: &str,
    ) -> Outcome<()> {
        let (holds, requirement, source) =
            (condition.holds.0, condition.requirement, &subject.source);
        let names = source.names();
        let origin = names
            .first()
            .and_then(|name| self.scope.find(name))
            .map(|binding| binding.meaning.clone());
        let is_parameter =
            matches!(origin, Some(Meaning::Value(_, Origin::Parameter { exact: true })));
        let graph = &self.builder.graph;
        let is_load = matches!(graph.op(subject.node()), Op::Load(array) if is_parameter && names[0] == graph.array(array).name);
        if is_load
            && subject.rank() == 0
            && !graph.is_parametric(self.guard.full)
            && may_break(graph, holds, subject.node())
        {
            let (name, is_share) = (&names[0], condition.domain == Some(Domain::UnitInterval));
            let advice = match is_share {
                true => format!(
                    "give it a prior such as `Beta(2.0, 2.0)`, or pass `logistic({source})`"
                ),
                false => format!(
                    "give it a prior such as `HalfNormal(1.0)` or `D.above(0.0)`, or pass `{source}.exp()`"
                ),
            };
            bail!(
                self,
                source,
                "{role} {requirement}, but the prior of `{name}` lets it {}; {advice}",
                if is_share { "leave that range" } else { "be negative" }
            );
        }
        self.require(holds, source, |this| {
            let start = Message::new(format!("{role} {requirement}, but "));
            match subject.rank() {
                0 => start.and(this.stating(source, subject.node())),
                _ => start.text(format!("`{source}` breaks that")),
            }
        })
    }

    /// The arguments of a family for one outcome, and whether they are valid if that is not required.
    pub(super) fn arguments_of(
        &mut self,
        family: Family,
        operands: &[Operand],
        unit: Unit<'_>,
    ) -> Outcome<(Vec<Operand>, Vec<generic::Value<Traced>>, NodeId)> {
        let mut picked: Vec<Operand> = Vec::new();
        for (slot, operand) in family.arguments().iter().zip(operands) {
            let mut argument = self.pick(operand, slot.rank, unit)?;
            if slot.rank > 0 {
                let first = picked.iter().find(|earlier| earlier.rank() > 0).unwrap_or(&argument);
                let (size, owner) =
                    (self.graph().shape(&first.view)[0], format!("`{}`", first.source));
                argument.tensor = self.conform(&argument, 0, &vec![size; slot.rank], &owner)?;
                argument.tensor.view = self.builder.stored(slot.name, &argument.view);
            }
            picked.push(argument);
        }
        let values: Vec<_> =
            picked.iter().map(|argument| generic_value(self.graph(), argument)).collect();
        let mut valid = self.graph().bool(true);
        for condition in self.builder.trace(|| family.argument_conditions(&values)) {
            let Subject::Argument(k) = condition.subject else { continue };
            if self.is_settled(&condition, &picked[k]) {
                continue;
            } else if self.querying && self.graph().is_parametric(condition.holds.0) {
                let holds = essential(self.graph(), condition.holds.0);
                valid = self.graph().and(valid, holds);
            } else {
                self.demand(
                    &condition,
                    &picked[k],
                    &format!("`{}` in `{}`", family.arguments()[k].name, spelling(family)),
                )?;
            }
        }
        Ok((picked, values, valid))
    }

    /// Requires of an operand what a family does of its only argument.
    pub(super) fn require_like(
        &mut self,
        family: Family,
        operand: &Operand,
        role: &str,
    ) -> Outcome<()> {
        let values = [generic_value(self.graph(), operand)];
        for condition in self.builder.trace(|| family.argument_conditions(&values)) {
            let only_asked = self.querying && self.graph().is_parametric(operand.node());
            if !(only_asked || self.is_settled(&condition, operand)) {
                self.demand(&condition, operand, role)?;
            }
        }
        Ok(())
    }
}
