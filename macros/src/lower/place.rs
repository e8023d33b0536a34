//! Indexing, and the reads and writes of what can change.

use super::requirement::Message;
use super::scope::{Binding, Meaning, Origin};
use super::sequence::{Item, Sequence};
use super::shape::formula;
use super::value::{Operand, Tensor, Value};
use super::variable::Reported;
use super::{Lower, Promotion};
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{Expr, ExprKind, Operator};
use probity_autodiff::graph::{
    Array, ArrayId, Element, IntOp, NodeId, Stage, Statement, Type, View,
};
use proc_macro2::Ident;
use std::rc::Rc;

/// A name whose elements are written after its `let`.
#[derive(Clone)]
pub struct Memory {
    pub name: Ident,
    pub array: ArrayId,
    /// The whole array as raw loads, which stand for places and never reach the graph.
    pub tensor: Tensor,
    pub kind: MemoryKind,
}

#[derive(Clone)]
pub enum MemoryKind {
    /// A `let mut`, by its number, and the guard under which it was declared.
    Mutable { number: usize, guard: NodeId },
    /// Parameters with a prior each. `priors` counts those that each element has had.
    Parameters { priors: ArrayId, variable: Rc<Reported> },
}

/// The name that a chain of indexing starts from.
pub fn root(mut expr: &Expr) -> Option<&Ident> {
    loop {
        match &expr.kind {
            ExprKind::Index(base, _) => expr = base,
            ExprKind::Name(name) => return Some(name),
            _ => return None,
        }
    }
}

impl<'a> Lower<'a> {
    /// The memory that a chain of indexing starts from, if it does.
    pub(super) fn memory_of(&self, expr: &Expr) -> Option<(Rc<Binding<'a>>, Memory)> {
        let binding = self.scope.find(root(expr)?)?;
        let Meaning::Memory(memory) = &binding.meaning else { return None };
        Some((binding.clone(), memory.clone()))
    }

    /// The elements of `memory` that a chain of indexing picks, as raw loads.
    pub(super) fn place(&mut self, memory: &Memory, expr: &'a Expr) -> Outcome<Operand> {
        let tensor = match &expr.kind {
            ExprKind::Index(base, position) => {
                let base = self.place(memory, base)?;
                self.index(&base, position)?
            }
            _ => {
                root(expr).and_then(|name| self.look_up(name));
                memory.tensor.clone()
            }
        };
        Ok(Operand { tensor, source: expr.source.clone() })
    }

    /// The position in memory of one element of a place.
    pub(super) fn address(&mut self, place: &View, index: &[NodeId]) -> Vec<NodeId> {
        let load = self.graph().at(place, index);
        self.graph().operands(load).to_vec()
    }

    /// What a place holds now.
    pub(super) fn fetch(&mut self, memory: &Memory, place: &Operand) -> Outcome<Tensor> {
        let shape = self.graph().shape(&place.view);
        let mut view = self.tabulate(&shape, &mut |this, index| {
            let address = this.address(&place.view, index);
            if let MemoryKind::Parameters { priors, .. } = memory.kind {
                this.require_priors(
                    memory,
                    priors,
                    &address,
                    true,
                    "is read before it has a prior",
                )?;
            }
            Ok(this.builder.read(memory.array, address).into())
        })?;
        // A shape outside any loop must be known without running the statements again.
        if shape.is_empty()
            && self.builder.depth() == 0
            && !self.graph().is_parametric(view.element)
        {
            let whole = self.graph().array(memory.array).whole;
            let cell = self.builder.declare(Array {
                whole,
                ..Array::new(&memory.name.to_string(), Vec::new(), Stage::Data)
            });
            self.builder.push(Statement::set(cell, Vec::new(), view.element));
            view = self.graph().view(cell);
        }
        Ok(self.converted(&place.showing(view), place.element))
    }

    /// Data that a parameter picks from must still be there when the parameter is known.
    pub(super) fn promote_if_indexed_by_parameters(&mut self, memory: &Memory, place: &Operand) {
        let graph = &self.builder.graph;
        if let MemoryKind::Mutable { number, .. } = memory.kind
            && graph.array(memory.array).stage != Stage::Parameter
            && graph.is_parametric(place.node())
        {
            self.promotions[number].parametric = true;
        }
    }

    /// `base[position]`
    pub(super) fn index(&mut self, base: &Operand, position: &'a Expr) -> Outcome<Tensor> {
        let source = &base.source;
        let Some(&length) = self.graph().shape(&base.view).first() else {
            bail!(
                self,
                source,
                "`{source}` is a single `{}`, and cannot be indexed",
                self.type_text(base)
            );
        };
        if let ExprKind::Range { from, to, inclusive } = &position.kind {
            let zero = self.graph().int(0);
            let from = from
                .as_ref()
                .map_or(Ok(zero), |from| self.fixed_whole(from, "the start of a slice"))?;
            let to =
                to.as_ref().map_or(Ok(length), |to| self.fixed_whole(to, "the end of a slice"))?;
            let to = self.graph().shift(to, i64::from(*inclusive));
            return self.slice(base, from, to, &position.source);
        }
        let positions = match self.expression(position)? {
            Value::Sequence(Sequence { span, item: Item::Position }) if !span.backwards => {
                return self.slice(base, span.from, span.to, &position.source);
            }
            value => self.as_operand(value, &position.source)?,
        };
        let chosen = self.positions_in(&positions, length, source)?;
        Ok(self.gathered(base, &chosen))
    }

    /// The rows of `base` at positions that are known to be in range.
    pub(super) fn gathered(&mut self, base: &Tensor, positions: &View) -> Tensor {
        let row = base.narrowed(self.graph().part(&base.view, &[positions.element]));
        let axes = [positions.axes.as_slice(), &row.view.axes].concat();
        Tensor { view: View { axes, ..row.view }, ..row }
    }

    /// Fails if the first or the last iteration of a loop is out of range whatever the data.
    fn require_ends_in_range(
        &mut self,
        position: NodeId,
        length: NodeId,
        [index, array]: [&Source; 2],
    ) -> Outcome<()> {
        let is_reached = !self.never_runs() && self.builder.graph.is(self.guard.full, 1.0);
        let graph = self.graph();
        let loops: Vec<_> = graph.loops_of(position).collect();
        let (&[over], true) = (loops.as_slice(), is_reached) else { return Ok(()) };
        let bounds = graph.bounds(over);
        for (end, at) in [("first", bounds.from), ("last", graph.shift(bounds.to, -1))] {
            let graph = self.graph();
            let reached = graph.substitute(position, &[(over, at)]);
            let inside = graph.in_range(reached, length);
            if graph.is(inside, 0.0) {
                let [reached, length] = [reached, length].map(|node| self.length_text(node));
                bail!(
                    self,
                    index,
                    "an index is out of range: `{index}` is {reached} in the {end} iteration, but `{array}` has length {length} and indices start at 0"
                );
            }
        }
        Ok(())
    }

    /// Positions that are required to lie in an array of this length, and are safe to read.
    pub(super) fn positions_in(
        &mut self,
        positions: &Operand,
        length: NodeId,
        array: &Source,
    ) -> Outcome<View> {
        let (view, source) = (self.whole(positions, "an index")?, &positions.source);
        if let Element::Index(size) = positions.element {
            let groups = self.builder.typed_view(self.sizes[size as usize].cell, Type::Int).element;
            if self.differ(groups, length) {
                let (groups, length) = (self.length_text(groups), self.length_text(length));
                bail!(
                    self,
                    source,
                    "`{source}` is an `Index<{groups}>`, so it indexes arrays of length `{groups}`, but `{array}` has length `{length}`"
                );
            }
        }
        let shape = self.graph().shape(&view);
        self.tabulate(&shape, &mut |this, index| {
            let position = this.graph().at(&view, index);
            let inside = this.graph().in_range(position, length);
            this.require_ends_in_range(position, length, [source, array])?;
            this.require(inside, source, |this| {
                let start =
                    Message::new("an index is out of range: ").and(this.stating(source, position));
                start
                    .text(format!(", but `{array}` has length "))
                    .number(length)
                    .text(" and indices start at 0")
            })?;
            Ok(this.graph().clamped(position, length).into())
        })
    }

    fn slice(
        &mut self,
        base: &Operand,
        from: NodeId,
        to: NodeId,
        source: &Source,
    ) -> Outcome<Tensor> {
        let graph = self.graph();
        let (mut shape, zero) = (graph.shape(&base.view), graph.int(0));
        let length = shape[0];
        let conditions =
            [graph.at_most(zero, from), graph.at_most(from, to), graph.at_most(to, length)];
        let inside = conditions.into_iter().reduce(|a, b| graph.and(a, b)).unwrap_or(conditions[0]);
        self.require(inside, source, |_| {
            let range = Message::new("the slice ").number(from).text("..").number(to);
            range.text(format!(" is out of range: `{}` has length ", base.source)).number(length)
        })?;
        shape[0] = self.graph().integer(IntOp::Sub, to, from);
        Ok(base.showing(formula(self.graph(), &shape, |graph, index| {
            let first = graph.integer(IntOp::Add, index[0], from);
            let first = graph.clamped(first, length);
            graph.at(&base.view, &[&[first], &index[1..]].concat())
        })))
    }

    /// The memory of a `let mut`.
    pub(super) fn mutable(&mut self, name: &Ident, first: &Operand) -> Memory {
        let number = self.mutables;
        self.mutables += 1;
        self.promotions.resize(self.promotions.len().max(self.mutables), Promotion::default());
        let Promotion { parametric, real } = self.promotions[number];
        let element = match first.element {
            _ if real => Element::F64,
            Element::Index(_) => Element::Usize,
            element => element,
        };
        let stage = if parametric { Stage::Parameter } else { self.graph().stage(first.node()) };
        let (shape, zeroed) = (self.graph().shape(&first.view), self.graph().is(first.node(), 0.0));
        let whole = element != Element::F64 && !first.optional;
        let array = self.builder.declare(Array {
            whole,
            zeroed,
            ..Array::new(&name.to_string(), shape, stage)
        });
        if !zeroed {
            let copy = self.builder.copying(array, &[], &first.view);
            self.builder.push(copy);
        }
        let tensor = Tensor {
            element,
            loose: first.loose && whole,
            ..first.showing(self.graph().view(array))
        };
        Memory {
            name: name.clone(),
            array,
            tensor,
            kind: MemoryKind::Mutable { number, guard: self.guard.full },
        }
    }

    pub(super) fn assign(
        &mut self,
        target: &'a Expr,
        operator: Option<Operator>,
        expr: &'a Expr,
    ) -> Outcome<()> {
        let Some((binding, memory @ Memory { kind: MemoryKind::Mutable { number, guard }, .. })) =
            self.memory_of(target)
        else {
            return self.refuse_assignment(target, expr);
        };
        // `s = s + e` accumulates, as `s += e` does.
        let is_target =
            |side: &Expr| side.source.tokens().to_string() == target.source.tokens().to_string();
        let (operator, expr) = match (operator, &expr.kind) {
            (None, ExprKind::Binary(operator @ (Operator::Add | Operator::Sub), left, right))
                if is_target(left) =>
            {
                (Some(*operator), &**right)
            }
            _ => (operator, expr),
        };
        let (found, parents) =
            self.noting(|this| Ok((this.operand(expr), this.place(&memory, target)?)));
        binding.parents.borrow_mut().extend(parents);
        let (value, place) = found?;
        let (mut value, accumulates) =
            (value?, matches!(operator, Some(Operator::Add | Operator::Sub)));
        if let Some(operator) = operator {
            let zero = formula(&mut self.builder.graph, &[], |graph, _| graph.int(0));
            let old = if accumulates {
                self.converted(
                    &place.showing(View { axes: place.view.axes.clone(), ..zero }),
                    place.element,
                )
            } else {
                self.fetch(&memory, &place)?
            };
            value.tensor =
                self.arithmetic(operator, &Operand { tensor: old, ..place.clone() }, &value)?;
        }
        let mask = if guard == self.guard.full { self.graph().bool(true) } else { self.guard.full };
        let mut needed: Vec<NodeId> = self.graph().operands(place.node()).to_vec();
        needed.extend([value.node(), mask]);
        if needed.iter().any(|&node| self.builder.graph.is_parametric(node))
            && self.graph().array(memory.array).stage != Stage::Parameter
        {
            self.promotions[number].parametric = true;
        }
        if place.loose && value.element == Element::F64 {
            self.promotions[number].real = true;
            return Ok(());
        }
        let shape = self.graph().shape(&place.view);
        let value = self.coerce(
            &value,
            &place,
            &shape,
            &format!("`{}`, of type `{}`", place.source, self.type_text(&place)),
        )?;
        self.each(&shape, &mut |this, index| {
            let (address, new) =
                (this.address(&place.view, index), this.graph().at(&value.view, index));
            let new = this.graph().as_real(new);
            let write = if accumulates {
                Statement::add(memory.array, address, this.graph().masked(mask, new))
            } else {
                let old = if this.graph().is(mask, 1.0) {
                    new
                } else {
                    this.builder.read(memory.array, address.clone())
                };
                Statement::set(memory.array, address, this.graph().select(mask, new, old))
            };
            this.builder.push(write);
            Ok(())
        })
    }

    fn refuse_assignment(&mut self, target: &Expr, expr: &'a Expr) -> Outcome<()> {
        let source = &target.source;
        let Some(name) = root(target) else {
            bail!(
                self,
                source,
                "`{source}` cannot be assigned to; only a `let mut` and its elements can"
            )
        };
        let binding = self.look_up(name);
        let is_distribution = matches!(self.expression(expr)?, Value::Distribution(_));
        match binding.as_ref().map(|binding| &binding.meaning) {
            Some(Meaning::Poisoned(reported)) => Err(*reported),
            None if is_distribution => bail!(
                self,
                source,
                "a parameter is declared with `let` and `~`: write `let {source} ~ {};`",
                expr.source
            ),
            None => Err(self.undeclared(name)),
            _ if is_distribution => bail!(
                self,
                source,
                "`=` assigns a value; to say how `{source}` is distributed, write `{source} ~ {};`",
                expr.source
            ),
            Some(Meaning::Value(_, Origin::Data)) => {
                bail!(
                    self,
                    source,
                    "`{name}` is data, and cannot be assigned to; copy it with `let mut copy = {name};`"
                )
            }
            Some(Meaning::Value(_, Origin::Local)) => bail!(
                self,
                source,
                "`{name}` cannot change; declare it with `let mut {name} = ..;`"
            ),
            Some(_) => bail!(
                self,
                source,
                "`{name}` is a parameter, and cannot be assigned to; give it a prior with `~`, or declare a value with `let mut {name} = ..;`"
            ),
        }
    }
}
