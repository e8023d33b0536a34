//! The statements that declare parameters and give them priors.

use super::Lower;
use super::coordinates::Sampled;
use super::density::Unit;
use super::distribution::{Distribution, Form};
use super::draw::ends;
use super::place::{Memory, MemoryKind};
use super::requirement::Message;
use super::scope::{Meaning, Names, Origin};
use super::value::{Operand, Tensor, node_type};
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{Expr, Let, Type};
use probity_autodiff::graph::{
    Array, ArrayId, Element, Graph, NodeId, Range, Role, Stage, Statement, Traced, View,
};
use probity_distributions::generic::{Constraint, Domain, Family};
use proc_macro2::Ident;
use std::rc::Rc;

/// What a constraint says of the values that it makes.
struct Facts {
    range: Range,
    /// Whether they reach all of that range.
    exact: bool,
    domain: Option<Domain>,
    is_finite: bool,
}

fn facts(graph: &mut Graph, constraint: Constraint<Traced>) -> Facts {
    let (range, domain) = match constraint {
        Constraint::Bounded(bounds) | Constraint::Ordered(bounds) => {
            let [lower, upper] = ends(graph, bounds);
            let (low, high) = (graph.range(lower).low, graph.range(upper).high);
            // A transform never reaches its bounds.
            let range = Range::new(
                if low == 0.0 { Range::POSITIVE.low } else { low },
                if high == 1.0 { Range::OPEN_UNIT.high } else { high },
            );
            let exact = graph.constant(lower).and(graph.constant(upper)).is_some();
            let domain = matches!(constraint, Constraint::Ordered(_)).then_some(Domain::Ordered);
            return Facts {
                range,
                exact,
                domain,
                is_finite: bounds.lower.and(bounds.upper).is_some(),
            };
        }
        Constraint::Simplex => (Range::new(Range::POSITIVE.low, 1.0), Some(Domain::Simplex)),
        Constraint::ZeroSum => (Range::ANY, Some(Domain::ZeroSum)),
        Constraint::CorrelationCholesky => {
            (Range::new(-1.0, 1.0), Some(Domain::CorrelationCholesky))
        }
        Constraint::Covariance => (Range::ANY, Some(Domain::PositiveDefinite)),
        Constraint::Circular => (Range::ANY, None),
    };
    Facts { range, exact: false, domain, is_finite: false }
}

impl<'a> Lower<'a> {
    /// `element` is the type that the parameter is declared with.
    fn require_samplable(
        &self,
        distribution: &Distribution<'a>,
        name: &Source,
        element: Element,
    ) -> Outcome<()> {
        let (source, own) = (&distribution.source, distribution.outline.element());
        if distribution.outline.is_discrete() && distribution.outline.rank > 0 {
            bail!(
                self,
                source,
                "`{source}` gives arrays of counts, and a discrete parameter is sampled element by element; write it as a `Binomial` for each"
            );
        } else if node_type(element) != node_type(own) {
            let [element, own] = [element, own].map(|element| self.element_text(element));
            bail!(
                self,
                name,
                "`{source}` gives `{own}`, but `{name}` is declared to hold `{element}`"
            );
        } else if self.builder.graph.is_parametric(self.guard.full) {
            bail!(
                self,
                name,
                "whether `{name}` exists would depend on a parameter; declare it outside the `if`, as in `let x ~ if c {{ D1 }} else {{ D2 }};`"
            );
        }
        Ok(())
    }

    fn declared_shape(&mut self, ty: &'a Type) -> Outcome<(Element, Vec<NodeId>)> {
        let (element, shape) = self.resolve(ty)?;
        if matches!(element, Element::Index(_)) || super::signature::layers(ty).optional {
            bail!(
                self,
                &ty.source,
                "a parameter holds plain numbers or `bool`, so it cannot be of type `{}`",
                ty.source
            );
        }
        self.require_allocatable(&shape, &ty.source).map(|()| (element, shape))
    }

    /// Samples each outcome in `x`, and passes its index and value to `keep`.
    fn sample_all(
        &mut self,
        name: &str,
        distribution: &Distribution<'a>,
        x: &Operand,
        own: Option<ArrayId>,
        keep: &mut impl FnMut(&mut Self, &[NodeId], &Sampled) -> Outcome<()>,
    ) -> Outcome<()> {
        let of_vectors = self.custom_of_arrays(distribution, x, 1);
        let distribution = of_vectors.as_deref().unwrap_or(distribution);
        let (shape, owner) = (self.graph().shape(&x.view), format!("`{}`", x.source));
        let Some(batch) =
            shape.len().checked_sub(distribution.outline.rank).map(|rank| &shape[..rank])
        else {
            let wanted = if distribution.outline.rank == 1 { "vectors" } else { "matrices" };
            bail!(
                self,
                &x.source,
                "`{}` is a distribution of {wanted}, but {owner} is of type `{}`",
                distribution.source,
                self.type_text(x)
            );
        };
        if let [rows, _] = shape[batch.len()..] {
            self.conform(x, batch.len() + 1, &[rows], "a square matrix with as many rows")?;
        }
        self.each(batch, &mut |this, index| {
            let unit = Unit { shape: batch, index, owner: &owner };
            let mut one = Operand {
                tensor: Tensor::real(this.graph().part(&x.view, index)),
                source: x.source.clone(),
            };
            let sampled = this.sample(name, distribution, &one, unit, own)?;
            keep(this, index, &sampled)?;
            one.tensor.view = sampled.value;
            let message = this.circumstances(distribution, &one, unit, sampled.term)?;
            this.add_term(sampled.term.0, message);
            this.note_parts(sampled.parts);
            Ok(())
        })
    }

    /// `let name ~ prior;`
    pub(super) fn parameter(
        &mut self,
        declaration: &'a Let,
        name: &Ident,
        prior: &'a Expr,
    ) -> Outcome<()> {
        let (distribution, parents) = self.noting(|this| this.distribution(prior));
        let distribution = distribution?;
        let hidden = self.scope.find(name).map(|binding| binding.meaning.clone());
        if matches!(hidden, Some(Meaning::Value(_, Origin::Data))) && !self.is_used(name) {
            bail!(
                self,
                name,
                "`{name}` is data, and `let` would hide it behind a new parameter; to observe it, write `{name} ~ {};`",
                prior.source
            );
        }
        let (element, shape) = match (&declaration.ty, distribution.outline.shape()) {
            (Some(ty), _) => self.declared_shape(ty)?,
            (None, Some(shape)) => (distribution.outline.element(), shape),
            (None, None) => bail!(
                self,
                name,
                "`{name}` needs a length; write `let {name}: [f64; k] ~ {};`",
                prior.source
            ),
        };
        self.require_samplable(&distribution, &name.into(), element)?;
        let variable = self.variable(declaration, name, Role::Parameter, element, &shape)?;
        let recorded = self.recorded(&variable);
        let like =
            super::shape::formula(self.graph(), &shape, |graph, index| graph.at(&recorded, index));
        let whole = element != Element::F64;
        let array = self
            .builder
            .declare(Array { whole, ..Array::new(&name.to_string(), shape, Stage::Parameter) });
        let mut known = None;
        self.sample_all(
            &variable.name,
            &distribution,
            &Operand { tensor: Tensor::real(like), source: name.into() },
            None,
            &mut |this, index, sampled| {
                known = Some((facts(this.graph(), sampled.constraint), sampled.constraint));
                let copy = this.builder.copying(array, index, &sampled.value);
                this.builder.push(copy);
                Ok(())
            },
        )?;
        let Some((Facts { mut range, exact, domain, is_finite }, constraint)) = known else {
            return Ok(());
        };
        if let (Form::Given(..), true) = (
            &distribution.form,
            range.low == Range::POSITIVE.low || range.high == Range::OPEN_UNIT.high,
        ) {
            // What was seen may lie on a bound.
            range = Range::new(range.low.min(0.0), range.high.max(1.0));
        }
        if whole {
            range = super::discrete::range(self.graph(), constraint);
        }
        self.graph().array_mut(array).range = range;
        if matches!(distribution.core().form, Form::Family(Family::Flat, _)) && !is_finite {
            self.flat.push((array, name.clone()));
        }
        let view = self.graph().view(array);
        self.record(&variable, &view);
        let parents = self.note_parents(&variable.name, Role::Parameter, parents);
        let exact = exact
            && !whole
            && !matches!(distribution.core().form, Form::Custom(_) | Form::Mixture(..));
        let tensor = self.converted(&Tensor { domain, ..Tensor::real(view) }, element);
        self.bind(name, Meaning::Value(tensor.into(), Origin::Parameter { exact }), parents);
        Ok(())
    }

    /// `let name: [f64; n];`
    pub(super) fn parameters_with_later_priors(
        &mut self,
        declaration: &'a Let,
        name: &Ident,
        ty: &'a Type,
    ) -> Outcome<()> {
        let (element, shape) = self.declared_shape(ty)?;
        let variable =
            Rc::new(self.variable(declaration, name, Role::Parameter, element, &shape)?);
        let array = self.builder.declare(Array {
            write_once: true,
            whole: element != Element::F64,
            ..Array::new(&name.to_string(), shape.clone(), Stage::Parameter).zeroed()
        });
        let priors = self.builder.declare(Array::new("priors", shape, Stage::Data).zeroed());
        let (parents, tensor) = (
            self.note_parents(&variable.name, Role::Parameter, Names::new()),
            Tensor::new(self.graph().view(array), element),
        );
        self.bind(
            name,
            Meaning::Memory(Memory {
                name: name.clone(),
                array,
                tensor,
                kind: MemoryKind::Parameters { priors, variable },
            }),
            parents,
        );
        Ok(())
    }

    /// `name[i] ~ prior;`
    pub(super) fn later_prior(
        &mut self,
        memory: &Memory,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Outcome<()> {
        let MemoryKind::Parameters { priors, variable } = &memory.kind else { return Ok(()) };
        let (place, (distribution, parents)) =
            (self.place(memory, left), self.noting(|this| this.distribution(right)));
        let (place, distribution) = (place?, distribution?);
        self.require_samplable(&distribution, &left.source, memory.tensor.element)?;
        if self
            .graph()
            .operands(place.node())
            .to_vec()
            .iter()
            .any(|&position| self.builder.graph.is_parametric(position))
        {
            bail!(
                self,
                &left.source,
                "the data must fix which element of `{}` gets this prior",
                memory.name
            );
        }
        self.note_parents(&variable.name, Role::Parameter, parents);
        let (recorded, address) =
            (self.recorded(variable), self.graph().operands(place.node()).to_vec());
        let like =
            View { element: self.graph().at(&recorded, &address), axes: place.view.axes.clone() };
        let x = Operand { tensor: Tensor::real(like), source: left.source.clone() };
        self.sample_all(
            &variable.name,
            &distribution,
            &x,
            Some(memory.array),
            &mut |this, outer, sampled| {
                let shape = this.graph().shape(&sampled.value);
                this.each(&shape, &mut |this, inner| {
                    let address = this.address(&place.view, &[outer, inner].concat());
                    this.require_priors(
                        memory,
                        *priors,
                        &address,
                        false,
                        "is given a second prior",
                    )?;
                    let (guard, graph) = (this.guard.full, this.graph());
                    let (value, counted) = (graph.at(&sampled.value, inner), graph.as_real(guard));
                    let write = match graph.is(guard, 1.0) {
                        true => Statement::set(memory.array, address.clone(), value),
                        false => Statement::add(
                            memory.array,
                            address.clone(),
                            graph.masked(guard, value),
                        ),
                    };
                    this.builder.push(write);
                    this.builder.push(Statement::add(*priors, address, counted));
                    Ok(())
                })
            },
        )
    }

    /// Requires that an element has, or has not, been given its prior.
    pub(super) fn require_priors(
        &mut self,
        memory: &Memory,
        priors: ArrayId,
        address: &[NodeId],
        given: bool,
        fault: &str,
    ) -> Outcome<()> {
        let name = &memory.name;
        if given && !self.has_prior(memory) {
            let advice = match address {
                [] => format!("give it one here, as in `let {name} ~ Normal(0.0, 1.0);`"),
                _ => format!(
                    "end this `let` with `~ D`, or give each element one with `{name}[i] ~ D;`"
                ),
            };
            bail!(self, name, "`{name}` {fault}; {advice}");
        } else if address.iter().any(|&position| self.builder.graph.is_parametric(position)) {
            return Ok(());
        }
        let count = self.builder.read(priors, address.to_vec());
        let has_one = self.graph().as_bool(count);
        let holds = if given { has_one } else { self.graph().not(has_one) };
        self.require(holds, &name.into(), |_| {
            let element =
                address.iter().fold(Message::new(format!("`{name}")), |message, &position| {
                    message.text("[").number(position).text("]")
                });
            element.text(format!("` {fault}"))
        })
    }

    /// Whether a `~` may have reached some element by now.
    fn has_prior(&self, memory: &Memory) -> bool {
        let MemoryKind::Parameters { variable, .. } = &memory.kind else { return true };
        !self.loops.is_empty() || self.coordinates.iter().any(|span| span.name == variable.name)
    }

    /// At the end of their block, parameters must each have had a prior.
    pub(super) fn close_priors(&mut self, memory: &Memory) -> Outcome<()> {
        let MemoryKind::Parameters { priors, variable } = &memory.kind else { return Ok(()) };
        let outer = std::mem::replace(&mut self.statement, (&memory.name).into());
        let (loops, shape) =
            (std::mem::take(&mut self.loops), self.graph().shape(&memory.tensor.view));
        let checked = self.each(&shape, &mut |this, index| {
            this.require_priors(memory, *priors, index, true, "has no prior")
        });
        (self.statement, self.loops) = (outer, loops);
        self.record(variable, &memory.tensor.view);
        checked
    }
}
