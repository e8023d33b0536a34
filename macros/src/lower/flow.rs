//! Loops and branches.

use super::Lower;
use super::scope::Names;
use super::sequence::Item;
use super::value::{Operand, Tensor, Value};
use crate::check::{Outcome, jumps};
use crate::syntax::Source;
use crate::syntax::ast::{Block, Expr, ExprKind, Pattern};
use probity_autodiff::graph::{Graph, LoopId, NodeId, Op, Statement, View};
use std::mem;

/// When the current statement takes effect.
#[derive(Clone, Copy)]
pub struct Guard {
    pub full: NodeId,
    /// What that implies about the data alone.
    pub of_data: NodeId,
}

impl Guard {
    pub fn always(graph: &mut Graph) -> Self {
        Self { full: graph.bool(true), of_data: graph.bool(true) }
    }
}

/// A condition on data alone that holds whenever `condition` has this `truth`.
fn implied(graph: &mut Graph, condition: NodeId, truth: bool) -> NodeId {
    let operands = graph.operands(condition).to_vec();
    match graph.op(condition) {
        _ if !graph.is_parametric(condition) && truth => condition,
        _ if !graph.is_parametric(condition) => graph.not(condition),
        Op::Not => implied(graph, operands[0], !truth),
        op @ (Op::And | Op::Or) if graph.height(condition) < 200 => {
            let [a, b] = [0, 1].map(|k| implied(graph, operands[k], truth));
            if (op == Op::And) == truth { graph.and(a, b) } else { graph.or(a, b) }
        }
        _ => graph.bool(true),
    }
}

/// A loop that the model spells, which gives an axis to the variables inside it.
pub type UserLoop = LoopId;

impl<'a> Lower<'a> {
    /// Runs `lower` with its effects masked by a condition.
    pub(super) fn under<R>(&mut self, condition: NodeId, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (outer, graph) = (self.guard, &mut self.builder.graph);
        let of_data = implied(graph, condition, true);
        self.guard = Guard {
            full: graph.and(outer.full, condition),
            of_data: graph.and(outer.of_data, of_data),
        };
        let result = lower(self);
        self.guard = outer;
        result
    }

    /// Opens a loop and lowers its body. It is left open unless that fails.
    pub(super) fn inside<R>(
        &mut self,
        over: LoopId,
        label: &str,
        body: impl FnOnce(&mut Self, NodeId) -> Outcome<R>,
    ) -> Outcome<R> {
        let (index, terms) = (self.graph().index(over), self.terms.len());
        self.builder.open(Some(over), &[]);
        self.positions.push((label.to_owned(), index));
        let result = body(self, index);
        self.positions.pop();
        if self.terms.len() > terms {
            // Nothing can be told of a sum of terms from one of them.
            self.terms.truncate(terms);
            self.terms.push(self.builder.graph.real(f64::NAN));
        }
        result.inspect_err(|_| drop(self.builder.close()))
    }

    /// The array of what `body` gives at each index of a shape.
    pub(super) fn tabulate(
        &mut self,
        shape: &[NodeId],
        body: &mut dyn FnMut(&mut Self, &[NodeId]) -> Outcome<View>,
    ) -> Outcome<View> {
        let Some((&length, rest)) = shape.split_first() else { return body(self, &[]) };
        let over = self.graph().axis(length);
        let inner = self.inside(over, "element", |this, first| {
            this.tabulate(rest, &mut |this, index| body(this, &[&[first], index].concat()))
        })?;
        Ok(self.builder.close_into_view(over, &inner))
    }

    /// Lowers `body` for each index of a shape.
    pub(super) fn each(
        &mut self,
        shape: &[NodeId],
        body: &mut dyn FnMut(&mut Self, &[NodeId]) -> Outcome<()>,
    ) -> Outcome<()> {
        let nothing = View::from(self.graph().real(0.0));
        self.tabulate(shape, &mut |this, index| body(this, index).map(|()| nothing.clone()))
            .map(drop)
    }

    pub(super) fn for_loop(
        &mut self,
        pattern: &Pattern,
        items: &'a Expr,
        body: &'a Block,
    ) -> Outcome<()> {
        let (sequence, parents) = self.noting(|this| {
            let value = this.expression(items)?;
            this.sequence(value, &items.source)
        });
        let sequence = sequence.inspect_err(|&reported| {
            // The body may have mistakes of its own.
            self.in_scope(self.scope.clone(), |this| {
                this.poison(pattern, reported);
                drop(this.block(body));
            });
        })?;
        let parents = if matches!(sequence.item, Item::Position) { Names::new() } else { parents };
        let (over, ()) = self.iterate(&sequence, pattern, |this, item| {
            this.in_scope(this.scope.clone(), |this| {
                this.bind_pattern(pattern, item, &parents)?;
                let value = this.block(body)?;
                body.tail.as_ref().map_or(Ok(()), |tail| this.discard(&value, &tail.source))
            })
        })?;
        let body = self.builder.close();
        self.builder.push(Statement::For { over, backwards: sequence.span.backwards, body });
        Ok(())
    }

    /// Whether an `if` is taken. An `if let` also binds its name.
    fn condition(&mut self, condition: &'a Expr) -> Outcome<NodeId> {
        if let ExprKind::IsSome(pattern, option) = &condition.kind {
            let (found, parents) = self.noting(|this| {
                let option = this.operand(option)?;
                this.require_rank(&option, 0..=0).and(this.require_optional(&option))?;
                Ok((this.presence(&option)?, this.unwrapped(&option)))
            });
            let (present, value) = found.inspect_err(|&reported| self.poison(pattern, reported))?;
            return self.bind_pattern(pattern, value.into(), &parents).map(|()| present);
        }
        let (test, source) = (self.truths(condition)?, &condition.source);
        if test.rank() > 0 {
            bail!(
                self,
                source,
                "a condition is a single `bool`, but `{source}` is an array; choose by element with `(0..n).map(|i| if ..)`"
            );
        }
        Ok(test.node())
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a Expr,
        then: &'a Block,
        otherwise: Option<&'a Expr>,
        source: &Source,
    ) -> Outcome<Value<'a>> {
        let outer = self.scope.clone();
        let test = self.condition(condition);
        let inner = mem::replace(&mut self.scope, outer);
        let holds = test.unwrap_or_else(|_| self.graph().bool(false));
        let (fails, outer_terms) = (self.graph().not(holds), mem::take(&mut self.terms));
        let first = self.under(holds, |this| this.in_scope(inner, |this| this.block(then)));
        let first_terms = mem::take(&mut self.terms);
        let second = otherwise.map_or(Ok(Value::NOTHING), |otherwise| {
            self.under(fails, |this| this.expression(otherwise))
        });
        let second_terms = mem::replace(&mut self.terms, outer_terms);
        let (_, first, second) = (test?, first?, second?);
        if let (None, Some(tail), Value::Tensor(_) | Value::Distribution(_)) =
            (otherwise, &then.tail, &first)
        {
            bail!(
                self,
                &tail.source,
                "an `if` that gives a value needs an `else` that gives one too"
            );
        }
        if !(first_terms.is_empty() && second_terms.is_empty()) {
            let graph = &mut self.builder.graph;
            let zero = graph.real(0.0);
            let [a, b] = [first_terms, second_terms]
                .map(|terms| terms.into_iter().fold(zero, |sum, term| graph.add(sum, term)));
            self.terms.push(graph.select(holds, a, b));
            self.warn_of_jump(holds, a, b, &condition.source);
        }
        let sources = [
            then.tail.as_ref().map_or(source, |tail| &tail.source),
            otherwise.map_or(source, |other| &other.source),
        ];
        if let (Value::Tensor(a), Value::Tensor(b)) = (&first, &second)
            && a.rank() + b.rank() == 0
            && !matches!(self.binding, Some((_, true)))
        {
            self.warn_of_jump(holds, a.node(), b.node(), &condition.source);
        }
        self.choose(holds, [first, second], sources)
    }

    fn warn_of_jump(&mut self, holds: NodeId, then: NodeId, otherwise: NodeId, source: &Source) {
        if self.graph().is_parametric(holds)
            && self.fault.is_none()
            && !super::discrete::is_stepwise(self.graph(), holds)
            && jumps(self.graph(), holds, then, otherwise)
        {
            let message = format!(
                "the density jumps where `{source}` changes, which gradient samplers cross poorly; blend the two sides, for instance with `logistic`"
            );
            self.diagnostics.warn(source, "jumping_branch", message);
        }
    }

    /// The first value where `holds`, and the second elsewhere.
    fn choose(
        &mut self,
        holds: NodeId,
        sides: [Value<'a>; 2],
        sources: [&Source; 2],
    ) -> Outcome<Value<'a>> {
        match sides {
            [Value::Distribution(a), Value::Distribution(b)] => return self.either(holds, a, b),
            [Value::Tuple(a), Value::Tuple(b)] if a.len() == b.len() => {
                let parts =
                    a.into_iter().zip(b).map(|sides| self.choose(holds, sides.into(), sources));
                return parts.collect::<Outcome<_>>().map(Value::Tuple);
            }
            [Value::Tensor(ref a), Value::Tensor(ref b)] if a.rank() == b.rank() => {
                if let Some(element) = self.common_element(a, b) {
                    let (optional, loose) = (a.optional || b.optional, a.loose && b.loose);
                    let domain = a.domain.filter(|_| a.domain == b.domain);
                    let [a, b] = [(a, sources[0]), (b, sources[1])].map(|(side, source)| Operand {
                        tensor: self.converted(&Tensor { optional, ..side.clone() }, element),
                        source: source.clone(),
                    });
                    let view = self
                        .zip(&[&a, &b], |graph, sides| graph.select(holds, sides[0], sides[1]))?;
                    return Ok(Tensor { view, element, loose, optional, domain }.into());
                }
            }
            _ => {}
        }
        let [first, second] = sides.map(|side| self.describe(&side));
        bail!(
            self,
            sources[1],
            "the two sides of an `if` must be alike, but the first is {first} and the second is {second}"
        )
    }
}
