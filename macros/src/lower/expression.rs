//! Names, literals and operators.

use super::Lower;
use super::scope::{Meaning, Scope};
use super::value::{Closure, Operand, Span, Tensor, Value, node_type};
use crate::check::Outcome;
use crate::syntax::ast::{Expr, ExprKind, Operator};
use probity_autodiff::Primitive;
use probity_autodiff::graph::{Element, Graph, IntOp, NodeId, Op, Type, View};
use probity_distributions::generic::Family;
use proc_macro2::Ident;

/// The most expressions that a model may come to, with its functions written out in place.
const MOST_STEPS: usize = 200_000;
/// How deep expressions may nest, through every call of a function or a closure.
const MOST_NESTING: usize = 1_000;
/// The longest chain of operations that one value may be.
const MOST_HEIGHT: usize = 5_000;

impl<'a> Lower<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        self.steps += 1;
        let excess = if self.steps.max(self.graph().node_count()) > MOST_STEPS {
            Some(format!(
                "the model passes {MOST_STEPS} operations here, with its functions written out; use loops and arrays for what repeats"
            ))
        } else {
            (self.nesting == MOST_NESTING).then(|| {
                format!(
                    "this is nested more than {MOST_NESTING} deep, with its functions and closures written out; write what repeats as a `for` loop"
                )
            })
        };
        if let Some(message) = excess {
            self.exhausted.get_or_insert_with(|| self.diagnostics.error(&self.statement, message));
        }
        self.exhausted.map_or(Ok(()), Err)?;
        self.nesting += 1;
        let value = self.evaluate(expr);
        self.nesting -= 1;
        let value = value?;
        if matches!(&value, Value::Tensor(tensor) if self.builder.graph.height(tensor.node()) > MOST_HEIGHT)
        {
            bail!(
                self,
                &expr.source,
                "this value is a chain of more than {MOST_HEIGHT} operations; compute it in a `for` loop"
            );
        }
        Ok(value)
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        let source = &expr.source;
        if let Some((_, memory)) = self.memory_of(expr) {
            let place = self.place(&memory, expr)?;
            self.promote_if_indexed_by_parameters(&memory, &place);
            return self.fetch(&memory, &place).map(Value::Tensor);
        }
        let tensor = match &expr.kind {
            ExprKind::Int(value, suffixed) => {
                Tensor { loose: !suffixed, ..Tensor::new(self.graph().int(*value), Element::Usize) }
            }
            ExprKind::Float(value) => Tensor::real(self.graph().real(*value)),
            ExprKind::Bool(value) => Tensor::new(self.graph().bool(*value), Element::Bool),
            ExprKind::Name(name) => return self.named(name),
            ExprKind::Path(segments) => return self.outside_constant(segments, source),
            ExprKind::Negate(inner) => {
                let inner = self.numbers(inner)?;
                let (element, minus_one) = if inner.is_whole() {
                    (Element::I64, self.graph().int(-1))
                } else {
                    (Element::F64, self.graph().real(-1.0))
                };
                let view =
                    self.zip(&[&inner], |graph, x| combine(graph, Operator::Mul, x[0], minus_one))?;
                Tensor { loose: inner.loose, ..Tensor::new(view, element) }
            }
            ExprKind::Not(inner) => {
                let inner = self.truths(inner)?;
                Tensor::new(self.zip(&[&inner], |graph, x| graph.not(x[0]))?, Element::Bool)
            }
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, expr)?,
            ExprKind::Cast(inner, ty) => self.cast(inner, ty)?,
            ExprKind::Call(callee, arguments) => return self.call(callee, arguments, &[], source),
            ExprKind::Method(receiver, name, arguments) => {
                return self.method(receiver, name, arguments, expr);
            }
            ExprKind::Field(inner, field) => match self.expression(inner)? {
                Value::Tuple(mut parts) if *field < parts.len() => {
                    return Ok(parts.swap_remove(*field));
                }
                other => bail!(
                    self,
                    source,
                    "`{}` is {}, and has no part `{field}`",
                    inner.source,
                    self.describe(&other)
                ),
            },
            ExprKind::Index(base, position) => {
                let base = self.operand(base)?;
                self.index(&base, position)?
            }
            ExprKind::Range { from: Some(from), to: Some(to), inclusive } => {
                let [from, to] = [from, to].map(|end| self.fixed_whole(end, "the bound of a loop"));
                let (from, to) = (from?, to?);
                let to = self.graph().shift(to, i64::from(*inclusive));
                return Ok(Span { from, to, backwards: false }.into());
            }
            ExprKind::Range { .. } => {
                bail!(self, source, "this range needs both of its ends, as in `0..n`")
            }
            ExprKind::Array(elements) => return self.array(elements),
            ExprKind::Repeat(element, length) => {
                let (element, length) =
                    (self.operand(element)?, self.fixed_whole(length, "a length")?);
                let view = View {
                    axes: [&[self.graph().axis(length)], element.view.axes.as_slice()].concat(),
                    ..element.view
                };
                let shape = self.graph().shape(&view);
                self.require_allocatable(&shape, source)?;
                Tensor { view, ..element.tensor }
            }
            ExprKind::Tuple(parts) => return self.all(parts, Self::expression).map(Value::Tuple),
            ExprKind::Closure(patterns, body) => {
                return Ok(Value::Closure(Closure {
                    patterns,
                    body,
                    source,
                    scope: self.scope.clone(),
                }));
            }
            ExprKind::If(condition, then, otherwise) => {
                return self.conditional(condition, then, otherwise.as_deref(), source);
            }
            ExprKind::IsSome(..) => bail!(self, source, "`{source}` can only follow `if`"),
            ExprKind::Block(block) => return self.block(block),
        };
        Ok(tensor.into())
    }

    /// Lowers each expression, even after one has failed.
    pub(super) fn all<T>(
        &mut self,
        exprs: &'a [Expr],
        lower: impl Fn(&mut Self, &'a Expr) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let results: Vec<Outcome<T>> = exprs.iter().map(|expr| lower(self, expr)).collect();
        results.into_iter().collect()
    }

    fn named(&mut self, name: &Ident) -> Outcome<Value<'a>> {
        match self.look_up(name).map(|binding| binding.meaning.clone()) {
            Some(Meaning::Value(value, _)) => return Ok(value),
            Some(Meaning::Poisoned(reported)) => return Err(reported),
            _ if name == "Flat" => return self.family(Family::Flat, &[], &name.into()),
            _ => {}
        }
        let Some(constant) = self.items.constants.iter().find(|constant| constant.name == *name)
        else {
            return Err(self.undeclared(name));
        };
        if let Some(known) = self.constants.get(&name.to_string()) {
            return known.clone();
        }
        let value = self.inline(name, Scope::default(), |this| {
            let value = this.expression(&constant.value)?;
            let Some(ty) = &constant.ty else { return Ok(value) };
            this.annotated(value, &constant.value.source, ty)
        });
        if matches!(&value, Ok(Value::Tensor(tensor)) if self.builder.depth_of_view(&tensor.view) == 0)
        {
            self.constants.insert(name.to_string(), value.clone());
        }
        value
    }

    fn cast(&mut self, inner: &'a Expr, ty: &Ident) -> Outcome<Tensor> {
        let inner = self.operand(inner)?;
        // These are steps on the way to `f64` in plain Rust.
        let element = if ["u8", "u32", "i32"].iter().any(|small| ty == small) {
            Element::I64
        } else {
            self.named_element(ty)?
        };
        self.require_present(&inner)?;
        if element == Element::Bool && inner.element != Element::Bool {
            bail!(self, ty, "a number cannot be cast to `bool`; write `{} != 0`", inner.source);
        }
        let mut result = Tensor { loose: false, ..self.converted(&inner, element) };
        if inner.element == Element::F64 && matches!(element, Element::U64 | Element::Usize) {
            let zero = self.graph().int(0);
            result.view.element = self.builder.graph.integer(IntOp::Max, result.node(), zero);
        }
        Ok(result)
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
        whole: &Expr,
    ) -> Outcome<Tensor> {
        use Operator::*;
        if let And | Or = operator {
            let a = self.truths(left)?;
            // The right side runs only if the left does not settle the matter.
            let runs = match (a.rank(), operator) {
                (0, And) => a.node(),
                (0, _) => self.graph().not(a.node()),
                _ => self.graph().bool(true),
            };
            let b = self.under(runs, |this| this.truths(right))?;
            return Ok(Tensor::new(
                self.zip(&[&a, &b], |graph, x| combine(graph, operator, x[0], x[1]))?,
                Element::Bool,
            ));
        }
        let (a, b) = (self.operand(left), self.operand(right));
        let (a, b, source) = (a?, b?, &whole.source);
        if operator == Mul && a.rank() * b.rank() == 2 {
            bail!(
                self,
                source,
                "`*` works element by element, but `{}` is of type `{}` and `{}` of type `{}`; for the matrix product write `{0}.dot({2})`",
                a.source,
                self.type_text(&a),
                b.source,
                self.type_text(&b)
            );
        }
        if let (Div, ExprKind::Int(top, false), ExprKind::Int(bottom, false)) =
            (operator, &left.kind, &right.kind)
            && top.checked_rem(*bottom) != Some(0)
        {
            bail!(
                self,
                source,
                "`{source}` divides whole numbers, which drops the fraction; write `{top}.0 / {bottom}.0`"
            );
        }
        if let Add | Sub | Mul | Div | Rem = operator {
            return self.arithmetic(operator, &a, &b);
        }
        self.require_present(&a).and(self.require_present(&b))?;
        let element = match self.common_element(&a, &b) {
            Some(Element::Bool) => Element::I64,
            Some(element) => element,
            None if a.loose || b.loose => Element::I64,
            None => bail!(
                self,
                source,
                "a `{}` cannot be compared with a `{}`",
                self.type_text(&a),
                self.type_text(&b)
            ),
        };
        let view = self.zip(&[&a, &b], |graph, x| {
            let [a, b] = [x[0], x[1]].map(|side| graph.as_type(node_type(element), side));
            combine(graph, operator, a, b)
        })?;
        Ok(Tensor::new(view, Element::Bool))
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        a: &Operand,
        b: &Operand,
    ) -> Outcome<Tensor> {
        self.require_numbers(a).and(self.require_numbers(b))?;
        let element = self.common_element(a, b).unwrap_or(Element::F64);
        if element != Element::F64 && matches!(operator, Operator::Div | Operator::Rem) {
            let shape = self.graph().shape(&b.view);
            self.each(&shape, &mut |this, index| {
                let divisor = this.graph().at(&b.view, index);
                let holds = this.graph().as_bool(divisor);
                this.require(holds, &b.source, |this| {
                    super::requirement::Message::new("a whole number is divided by zero: ")
                        .and(this.stating(&b.source, divisor))
                })
            })?;
        }
        let mut view = self.zip(&[a, b], |graph, x| {
            let [a, b] = [x[0], x[1]].map(|side| graph.as_type(node_type(element), side));
            combine(graph, operator, a, b)
        })?;
        // A constant from outside may be whole, and stays so among whole numbers.
        let may_be_whole = |side: &Operand| side.loose || side.is_whole();
        let loose = if element == Element::F64 {
            may_be_whole(a) && may_be_whole(b)
        } else {
            a.loose && b.loose
        };
        if loose && element == Element::F64 && operator == Operator::Div {
            view.element = truncated_if_whole(self.graph(), view.element);
        }
        Ok(Tensor { loose, ..Tensor::new(view, element) })
    }
}

/// A quotient of whole numbers and outside constants, whose types only rustc knows, as Rust has it.
fn truncated_if_whole(graph: &mut Graph, quotient: NodeId) -> NodeId {
    let mut is_whole = None;
    for part in graph.reachable(&[quotient], &|node| graph.ty(node) == Type::Real) {
        if let (Op::Outside { function, output: 0 }, []) = (graph.op(part), graph.operands(part)) {
            let answer = graph.node(Op::Outside { function, output: 1 }, Vec::new());
            let answer = graph.as_bool(answer);
            is_whole = Some(is_whole.map_or(answer, |others| graph.and(others, answer)));
        }
    }
    let truncated = graph.apply(Primitive::Trunc, &[quotient]);
    is_whole.map_or(quotient, |is_whole| graph.select(is_whole, truncated, quotient))
}

/// An operator on two nodes of one type.
fn combine(graph: &mut Graph, operator: Operator, a: NodeId, b: NodeId) -> NodeId {
    let (whole, real) = match operator {
        Operator::Add => (IntOp::Add, Primitive::Add),
        Operator::Sub => (IntOp::Sub, Primitive::Sub),
        Operator::Mul => (IntOp::Mul, Primitive::Mul),
        Operator::Div => (IntOp::Div, Primitive::Div),
        Operator::Rem => (IntOp::Rem, Primitive::Rem),
        Operator::And => return graph.and(a, b),
        Operator::Or => return graph.or(a, b),
        Operator::Equal => return graph.equal(a, b),
        Operator::Less => return graph.less(a, b),
        Operator::LessOrEqual => return graph.at_most(a, b),
        Operator::Greater => return graph.less(b, a),
        Operator::GreaterOrEqual => return graph.at_most(b, a),
        Operator::NotEqual => {
            let equal = graph.equal(a, b);
            return graph.not(equal);
        }
    };
    if graph.ty(a) == Type::Int { graph.integer(whole, a, b) } else { graph.apply(real, &[a, b]) }
}
