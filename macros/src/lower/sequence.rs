//! What a loop or a `map` runs over: ranges, arrays, and pairs of them.

use super::Lower;
use super::requirement::Message;
use super::shape::formula;
use super::value::{Span, Tensor, Value};
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{Expr, Pattern};
use probity_autodiff::graph::{Element, IntOp, LoopId, NodeId};
use proc_macro2::Ident;

pub const METHODS: &[&str] = &["map", "enumerate", "zip", "step_by"];

/// The positions that a loop takes, and what each stands for.
#[derive(Clone)]
pub struct Sequence {
    pub span: Span,
    pub item: Item,
}

#[derive(Clone)]
pub enum Item {
    Position,
    Element(Tensor),
    Pair(Box<[Item; 2]>),
}

impl From<Span> for Value<'_> {
    fn from(span: Span) -> Self {
        Self::Sequence(Sequence { span, item: Item::Position })
    }
}

impl<'a> Lower<'a> {
    pub(super) fn sequence(&mut self, value: Value<'a>, source: &Source) -> Outcome<Sequence> {
        match value {
            Value::Sequence(sequence) => Ok(sequence),
            Value::Tensor(tensor) if tensor.rank() > 0 => {
                let (from, to) = (self.graph().int(0), self.graph().shape(&tensor.view)[0]);
                let span = Span { from, to, backwards: false };
                Ok(Sequence { span, item: Item::Element(tensor) })
            }
            other => bail!(
                self,
                source,
                "expected a range such as `0..n`, or an array, but `{source}` is {}",
                self.describe(&other)
            ),
        }
    }

    fn item(&mut self, item: &Item, index: NodeId) -> Value<'a> {
        match item {
            Item::Position => Tensor::new(index, Element::Usize).into(),
            Item::Element(array) => array.narrowed(self.graph().part(&array.view, &[index])).into(),
            Item::Pair(parts) => {
                Value::Tuple(parts.iter().map(|part| self.item(part, index)).collect())
            }
        }
    }

    /// Opens a loop over a sequence, and lowers `body` on each of its items.
    pub(super) fn iterate<R>(
        &mut self,
        Sequence { span, item }: &Sequence,
        pattern: &Pattern,
        body: impl FnOnce(&mut Self, Value<'a>) -> Outcome<R>,
    ) -> Outcome<(LoopId, R)> {
        let over = self.graph().new_loop(span.from, span.to);
        let label = match (pattern, item) {
            (Pattern::Name(name) | Pattern::Mutable(name), Item::Position) => format!("{name} ="),
            _ => "element".to_owned(),
        };
        self.loops.push(over);
        let result = self.inside(over, &label, |this, index| {
            let item = this.item(item, index);
            body(this, item)
        });
        self.loops.pop();
        Ok((over, result?))
    }

    pub(super) fn sequence_method(
        &mut self,
        receiver: Value<'a>,
        source: &Source,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Value<'a>> {
        let sequence = self.sequence(receiver, source)?;
        let one = self.graph().int(1);
        let (length, item) = match name.to_string().as_str() {
            "map" => {
                let [function] = self.exactly(name, arguments, "|i| ..")?;
                return self.map(&sequence, function);
            }
            "enumerate" => {
                self.exactly::<0>(name, arguments, "")?;
                let (length, item) = self.counted(&sequence, one);
                (length, Item::Pair(Box::new([Item::Position, item])))
            }
            "step_by" => {
                let [step] = self.exactly(name, arguments, "step")?;
                let (source, step) = (&step.source, self.fixed_whole(step, "a step")?);
                let positive = self.graph().at_most(one, step);
                self.require(positive, source, |this| {
                    Message::new("a step must be positive, but ").and(this.stating(source, step))
                })?;
                self.counted(&sequence, step)
            }
            _ => {
                let [other] = self.exactly(name, arguments, "other")?;
                let value = self.expression(other)?;
                let other = self.sequence(value, &other.source)?;
                let [(a, first), (b, second)] =
                    [&sequence, &other].map(|side| self.counted(side, one));
                (self.graph().integer(IntOp::Min, a, b), Item::Pair(Box::new([first, second])))
            }
        };
        let span = Span { from: self.graph().int(0), to: length, backwards: false };
        Ok(Value::Sequence(Sequence { span, item }))
    }

    /// Every `step`th item, at positions that go up from zero, and how many there are.
    fn counted(&mut self, Sequence { span, item }: &Sequence, step: NodeId) -> (NodeId, Item) {
        let graph = self.graph();
        let (all, spare) = (graph.integer(IntOp::Sub, span.to, span.from), graph.shift(step, -1));
        let padded = graph.integer(IntOp::Add, all, spare);
        let length = graph.integer(IntOp::Div, padded, step);
        let positions = formula(graph, &[length], |graph, index| {
            let (offset, last) =
                (graph.integer(IntOp::Mul, index[0], step), graph.shift(span.to, -1));
            match span.backwards {
                true => graph.integer(IntOp::Sub, last, offset),
                false => graph.integer(IntOp::Add, span.from, offset),
            }
        });
        (length, self.reordered(item, &Tensor::new(positions, Element::Usize)))
    }

    fn reordered(&mut self, item: &Item, positions: &Tensor) -> Item {
        match item {
            Item::Position => Item::Element(positions.clone()),
            Item::Element(array) => Item::Element(self.gathered(array, &positions.view)),
            Item::Pair(parts) => {
                Item::Pair(Box::new(parts.each_ref().map(|part| self.reordered(part, positions))))
            }
        }
    }

    /// `sequence.map(function)`
    fn map(&mut self, sequence: &Sequence, function: &'a Expr) -> Outcome<Value<'a>> {
        let closure = self.closure(function, "|i| ..")?;
        let (over, inner) = self.iterate(sequence, &closure.patterns[0], |this, item| {
            let value = this.apply(&closure, vec![item])?;
            let inner = this.as_operand(value, &closure.body.source)?;
            let shape = this.graph().shape(&inner.view);
            if this.builder.depth_of(&shape) == this.builder.depth() {
                bail!(
                    this,
                    &inner.source,
                    "the rows of an array must have one length, but that of `{}` changes",
                    inner.source
                );
            }
            Ok(inner)
        })?;
        let mapped =
            Tensor { view: self.builder.close_into_view(over, &inner.view), ..inner.tensor };
        Ok(if sequence.span.backwards { self.reversed(&mapped) } else { mapped }.into())
    }
}
