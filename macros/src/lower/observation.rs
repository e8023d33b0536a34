//! `left ~ D;` where the left is data, and densities that are asked for.

use super::density::{Event, Stray, Unit};
use super::distribution::{Distribution, Form};
use super::place::{MemoryKind, root};
use super::requirement::Message;
use super::scope::{Meaning, Origin};
use super::value::{Operand, Tensor, Value};
use super::{Lower, Reading};
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{Expr, ExprKind};
use probity_autodiff::Scalar;
use probity_autodiff::graph::{Element, NodeId, Reduction, Role, Traced};
use probity_distributions::generic::{Family, Kind};
use proc_macro2::Ident;
use std::mem;

impl<'a> Lower<'a> {
    pub(super) fn sealing<R>(
        &mut self,
        place: &'static str,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.sealed.replace(place);
        let result = lower(self);
        self.sealed = outer;
        result
    }

    pub(super) fn require_unsealed(&self, source: &Source, what: &str) -> Outcome<()> {
        match self.sealed {
            Some(place) => bail!(self, source, "{what} cannot stand inside {place}; move it out"),
            None => Ok(()),
        }
    }

    pub(super) fn tilde(&mut self, left: &'a Expr, right: &'a Expr) -> Outcome<()> {
        self.require_unsealed(&left.source, "`~`")?;
        if let Some((_, memory)) = self.memory_of(left) {
            let name = &memory.name;
            return match memory.kind {
                MemoryKind::Parameters { .. } => self.later_prior(&memory, left, right),
                MemoryKind::Mutable { .. } => bail!(
                    self,
                    &left.source,
                    "`{name}` is `mut`, so it cannot be observed; if it is data alone, name its final value with `let` and observe that"
                ),
            };
        } else if let (ExprKind::Name(name), None) =
            (&left.kind, root(left).and_then(|name| self.scope.find(name)))
            && !self.upcoming.contains(&name)
            && !self.resembles_data(name)
        {
            let reported = self.diagnostics.error(
                name,
                format!(
                    "`{name}` is not declared; a parameter is declared with `let {name} ~ {};`",
                    right.source
                ),
            );
            self.bind(name, Meaning::Poisoned(reported), Default::default());
            return Err(reported);
        }
        let (event, observed) = self.noting(|this| this.event(left));
        let (distribution, parents) = self.noting(|this| this.distribution(right));
        let (event, distribution) = (event?, distribution?);
        if let Some(x) = event.iter().find(|x| self.builder.graph.is_parametric(x.node())) {
            return Err(self.diagnostics.error(&x.source, self.not_data(left, right)));
        }
        for name in observed.difference(&parents) {
            self.note_parents(name, Role::Observed, parents.clone());
        }
        let distribution =
            self.custom_of_arrays(&distribution, &event[0], 2).unwrap_or(distribution);
        let shape = self.batch_of(&distribution, &event)?;
        let owner = format!("`{}`", left.source);
        self.each(&shape, &mut |this, index| {
            let unit = Unit { shape: &shape, index, owner: &owner };
            let event = this.pick_event(&distribution, &event, unit)?;
            let density = this.ln_density(&distribution, &event, unit, Stray::Refused)?;
            if this.reading == Reading::Generative {
                this.observe(&distribution, &event, unit, density);
                return Ok(());
            }
            let message = this.circumstances(&distribution, &event[0], unit, density)?;
            this.add_term(density.0, message);
            Ok(())
        })
    }

    fn resembles_data(&self, name: &Ident) -> bool {
        let name = name.to_string();
        self.arguments.iter().any(|argument| {
            strsim::damerau_levenshtein(&argument.name.to_lowercase(), &name.to_lowercase())
                <= name.len() / 3
        })
    }

    fn not_data(&self, left: &Expr, right: &Expr) -> String {
        let (text, prior) = (&left.source, &right.source);
        let meaning = root(left)
            .and_then(|name| self.scope.find(name))
            .map(|binding| binding.meaning.clone());
        match (meaning, &left.kind) {
            (Some(Meaning::Value(_, Origin::Parameter { .. })), _) => format!(
                "`{text}` is a parameter, and already has a prior from its `let`; to multiply in a second density, write `factor({prior}.ln_pdf({text}));`"
            ),
            (_, ExprKind::Method(inner, name, _)) if name == "ln" => format!(
                "`{text}` is a function of a parameter, so `~` would leave out its Jacobian; declare `let ln_{0} ~ {prior};` and then `let {0} = ln_{0}.exp();`",
                root(inner).map_or("x".to_owned(), Ident::to_string)
            ),
            _ => format!(
                "`{text}` depends on a parameter, so `~` could leave out a Jacobian; put the data itself on the left, or declare this value with `let v ~ {prior};` and compute the rest from it; `factor({prior}.ln_pdf({text}));` adds the density as it stands"
            ),
        }
    }

    /// The outcome, or the parts of a tuple of them.
    pub(super) fn event(&mut self, expr: &'a Expr) -> Outcome<Vec<Operand>> {
        match (&expr.kind, self.expression(expr)?) {
            (kind, Value::Tuple(parts)) if !parts.is_empty() => {
                let source = |k: usize| {
                    if let ExprKind::Tuple(exprs) = kind { &exprs[k].source } else { &expr.source }
                };
                parts
                    .into_iter()
                    .enumerate()
                    .map(|(k, part)| self.as_operand(part, source(k)))
                    .collect()
            }
            (_, value) => Ok(vec![self.as_operand(value, &expr.source)?]),
        }
    }

    /// The number of axes that one outcome takes from part `k` of an event.
    fn event_rank(distribution: &Distribution<'_>, x: &Operand, k: usize) -> usize {
        match &distribution.form {
            Form::Joint(parts) => parts.get(k).map_or(0, |part| part.outline.rank),
            Form::HiddenMarkov { .. } => x.rank().max(1),
            _ => distribution.outline.rank,
        }
    }

    /// The shape of the array of outcomes that an event holds.
    fn batch_of(
        &mut self,
        distribution: &Distribution<'a>,
        event: Event<'_>,
    ) -> Outcome<Vec<NodeId>> {
        for (k, x) in event.iter().enumerate() {
            let rank = Self::event_rank(distribution, x, k);
            if x.rank() < rank {
                let (wanted, source) = (if rank == 1 { "vectors" } else { "matrices" }, &x.source);
                bail!(
                    self,
                    source,
                    "`{}` is a distribution of {wanted}, but `{source}` is of type `{}`",
                    distribution.source,
                    self.type_text(x)
                );
            }
        }
        let mut shape = self.graph().shape(&event[0].view);
        shape.truncate(shape.len() - Self::event_rank(distribution, &event[0], 0));
        Ok(shape)
    }

    fn pick_event(
        &mut self,
        distribution: &Distribution<'a>,
        event: Event<'_>,
        unit: Unit<'_>,
    ) -> Outcome<Vec<Operand>> {
        event
            .iter()
            .enumerate()
            .map(|(k, x)| self.pick(x, Self::event_rank(distribution, x, k), unit))
            .collect()
    }

    /// Whether an outcome is there. One with several elements must be there whole or not at all.
    pub(super) fn presence(&mut self, x: &Operand) -> Outcome<NodeId> {
        let graph = self.graph();
        if x.rank() == 0 {
            return Ok(graph.equal(x.node(), x.node()));
        }
        let [found, missing] = [[1.0, 0.0], [0.0, 1.0]].map(|counts| {
            let count = |x: Traced| {
                Traced::select(
                    x.equals(x),
                    Traced::constant(counts[0]),
                    Traced::constant(counts[1]),
                )
            };
            super::array::reduced(graph, Reduction::Sum, &x.view, count)
        });
        let (present, absent) = graph.trace(|| (missing.is(0.0).0, found.is(0.0).0));
        let whole = graph.or(present, absent);
        self.require(whole, &x.source, |_| {
            Message::new(format!(
                "`{}` is partly missing, but its elements are one outcome",
                x.source
            ))
        })?;
        Ok(present)
    }

    /// Fails unless the type of an outcome suits a family.
    pub(super) fn require_kind(&self, family: Family, x: &Operand) -> Outcome<()> {
        let (name, source, found) = (family.name(), &x.source, self.element_text(x.element));
        match (family.outcome().kind, x.element) {
            _ if x.loose => Ok(()),
            (Kind::Real, Element::F64) | (Kind::Category, Element::Index(_)) => Ok(()),
            (_, Element::Index(_)) => bail!(
                self,
                source,
                "`{source}` holds group labels, which only `Categorical` and its like can give"
            ),
            (Kind::Real, _) => {
                let discrete = if x.element == Element::Bool {
                    "`Bernoulli`"
                } else {
                    "`Poisson` or `NegativeBinomial`"
                };
                bail!(
                    self,
                    source,
                    "`{name}` is continuous, but `{source}` holds `{found}`; declare it as `f64`, or use a discrete family such as {discrete}"
                )
            }
            (kind, Element::F64) => {
                let wanted = match kind {
                    Kind::Bool => "bool",
                    Kind::Category => "usize",
                    Kind::Integer => "i64",
                    _ => "u64",
                };
                bail!(
                    self,
                    source,
                    "`{name}` is discrete, but `{source}` holds `f64`; declare it as `{wanted}`, or use a continuous family"
                )
            }
            _ => Ok(()),
        }
    }

    /// What to say if the log density of an outcome is not finite.
    pub(super) fn circumstances(
        &mut self,
        distribution: &Distribution<'a>,
        x: &Operand,
        unit: Unit<'_>,
        density: Traced,
    ) -> Outcome<Message> {
        let mut message = Message::new("the log density is ").number(density.0);
        if x.rank() == 0 {
            message = message.text(" where ").and(self.stating(&x.source, x.node()));
            if let Form::Family(family, operands) = &distribution.core().form {
                for (slot, operand) in
                    family.arguments().iter().zip(operands).filter(|(slot, _)| slot.rank == 0)
                {
                    message = message
                        .text(format!(", `{}` is ", slot.name))
                        .number(self.pick_real(operand, unit)?.0);
                }
            }
        }
        Ok(message)
    }

    /// `D.ln_pdf(x)`, `D.ln_cdf(x)` or `D.ln_survival(x)`.
    pub(super) fn query(
        &mut self,
        distribution: &Distribution<'a>,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        let [x] = self.exactly(name, arguments, "x")?;
        let event = self.event(x)?;
        let of_arrays = self.custom_of_arrays(distribution, &event[0], 2);
        let distribution = of_arrays.as_deref().unwrap_or(distribution);
        let (mut shape, mut owner) =
            (self.batch_of(distribution, &event)?, format!("`{}`", x.source));
        if shape.is_empty() {
            (shape, owner) =
                (distribution.outline.batch.clone(), format!("`{}`", distribution.source));
        }
        let outer = mem::replace(&mut self.querying, true);
        let view = self.tabulate(&shape, &mut |this, index| {
            let unit = Unit { shape: &shape, index, owner: &owner };
            let event = this.pick_event(distribution, &event, unit)?;
            let value = match name == "ln_pdf" {
                true => this.ln_density(distribution, &event, unit, Stray::Impossible)?,
                false => this.ln_tail(distribution, &event[0], unit, name == "ln_survival")?,
            };
            Ok(value.0.into())
        });
        self.querying = outer;
        view.map(Tensor::real)
    }
}
