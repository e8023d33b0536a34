//! The log density and the tail probabilities of one outcome of a distribution.

use super::Lower;
use super::argument::generic_value;
use super::distribution::{Components, Distribution, Form, spelling};
use super::requirement::Message;
use super::value::Operand;
use crate::check::{Outcome, essential};
use probity_autodiff::graph::{NodeId, Reduction, Traced};
use probity_autodiff::{Primitive, Scalar};
use probity_distributions::generic::{self, Bounds, Censoring, Domain, Family, Size};

/// Which outcome of an array of them is meant.
#[derive(Clone, Copy, Default)]
pub struct Unit<'u> {
    pub shape: &'u [NodeId],
    pub index: &'u [NodeId],
    /// What has that shape.
    pub owner: &'u str,
}

/// What an outcome outside the support means.
#[derive(Clone, Copy, PartialEq)]
pub enum Stray {
    /// A mistake in the data, or a rejection.
    Refused,
    /// A density of zero.
    Impossible,
    /// It cannot happen, because a transform made the outcome.
    Never,
}

/// One outcome; a tuple's parts are side by side.
pub type Event<'e> = &'e [Operand];

impl<'a> Lower<'a> {
    /// `value` where `holds`, and `otherwise` elsewhere.
    fn provided(&mut self, holds: NodeId, value: Traced, otherwise: f64) -> Traced {
        let otherwise = self.graph().real(otherwise);
        Traced(self.graph().select(holds, value.0, otherwise))
    }

    fn family_density(
        &mut self,
        family: Family,
        operands: &[Operand],
        x: &Operand,
        unit: Unit<'_>,
        stray: Stray,
    ) -> Outcome<Traced> {
        self.require_kind(family, x)?;
        let (picked, arguments, valid) = self.arguments_of(family, operands, unit)?;
        let mut x = x.clone();
        if x.rank() > 0 {
            let (size, owner) = match family.size() {
                Size::SameAs(k) => {
                    (self.graph().shape(&picked[k].view)[0], format!("`{}`", picked[k].source))
                }
                Size::GivenBy(k) => (
                    self.graph().as_int(picked[k].node()),
                    format!("an outcome of `{}`", family.name()),
                ),
                _ => (self.graph().shape(&x.view)[0], String::new()),
            };
            x.tensor = self.conform(&x, 0, &vec![size; x.rank()], &owner)?;
        }
        let (outcome, mut inside) = (generic_value(self.graph(), &x), self.graph().bool(true));
        let conditions = if stray == Stray::Never {
            Vec::new()
        } else {
            self.builder.trace(|| family.outcome_conditions(&arguments, &outcome))
        };
        for condition in conditions {
            if self.is_settled(&condition, &x) {
                continue;
            } else if stray == Stray::Refused {
                self.demand(&condition, &x, &format!("an outcome of `{}`", spelling(family)))?;
            } else {
                let holds = essential(self.graph(), condition.holds.0);
                inside = self.graph().and(inside, holds);
            }
        }
        let density = self.builder.trace(|| family.ln_density(&arguments, &outcome));
        let density = self.provided(inside, density, f64::NEG_INFINITY);
        Ok(self.provided(valid, density, f64::NAN))
    }

    pub(super) fn ln_density(
        &mut self,
        distribution: &Distribution<'a>,
        event: Event<'_>,
        unit: Unit<'_>,
        stray: Stray,
    ) -> Outcome<Traced> {
        let (x, source) = (&event[0], &distribution.source);
        match &distribution.form {
            Form::Joint(parts) if parts.len() == event.len() => {
                let mut total = self.graph().real(0.0);
                for (part, x) in parts.iter().zip(event) {
                    let share = self.if_present(x, |this, x| {
                        this.ln_density(part, std::slice::from_ref(x), unit, stray)
                    })?;
                    total = self.graph().add(total, share.0);
                }
                return Ok(Traced(total));
            }
            Form::Mixture(weights, components) => {
                return self.mixed(weights, components, unit, &mut |this, component| {
                    this.ln_density(component, event, unit, Stray::Impossible)
                });
            }
            Form::Either(holds, sides) => {
                return self.on_each_side(*holds, sides, |this, side| {
                    this.ln_density(side, event, unit, stray)
                });
            }
            Form::HiddenMarkov { .. } => {
                return self.hidden_markov(distribution, event).map(|(total, _)| total);
            }
            Form::Joint(parts) => bail!(
                self,
                source,
                "`{source}` is for {} values, written as a tuple `(u, v) ~ ..`",
                parts.len()
            ),
            _ if event.len() > 1 => bail!(
                self,
                source,
                "`{source}` is for one value, but there are {}; write a tuple of distributions",
                event.len()
            ),
            _ if x.optional => {
                return self.if_present(x, |this, x| {
                    this.ln_density(distribution, std::slice::from_ref(x), unit, stray)
                });
            }
            _ if x.rank() != distribution.outline.rank => {
                bail!(
                    self,
                    source,
                    "`{source}` is not a distribution of values of type `{}`",
                    self.type_text(x)
                )
            }
            _ => {}
        }
        let real = Traced(self.graph().as_real(x.node()));
        match &distribution.form {
            Form::Family(family, operands) => {
                self.family_density(*family, operands, x, unit, stray)
            }
            Form::Custom(closure) => {
                let density = self.custom_density(closure, x)?;
                self.pick_real(&density, unit)
            }
            Form::Truncated(base, ends) => {
                let (bounds, density) = (
                    self.truncation(distribution, unit)?,
                    self.ln_density(base, event, unit, stray)?,
                );
                let mut inside = self.graph().bool(true);
                for ((bound, end), side) in
                    [bounds.lower, bounds.upper].into_iter().zip(ends).zip(["least", "most"])
                {
                    let (Some(bound), Some(end), false) = (bound, end, stray == Stray::Never)
                    else {
                        continue;
                    };
                    let holds = if side == "least" {
                        self.graph().at_most(bound.0, real.0)
                    } else {
                        self.graph().at_most(real.0, bound.0)
                    };
                    if stray == Stray::Impossible {
                        inside = self.graph().and(inside, holds);
                        continue;
                    }
                    self.require(holds, &x.source, |this| {
                        let start = Message::new(format!(
                            "the outcome must be at {side} `{}`, which is ",
                            end.source
                        ))
                        .number(bound.0);
                        start.text(", but ").and(this.stating(&x.source, x.node()))
                    })?;
                }
                let mass = if base.is_unnormalised() {
                    Traced(self.graph().real(0.0))
                } else {
                    self.ln_probability(base, bounds, unit)?
                };
                let density = self.builder.trace(|| density - mass);
                Ok(self.provided(inside, density, f64::NEG_INFINITY))
            }
            Form::Censored(base, censoring, operand) => {
                self.censored(base, *censoring, operand, x, unit, stray)
            }
            Form::Zeros { base, probability, hurdle } => {
                let probability = self.pick(probability, 0, unit)?;
                self.require_like(Family::Bernoulli, &probability, "the probability of a zero")?;
                let p = Traced(self.graph().as_real(probability.node()));
                if !hurdle {
                    let density = self.ln_density(base, event, unit, stray)?;
                    return Ok(self.builder.trace(|| generic::ln_zero_inflated(p, real, density)));
                }
                let cleared = self.graph().as_bool(real.0);
                let density =
                    self.under(cleared, |this| this.ln_density(base, event, unit, stray))?;
                let zero = [Operand {
                    tensor: x.showing(self.graph().int(0).into()),
                    source: x.source.clone(),
                }];
                let at_zero = base
                    .outline
                    .is_discrete()
                    .then(|| self.ln_density(base, &zero, unit, Stray::Impossible))
                    .transpose()?;
                Ok(self.builder.trace(|| generic::ln_hurdle(p, real, density, at_zero)))
            }
            Form::Ordered(base) => self.ordered(base, x, unit, stray),
            _ => bail!(
                self,
                source,
                "`given` declares parameters, so it goes last, in `let x ~ D.given(seen);`"
            ),
        }
    }

    /// What `density` gives for an outcome that is there, and zero for a missing one.
    fn if_present(
        &mut self,
        x: &Operand,
        density: impl FnOnce(&mut Self, &Operand) -> Outcome<Traced>,
    ) -> Outcome<Traced> {
        if !x.optional {
            return density(self, x);
        }
        let present = self.presence(x)?;
        let known = Operand { tensor: self.unwrapped(x), source: x.source.clone() };
        let density = self.under(present, |this| density(this, &known))?;
        Ok(self.provided(present, density, 0.0))
    }

    pub(super) fn on_each_side(
        &mut self,
        holds: NodeId,
        sides: &[std::rc::Rc<Distribution<'a>>; 2],
        mut lower: impl FnMut(&mut Self, &Distribution<'a>) -> Outcome<Traced>,
    ) -> Outcome<Traced> {
        let fails = self.graph().not(holds);
        let (first, second) = (
            self.under(holds, |this| lower(this, &sides[0]))?,
            self.under(fails, |this| lower(this, &sides[1]))?,
        );
        Ok(Traced(self.graph().select(holds, first.0, second.0)))
    }

    /// The logarithm of the weighted sum of what `ln_mass` gives for each component.
    fn mixed(
        &mut self,
        weights: &Operand,
        components: &Components<'a>,
        unit: Unit<'_>,
        ln_mass: &mut dyn FnMut(&mut Self, &Distribution<'a>) -> Outcome<Traced>,
    ) -> Outcome<Traced> {
        let weights = self.pick(weights, 1, unit)?;
        self.require_like(Family::Categorical, &weights, "the weights of a `Mixture`")?;
        let weights = weights.reals(self.graph());
        match components {
            Components::Listed(parts) => {
                let masses: Vec<Traced> =
                    parts.iter().map(|part| ln_mass(self, part)).collect::<Outcome<_>>()?;
                let weight = |k| {
                    let k = self.graph().int(k as i64);
                    Traced(self.graph().at(&weights, &[k]))
                };
                let weights: Vec<Traced> = (0..parts.len()).map(weight).collect();
                let is_positive =
                    |weight: &Traced| self.builder.graph.range(weight.0).is_positive();
                let are_positive = weights.iter().all(is_positive);
                Ok(self.builder.trace(|| match (weights.as_slice(), masses.as_slice()) {
                    // The general form takes care to have a derivative at a weight of zero.
                    (&[v, w], &[a, b]) if are_positive => (v.ln() + a).ln_add_exp(w.ln() + b),
                    _ => generic::ln_mixture(&weights, &masses),
                }))
            }
            Components::Computed(closure) => {
                let count = self.graph().shape(&weights);
                let masses = self.tabulate(&count, &mut |this, k| {
                    let component = this.component(closure, k)?;
                    Ok(ln_mass(this, &component)?.0.into())
                })?;
                let [weights, masses] = [("weights", weights), ("components", masses)]
                    .map(|(name, view)| self.builder.stored(name, &view));
                Ok(self
                    .builder
                    .trace(|| generic::ln_mixture_of_vectors::<Traced>(&weights, &masses)))
            }
        }
    }

    fn censored(
        &mut self,
        base: &Distribution<'a>,
        censoring: Censoring<()>,
        operand: &Operand,
        x: &Operand,
        unit: Unit<'_>,
        stray: Stray,
    ) -> Outcome<Traced> {
        let (picked, real) = (self.pick(operand, 0, unit)?, Traced(self.graph().as_real(x.node())));
        let (flag, censoring) = match censoring {
            Censoring::Right => (picked.node(), Censoring::Right),
            Censoring::Left => (picked.node(), Censoring::Left),
            Censoring::Interval(()) => {
                let upper = self.graph().as_real(picked.node());
                let ordered = self.graph().at_most(real.0, upper);
                self.require(ordered, &picked.source, |this| {
                    let start = Message::new("an interval must not end before it starts, but ")
                        .and(this.stating(&x.source, x.node()));
                    start.text(" and ").and(this.stating(&picked.source, picked.node()))
                })?;
                // An interval of no width is an exact value.
                (self.graph().less(real.0, upper), Censoring::Interval(Traced(upper)))
            }
        };
        let exact = self.graph().not(flag);
        let density =
            self.under(exact, |this| this.ln_density(base, std::slice::from_ref(x), unit, stray))?;
        let mass = self.ln_probability(base, censoring.bounds(real), unit)?;
        Ok(Traced(self.graph().select(flag, mass.0, density.0)))
    }

    fn ordered(
        &mut self,
        base: &Distribution<'a>,
        x: &Operand,
        unit: Unit<'_>,
        stray: Stray,
    ) -> Outcome<Traced> {
        let length = self.graph().shape(&x.view);
        let terms = self.tabulate(&length, &mut |this, position| {
            let element = [Operand {
                tensor: x.showing(this.graph().part(&x.view, position)),
                source: x.source.clone(),
            }];
            let (shape, index) = ([unit.shape, &length].concat(), [unit.index, position].concat());
            let skipped = if base.outline.batch.len() == 1 { unit.shape.len() } else { 0 };
            Ok(this
                .ln_density(
                    base,
                    &element,
                    Unit { shape: &shape[skipped..], index: &index[skipped..], ..unit },
                    stray,
                )?
                .0
                .into())
        })?;
        let graph = self.graph();
        let (mut total, count) = (
            super::array::reduced(graph, Reduction::Sum, &terms, |term| term),
            graph.as_real(length[0]),
        );
        if base.outline.batch.is_empty() && !base.is_unnormalised() {
            total =
                graph.trace(|| total + Traced::apply(Primitive::LnGamma, &[Traced(count) + 1.0]));
        }
        if stray == Stray::Never {
            return Ok(total);
        }
        let values = [generic::Value::Scalar(total), generic_value(self.graph(), x)];
        let conditions =
            self.builder.trace(|| Family::OrderedLogistic.argument_conditions(&values));
        let Some(rises) =
            conditions.iter().find(|condition| condition.domain == Some(Domain::Ordered))
        else {
            return Ok(total);
        };
        if stray == Stray::Refused {
            self.demand(rises, x, "an `ordered` outcome")?;
        }
        Ok(self.provided(rises.holds.0, total, f64::NEG_INFINITY))
    }

    /// The bounds that a truncation states, which must leave some of the support.
    pub(super) fn truncation(
        &mut self,
        distribution: &Distribution<'a>,
        unit: Unit<'_>,
    ) -> Outcome<Bounds<Traced>> {
        let Form::Truncated(base, [lower, upper]) = &distribution.form else {
            return Ok(Bounds::NONE);
        };
        let mut end =
            |end: &Option<Operand>| end.as_ref().map(|end| self.pick_real(end, unit)).transpose();
        let (bounds, source) =
            (Bounds { lower: end(lower)?, upper: end(upper)? }, &distribution.source);
        let support = self.bounds(base, unit)?;
        if let Bounds { lower: Some(Traced(lower)), upper: Some(Traced(upper)) } =
            self.intersection(support, bounds)
        {
            let holds = if base.outline.is_discrete() {
                self.graph().at_most(lower, upper)
            } else {
                self.graph().less(lower, upper)
            };
            self.require(holds, source, |_| {
                Message::new(format!("`{source}` leaves no values: it runs from "))
                    .number(lower)
                    .text(" up to ")
                    .number(upper)
            })?;
        }
        Ok(bounds)
    }

    /// The log probability of lying within inclusive bounds.
    fn ln_probability(
        &mut self,
        distribution: &Distribution<'a>,
        bounds: Bounds<Traced>,
        unit: Unit<'_>,
    ) -> Outcome<Traced> {
        let source = &distribution.source;
        match &distribution.form {
            Form::Family(family, operands) if family.has_tails() => {
                let (_, arguments, valid) = self.arguments_of(*family, operands, unit)?;
                let mass = self.builder.trace(|| family.ln_probability(&arguments, bounds));
                Ok(self.provided(valid, mass, f64::NAN))
            }
            Form::Truncated(base, _) => {
                let kept = self.truncation(distribution, unit)?;
                let both = self.builder.trace(|| kept.intersect(bounds));
                let (part, whole) = (
                    self.ln_probability(base, both, unit)?,
                    self.ln_probability(base, kept, unit)?,
                );
                Ok(self.builder.trace(|| part - whole))
            }
            Form::Mixture(weights, components) => {
                self.mixed(weights, components, unit, &mut |this, component| {
                    this.ln_probability(component, bounds, unit)
                })
            }
            Form::Either(holds, sides) => self
                .on_each_side(*holds, sides, |this, side| this.ln_probability(side, bounds, unit)),
            Form::Zeros { base, probability, hurdle } => {
                let (p, zero) =
                    (self.pick_real(probability, unit)?, Traced(self.graph().real(0.0)));
                let one = Traced(self.graph().real(1.0));
                let above_zero = Bounds {
                    lower: (*hurdle && base.outline.is_discrete()).then_some(one),
                    upper: None,
                };
                let both = self.builder.trace(|| above_zero.intersect(bounds));
                let (part, whole) = (
                    self.ln_probability(base, both, unit)?,
                    self.ln_probability(base, above_zero, unit)?,
                );
                Ok(self.builder.trace(|| {
                    let has_zero = bounds.lower.unwrap_or(zero).at_most(0.0)
                        & bounds.upper.unwrap_or(zero).at_least(0.0);
                    let at_zero =
                        Traced::select(has_zero, zero, Traced::constant(f64::NEG_INFINITY));
                    generic::ln_mixture(&[p, one - p], &[at_zero, part - whole])
                }))
            }
            _ => bail!(
                self,
                source,
                "`{source}` has no distribution function, which truncation, censoring and tail probabilities need"
            ),
        }
    }

    /// `ln P(X <= x)`, or with `upper` `ln P(X > x)`.
    pub(super) fn ln_tail(
        &mut self,
        distribution: &Distribution<'a>,
        x: &Operand,
        unit: Unit<'_>,
        upper: bool,
    ) -> Outcome<Traced> {
        self.require_present(x)?;
        let x = Traced(self.graph().as_real(x.node()));
        let beyond = self
            .builder
            .trace(|| if distribution.outline.is_discrete() { x.floor() + 1.0 } else { x });
        let bounds = if upper {
            Bounds { lower: Some(beyond), upper: None }
        } else {
            Bounds { lower: None, upper: Some(x) }
        };
        self.ln_probability(distribution, bounds, unit)
    }
}
