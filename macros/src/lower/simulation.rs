//! Random outcomes of a known shape, which more distributions have than `D.draw()` covers.

use super::Lower;
use super::density::Unit;
use super::distribution::{Distribution, Form};
use super::shape::formula;
use super::value::{Closure, Operand};
use crate::check::Outcome;
use probity_autodiff::graph::{Array, Graph, NodeId, Reduction, Stage, Statement, View};
use probity_distributions::generic::{self, Bounds, Family};

impl<'a> Lower<'a> {
    /// One outcome, as a view for each of its parts, or `None` if it cannot be drawn.
    pub(super) fn simulated(
        &mut self,
        distribution: &Distribution<'a>,
        shapes: &[Vec<NodeId>],
        unit: Unit<'_>,
    ) -> Option<Vec<View>> {
        // The density checks the arguments, and knows on which side of a condition they matter.
        let never = self.graph().bool(false);
        let outer = std::mem::replace(&mut self.querying, true);
        let parts = self.under(never, |this| this.parts_drawn(distribution, shapes, unit));
        self.querying = outer;
        parts.ok()
    }

    fn parts_drawn(
        &mut self,
        distribution: &Distribution<'a>,
        shapes: &[Vec<NodeId>],
        unit: Unit<'_>,
    ) -> Outcome<Vec<View>> {
        let source = &distribution.source;
        let view = match &distribution.form {
            Form::Joint(parts) => {
                let draw = |(part, shape): (&std::rc::Rc<_>, _)| {
                    Ok(self.parts_drawn(part, std::slice::from_ref(shape), unit)?.remove(0))
                };
                return parts.iter().zip(shapes).map(draw).collect();
            }
            Form::HiddenMarkov { initial, transition, emission } => {
                return self.series_drawn(initial, transition, emission, shapes);
            }
            // With a distribution for each element, the order is not normalised.
            Form::Ordered(base) if base.outline.batch.is_empty() => {
                let elements = self.tabulate(&shapes[0], &mut |this, _| {
                    this.draw_one(base, Bounds::NONE, Unit::default(), source)
                })?;
                self.sorted(&elements)
            }
            Form::Family(family, operands) if family.is_proper() => {
                let (_, arguments, _) = self.arguments_of(*family, operands, unit)?;
                self.draw_from_family(*family, &arguments, Bounds::NONE, shapes[0].clone(), source)
            }
            _ if distribution.outline.rank > 0 && distribution.outline.size.is_none() => {
                bail!(self, source, "`{source}` has no length of its own")
            }
            _ if shapes.len() > 1 => bail!(self, source, "`{source}` cannot be drawn from"),
            _ => self.draw_one(distribution, Bounds::NONE, unit, source)?,
        };
        Ok(vec![view])
    }

    /// A vector in increasing order: each element goes to the count of those before it.
    fn sorted(&mut self, vector: &View) -> View {
        let shape = self.graph().shape(vector);
        let sum = |graph: &mut Graph, term: &dyn Fn(&mut Graph, NodeId) -> NodeId| {
            let terms = formula(graph, &shape, |graph, other| term(graph, other[0]));
            graph.reduce(Reduction::Sum, terms.axes[0], terms.element)
        };
        let ranks = formula(self.graph(), &shape, |graph, own| {
            sum(graph, &|graph, other| {
                let (a, b) = (graph.at(vector, &[other]), graph.at(vector, own));
                let (earlier, at_most, less) =
                    (graph.less(other, own[0]), graph.at_most(a, b), graph.less(a, b));
                let tie = graph.and(earlier, at_most);
                let before = graph.or(less, tie);
                graph.as_real(before)
            })
        });
        let ranks = self.builder.stored("ranks", &ranks);
        formula(self.graph(), &shape, |graph, place| {
            sum(graph, &|graph, other| {
                let (rank, place) = (graph.at(&ranks, &[other]), graph.as_real(place[0]));
                let (is_here, value) = (graph.equal(rank, place), graph.at(vector, &[other]));
                graph.masked(is_here, value)
            })
        })
    }

    /// A path of hidden states, and what they emit.
    fn series_drawn(
        &mut self,
        initial: &Operand,
        transition: &Operand,
        emission: &Closure<'a>,
        shapes: &[Vec<NodeId>],
    ) -> Outcome<Vec<View>> {
        let mut declare = |shape: &Vec<NodeId>| {
            self.builder.declare(Array::new("series", shape.clone(), Stage::Parameter))
        };
        let series: Vec<_> = shapes.iter().map(&mut declare).collect();
        let state =
            self.builder.declare(Array::new("state", Vec::new(), Stage::Parameter).zeroed());
        let (states, steps) = (self.graph().shape(&initial.view), shapes[0][0]);
        let (first, rows) = (initial.reals(self.graph()), transition.reals(self.graph()));
        let inner: Vec<Vec<NodeId>> = shapes.iter().map(|shape| shape[1..].to_vec()).collect();
        let position = |graph: &mut Graph, state: NodeId| {
            let state = graph.as_int(state);
            graph.clamped(state, states[0])
        };
        self.each(&[steps], &mut |this, step| {
            let before = this.builder.read(state, Vec::new());
            let weights = formula(this.graph(), &states, |graph, to| {
                let (from, has_begun) = (position(graph, before), graph.as_bool(step[0]));
                let (moved, begun) = (graph.at(&rows, &[from, to[0]]), graph.at(&first, to));
                graph.select(has_begun, moved, begun)
            });
            let weights = [generic::Value::Vector(weights)];
            let now = this.draw_from_family(
                Family::Categorical,
                &weights,
                Bounds::NONE,
                Vec::new(),
                emission.source,
            );
            this.builder.push(Statement::set(state, Vec::new(), now.element));
            let now = position(this.graph(), now.element);
            let component = this.component(emission, &[step[0], now])?;
            for (&array, part) in
                series.iter().zip(this.parts_drawn(&component, &inner, Unit::default())?)
            {
                let copy = this.builder.copying(array, step, &part);
                this.builder.push(copy);
            }
            Ok(())
        })?;
        Ok(series.into_iter().map(|array| self.graph().view(array)).collect())
    }
}
