//! Array literals, and the methods that reshape or reduce an array.

use super::Lower;
use super::requirement::Message;
use super::shape::formula;
use super::value::{Operand, Tensor, Value};
use crate::check::Outcome;
use crate::syntax::ast::Expr;
use probity_autodiff::graph::{
    Array, Element, Graph, IntOp, NodeId, Reduction, Statement, Traced, View,
};
use probity_autodiff::{Primitive, Scalar};
use probity_distributions::generic::Domain;
use proc_macro2::Ident;

pub const METHODS: &[&str] = &[
    "len",
    "concat",
    "column",
    "rev",
    "is_some",
    "is_none",
    "unwrap",
    "unwrap_or",
    "sum",
    "product",
    "mean",
    "variance",
    "sd",
    "max_element",
    "min_element",
    "all",
    "any",
    "cumulative_sum",
    "ln_sum_exp",
    "softmax",
];

/// A function of the elements, reduced over all axes.
pub fn reduced(
    graph: &mut Graph,
    reduction: Reduction,
    view: &View,
    term: impl FnOnce(Traced) -> Traced,
) -> Traced {
    let (axes, index) = graph.axes(&graph.shape(view));
    let element = graph.at(view, &index);
    let element = Traced(graph.as_real(element));
    let term = graph.trace(|| term(element));
    Traced(graph.reduce_all(reduction, &axes, term.0))
}

fn greatest(graph: &mut Graph, view: &View, sign: f64) -> NodeId {
    let top = reduced(graph, Reduction::Ceiling, view, |x| x * sign);
    if !graph.is_parametric(top.0) {
        return graph.trace(|| top * sign).0;
    }
    // The ceiling has no derivative, so the elements that reach it are summed.
    let at_top = |x: Traced, value: Traced| {
        Traced::select(top.less_or_equal(x * sign), value, Traced::constant(0.0))
    };
    let total = reduced(graph, Reduction::Sum, view, |x| at_top(x, x));
    let ties = reduced(graph, Reduction::Sum, view, |x| at_top(x, Traced::constant(1.0)));
    graph.trace(|| total / ties.detach()).0
}

fn ln_sum_exp(graph: &mut Graph, view: &View) -> [Traced; 2] {
    let top = reduced(graph, Reduction::Ceiling, view, |x| x);
    let shift = graph
        .trace(|| top.max(Traced::constant(f64::MIN)).min(Traced::constant(f64::MAX)).detach());
    let total = reduced(graph, Reduction::Sum, view, |x| (x - shift).exp());
    [shift, graph.trace(|| total.ln())]
}

impl<'a> Lower<'a> {
    /// `[a, b, c]`
    pub(super) fn array(&mut self, elements: &'a [Expr]) -> Outcome<Value<'a>> {
        let values = self.all(elements, Self::expression)?;
        if matches!(values[0], Value::Distribution(_) | Value::Tuple(_)) {
            return Ok(Value::Tuple(values));
        }
        let parts = values
            .into_iter()
            .zip(elements)
            .map(|(value, expr)| self.as_operand(value, &expr.source));
        let parts: Vec<Operand> = parts.collect::<Outcome<_>>()?;
        let mut kind = parts[0].tensor.clone();
        for part in &parts {
            kind = self.joined_type(&kind, part, &parts[0])?;
        }
        let inner = self.graph().shape(&kind.view);
        let mut views = Vec::new();
        for part in &parts {
            let conformed = self.conform(part, 0, &inner, &format!("`{}`", parts[0].source))?;
            views.push(conformed.view);
        }
        let shape = [vec![self.graph().int(views.len() as i64)], inner].concat();
        let depth = views.iter().map(|view| self.builder.depth_of_view(view)).max().unwrap_or(0);
        let array = self.builder.at_depth(depth, |builder| {
            let mut array = builder.array_for("array", shape, views[0].element);
            for view in &views {
                let other = builder.array_for("", Vec::new(), view.element);
                array.stage = array.stage.max(other.stage);
                (array.range, array.whole) =
                    (array.range.union(other.range), array.whole && other.whole);
                array.indexes = array.indexes.filter(|_| array.indexes == other.indexes);
            }
            let array = builder.declare(array);
            for (k, view) in views.iter().enumerate() {
                let position = builder.graph.int(k as i64);
                let copy = builder.copying(array, &[position], view);
                builder.push(copy);
            }
            array
        });
        let row = |view: &View| match self.builder.graph.backing(view) {
            Some(row) => self.literals.get(&row).cloned(),
            None => self
                .builder
                .graph
                .constant(view.element)
                .filter(|_| view.axes.is_empty())
                .map(|x| vec![x]),
        };
        if let Some(rows) = views.iter().map(row).collect::<Option<Vec<_>>>() {
            self.literals.insert(array, rows.concat());
        }
        Ok(Tensor { view: self.builder.typed_view(array, kind.node_type()), ..kind }.into())
    }

    /// The type of an array that holds elements like both.
    fn joined_type(&self, kind: &Tensor, part: &Operand, first: &Operand) -> Outcome<Tensor> {
        self.require_same_rank(first, part, "")?;
        let Some(element) = self.common_element(kind, part) else {
            let (a, b) = (self.type_text(first), self.type_text(part));
            bail!(
                self,
                &part.source,
                "an array holds one type, but `{}` is a `{a}` and `{}` a `{b}`",
                first.source,
                part.source
            );
        };
        let (loose, optional) = (kind.loose && part.loose, kind.optional || part.optional);
        Ok(Tensor {
            view: kind.view.clone(),
            element,
            loose,
            optional,
            domain: kind.domain.filter(|_| kind.domain == part.domain),
        })
    }

    pub(super) fn reversed(&mut self, tensor: &Tensor) -> Tensor {
        let shape = self.graph().shape(&tensor.view);
        tensor.showing(formula(self.graph(), &shape, |graph, index| {
            let last = graph.shift(shape[0], -1);
            let position = graph.integer(IntOp::Sub, last, index[0]);
            graph.at(&tensor.view, &[&[position], &index[1..]].concat())
        }))
    }

    pub(super) fn array_method(
        &mut self,
        receiver: &Operand,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        let text = name.to_string();
        if matches!(text.as_str(), "is_some" | "is_none" | "unwrap" | "unwrap_or") {
            return self.option_method(receiver, name, arguments);
        }
        self.require_rank(receiver, 1..=usize::MAX)?;
        let shape = self.graph().shape(&receiver.view);
        match text.as_str() {
            "concat" => {
                let [other] = self.exactly(name, arguments, "other")?;
                let other = self.operand(other)?;
                return self.concatenated(receiver, &other);
            }
            "column" => {
                let [position] = self.exactly(name, arguments, "k")?;
                self.require_rank(receiver, 2..=2)?;
                let position = self.operand(position)?;
                self.require_rank(&position, 0..=0)?;
                let column = self.positions_in(&position, shape[1], &receiver.source)?.element;
                return Ok(receiver.showing(formula(self.graph(), &shape[..1], |graph, row| {
                    graph.at(&receiver.view, &[row[0], column])
                })));
            }
            _ => self.exactly::<0>(name, arguments, "")?,
        };
        match text.as_str() {
            "len" => {
                Ok(Tensor::new(self.graph().trip_count(receiver.view.axes[0]), Element::Usize))
            }
            "rev" => Ok(self.reversed(receiver)),
            _ => self.reduction(receiver, name),
        }
    }

    pub(super) fn require_optional(&self, operand: &Operand) -> Outcome<()> {
        let source = &operand.source;
        if !operand.optional {
            bail!(
                self,
                source,
                "`{source}` is never missing; only data declared as `Option` can be"
            );
        }
        Ok(())
    }

    /// The elements as if all were there. Whoever uses a missing one must mask it.
    pub(super) fn unwrapped(&mut self, option: &Tensor) -> Tensor {
        self.converted(&Tensor { optional: false, ..option.clone() }, option.element)
    }

    fn option_method(
        &mut self,
        receiver: &Operand,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        self.require_optional(receiver)?;
        if name == "unwrap" {
            self.exactly::<0>(name, arguments, "")?;
            let (shape, source) = (self.graph().shape(&receiver.view), &receiver.source);
            self.each(&shape, &mut |this, index| {
                let element = this.graph().at(&receiver.view, index);
                let present = this.graph().equal(element, element);
                this.require(present, source, |_| {
                    Message::new(format!("`{source}` is unwrapped where it is missing"))
                })
            })?;
            return Ok(self.unwrapped(receiver));
        } else if name != "unwrap_or" {
            self.exactly::<0>(name, arguments, "")?;
            let view = self.zip(&[receiver], |graph, x| {
                let present = graph.equal(x[0], x[0]);
                if name == "is_some" { present } else { graph.not(present) }
            })?;
            return Ok(Tensor::new(view, Element::Bool));
        }
        let [default] = self.exactly(name, arguments, "e")?;
        let default = self.operand(default)?;
        self.require_present(&default)?;
        let Some(element) = self.common_element(receiver, &default) else {
            bail!(
                self,
                &default.source,
                "`{}` cannot stand in for a `{}`",
                default.source,
                self.element_text(receiver.element)
            );
        };
        let view = self.zip(&[receiver, &default], |graph, x| {
            let (present, default) = (graph.equal(x[0], x[0]), graph.as_real(x[1]));
            graph.select(present, x[0], default)
        })?;
        Ok(self.converted(&Tensor::real(view), element))
    }

    fn concatenated(&mut self, first: &Operand, second: &Operand) -> Outcome<Tensor> {
        let kind = Tensor { domain: None, ..self.joined_type(first, second, first)? };
        let mut shape = self.graph().shape(&first.view);
        let second = self.conform(second, 1, &shape[1..], &format!("`{}`", first.source))?;
        let [before, after] =
            [&first.view, &second.view].map(|view| self.builder.graph.shape(view)[0]);
        shape[0] = self.graph().integer(IntOp::Add, before, after);
        let view = formula(self.graph(), &shape, |graph, index| {
            let (is_first, beyond) =
                (graph.less(index[0], before), graph.integer(IntOp::Sub, index[0], before));
            let [a, b] = [(&first.view, index[0], before), (&second.view, beyond, after)].map(
                |(view, position, length)| {
                    let position = graph.clamped(position, length);
                    let element = graph.at(view, &[&[position], &index[1..]].concat());
                    graph.as_type(kind.node_type(), element)
                },
            );
            graph.select(is_first, a, b)
        });
        Ok(Tensor { view, ..kind })
    }

    fn product(&mut self, factors: &Tensor) -> Outcome<NodeId> {
        let (view, graph) = (factors.reals(self.graph()), &mut self.builder.graph);
        let (shape, one) = (graph.shape(&view), graph.real(1.0));
        let stage = graph.stage(view.element);
        let cell = self.builder.declare(Array::new("product", Vec::new(), stage));
        self.builder.push(Statement::set(cell, Vec::new(), one));
        self.each(&shape, &mut |this, index| {
            let (so_far, factor) =
                (this.builder.read(cell, Vec::new()), this.graph().at(&view, index));
            let product = this.graph().mul(so_far, factor);
            this.builder.push(Statement::set(cell, Vec::new(), product));
            Ok(())
        })?;
        Ok(self.graph().load(cell, Vec::new()))
    }

    fn reduction(&mut self, receiver: &Operand, name: &Ident) -> Outcome<Tensor> {
        let text = name.to_string();
        match (text.as_str(), receiver.element) {
            ("sum" | "mean" | "all" | "any", Element::Bool) => self.require_present(receiver)?,
            ("all" | "any", _) => {
                bail!(self, name, "`{name}` needs an array of `bool`, as in `(x > 0.0).{name}()`")
            }
            _ => self.require_numbers(receiver)?,
        }
        if matches!(text.as_str(), "cumulative_sum" | "softmax") {
            self.require_rank(receiver, 1..=1)?;
        }
        if text == "product" {
            let product = self.product(receiver)?;
            return Ok(self.converted(&Tensor::real(product), receiver.element));
        }
        let is_one_pass =
            matches!(text.as_str(), "sum" | "mean" | "all" | "any" | "cumulative_sum");
        let view = if is_one_pass {
            receiver.view.clone()
        } else {
            self.builder.stored("operand", &receiver.view)
        };
        let graph = &mut self.builder.graph;
        let shape = graph.shape(&view);
        let count = graph.size(&shape);
        let (count, total) =
            (Traced(graph.as_real(count)), reduced(graph, Reduction::Sum, &view, |x| x));
        let mean = graph.trace(|| total / count);
        let (result, element) = match text.as_str() {
            "sum" if receiver.element == Element::Bool => (total.0, Element::Usize),
            "sum" => (total.0, receiver.element),
            "mean" => (mean.0, Element::F64),
            "all" => (graph.equal(total.0, count.0), Element::Bool),
            "any" => (graph.as_bool(total.0), Element::Bool),
            "max_element" => (greatest(graph, &view, 1.0), receiver.element),
            "min_element" => (greatest(graph, &view, -1.0), receiver.element),
            "variance" | "sd" => {
                let squares = reduced(graph, Reduction::Sum, &view, |x| (x - mean).square());
                let variance = graph.trace(|| squares / (count - 1.0)).0;
                (
                    if text == "sd" { graph.apply(Primitive::Sqrt, &[variance]) } else { variance },
                    Element::F64,
                )
            }
            "ln_sum_exp" => {
                let [shift, rest] = ln_sum_exp(graph, &view);
                (graph.add(shift.0, rest.0), Element::F64)
            }
            "softmax" => {
                let ([shift, rest], x) =
                    (ln_sum_exp(graph, &view), Traced(graph.as_real(view.element)));
                // As an exponential, so that a density's logarithm of an element cancels.
                let element = graph.trace(|| (x - shift - rest).exp()).0;
                return Ok(Tensor {
                    domain: Some(Domain::Simplex),
                    ..Tensor::real(View { element, ..view })
                });
            }
            _ => return Ok(Tensor::new(self.builder.cumulative_sum(&view), receiver.element)),
        };
        Ok(self.converted(&Tensor::real(result), element))
    }
}
