//! What an expression can stand for.

use super::Lower;
use super::distribution::Distribution;
use super::scope::Scope;
use super::sequence::{Item, Sequence};
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{Expr, Pattern};
use probity_autodiff::graph::{Element, Graph, NodeId, Type, View};
use probity_distributions::generic::Domain;
use std::rc::Rc;

#[derive(Clone)]
pub enum Value<'a> {
    Tensor(Tensor),
    Distribution(Rc<Distribution<'a>>),
    /// A tuple, or an array of distributions. With no parts, what a statement gives.
    Tuple(Vec<Value<'a>>),
    Closure(Closure<'a>),
    Sequence(Sequence),
}

impl Value<'_> {
    pub const NOTHING: Self = Self::Tuple(Vec::new());
}

impl From<Tensor> for Value<'_> {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

/// `from..to`
#[derive(Clone, Copy)]
pub struct Span {
    pub from: NodeId,
    pub to: NodeId,
    pub backwards: bool,
}

#[derive(Clone)]
pub struct Closure<'a> {
    pub patterns: &'a [Pattern],
    pub body: &'a Expr,
    pub source: &'a Source,
    pub scope: Scope<'a>,
}

/// A scalar or an array of numbers or truth values.
#[derive(Clone)]
pub struct Tensor {
    pub view: View,
    pub element: Element,
    /// Whether the type is open: a bare whole literal, or a constant from outside the block.
    pub loose: bool,
    /// Whether elements may be missing. The view is then real, with NaN for those.
    pub optional: bool,
    /// A set that the vectors or matrices on the last axes are known to lie in.
    pub domain: Option<Domain>,
}

impl Tensor {
    pub fn new(view: impl Into<View>, element: Element) -> Self {
        Self { view: view.into(), element, loose: false, optional: false, domain: None }
    }

    pub fn real(view: impl Into<View>) -> Self {
        Self::new(view, Element::F64)
    }

    pub fn rank(&self) -> usize {
        self.view.axes.len()
    }

    pub fn node(&self) -> NodeId {
        self.view.element
    }

    pub fn is_whole(&self) -> bool {
        node_type(self.element) == Type::Int
    }

    /// The type of the view's element.
    pub fn node_type(&self) -> Type {
        if self.optional { Type::Real } else { node_type(self.element) }
    }

    /// Some of the same elements.
    pub fn showing(&self, view: View) -> Self {
        Self { view, domain: None, ..*self }
    }

    /// A part on the first axes, which leaves the last ones whole.
    pub fn narrowed(&self, view: View) -> Self {
        let is_of_vectors =
            |domain: &Domain| matches!(domain, Domain::Simplex | Domain::Ordered | Domain::ZeroSum);
        let fits = |domain: &Domain| view.axes.len() >= if is_of_vectors(domain) { 1 } else { 2 };
        Self { domain: self.domain.filter(fits), view, ..*self }
    }

    /// The elements as reals.
    pub fn reals(&self, graph: &mut Graph) -> View {
        View { axes: self.view.axes.clone(), element: graph.as_real(self.node()) }
    }
}

/// A tensor, and the text that it came from.
#[derive(Clone)]
pub struct Operand {
    pub tensor: Tensor,
    pub source: Source,
}

impl std::ops::Deref for Operand {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.tensor
    }
}

pub fn node_type(element: Element) -> Type {
    match element {
        Element::F64 => Type::Real,
        Element::Bool => Type::Bool,
        _ => Type::Int,
    }
}

impl<'a> Lower<'a> {
    pub(super) fn element_text(&self, element: Element) -> String {
        match element {
            Element::Index(size) => format!("Index<{}>", self.sizes[size as usize].name),
            plain => format!("{plain:?}").to_lowercase(),
        }
    }

    /// The type as the model would spell it.
    pub(super) fn type_text(&self, tensor: &Tensor) -> String {
        let element = self.element_text(tensor.element);
        let element = if tensor.optional { format!("Option<{element}>") } else { element };
        let shape = self.builder.graph.shape(&tensor.view);
        shape
            .iter()
            .rev()
            .fold(element, |inner, &length| format!("[{inner}; {}]", self.length_text(length)))
    }

    /// What a value is, to follow "is".
    pub(super) fn describe(&self, value: &Value<'_>) -> String {
        match value {
            Value::Tensor(tensor) => format!("of type `{}`", self.type_text(tensor)),
            Value::Distribution(_) => "a distribution".to_owned(),
            Value::Tuple(parts) if parts.is_empty() => "a statement with no value".to_owned(),
            Value::Tuple(parts) => format!("a group of {} values", parts.len()),
            Value::Closure(_) => "a closure".to_owned(),
            Value::Sequence(Sequence { item: Item::Position, .. }) => "a range".to_owned(),
            Value::Sequence(_) => "an iterator".to_owned(),
        }
    }

    /// A value that must be a tensor, which may have missing elements.
    pub(super) fn as_operand(&mut self, value: Value<'a>, source: &Source) -> Outcome<Operand> {
        match value {
            Value::Tensor(tensor) => Ok(Operand { tensor, source: source.clone() }),
            Value::Distribution(distribution) => match distribution
                .names
                .borrow()
                .iter()
                .find(|(name, _)| *name == source.to_string())
            {
                Some((name, value)) => bail!(
                    self,
                    name,
                    "`=` makes `{name}` a distribution, but it is used as a number; for a parameter write `let {name} ~ {value};`"
                ),
                None => bail!(
                    self,
                    source,
                    "`{source}` is a distribution, not a number; declare a parameter with `let x ~ {source};` and use `x`"
                ),
            },
            other => bail!(
                self,
                source,
                "expected a number or an array, but `{source}` is {}",
                self.describe(&other)
            ),
        }
    }

    pub(super) fn operand(&mut self, expr: &'a Expr) -> Outcome<Operand> {
        let value = self.expression(expr)?;
        self.as_operand(value, &expr.source)
    }

    pub(super) fn require_present(&self, operand: &Operand) -> Outcome<()> {
        let source = &operand.source;
        if operand.optional {
            bail!(
                self,
                source,
                "`{source}` may be missing; write `{source}.unwrap_or(e)`, or make the gaps parameters with `let x ~ D.given(..);`"
            );
        }
        Ok(())
    }

    pub(super) fn require_numbers(&self, operand: &Operand) -> Outcome<()> {
        let source = &operand.source;
        self.require_present(operand)?;
        match operand.element {
            Element::Bool => bail!(
                self,
                source,
                "`{source}` is a `bool`; to count it as 0 or 1, write `{source} as f64`"
            ),
            Element::Index(_) => bail!(
                self,
                source,
                "`{source}` is a group label, not a number; index an array with it, or write `{source} as usize` for its position"
            ),
            _ => Ok(()),
        }
    }

    /// An expression that must give numbers.
    pub(super) fn numbers(&mut self, expr: &'a Expr) -> Outcome<Operand> {
        let operand = self.operand(expr)?;
        self.require_numbers(&operand).map(|()| operand)
    }

    pub(super) fn require_rank(
        &self,
        operand: &Operand,
        ranks: std::ops::RangeInclusive<usize>,
    ) -> Outcome<()> {
        if ranks.contains(&operand.rank()) {
            return Ok(());
        }
        let wanted = match (ranks.start(), ranks.end()) {
            (0, _) => "a single value",
            (1, 1) => "a vector",
            (1, 2) => "a vector or a matrix",
            (2, 2) => "a matrix",
            _ => "an array",
        };
        let source = &operand.source;
        bail!(
            self,
            source,
            "expected {wanted}, but `{source}` is of type `{}`",
            self.type_text(operand)
        )
    }

    /// An expression that must give one number, as a real.
    pub(super) fn real_scalar(&mut self, expr: &'a Expr) -> Outcome<NodeId> {
        let operand = self.numbers(expr)?;
        self.require_rank(&operand, 0..=0)?;
        Ok(self.graph().as_real(operand.node()))
    }

    /// The elements of what must be whole numbers, in this `role`.
    pub(super) fn whole(&mut self, operand: &Operand, role: &str) -> Outcome<View> {
        let source = &operand.source;
        self.require_present(operand)?;
        if !operand.is_whole() && !operand.loose {
            let advice = match operand.element {
                Element::Bool => format!("write `{source} as usize`"),
                _ => {
                    "declare its data as `usize` or `Index<groups>`, or convert it with `as usize`"
                        .to_owned()
                }
            };
            bail!(
                self,
                source,
                "{role} must be a whole number, but `{source}` is of type `{}`; {advice}",
                self.type_text(operand)
            );
        }
        Ok(View { axes: operand.view.axes.clone(), element: self.graph().as_int(operand.node()) })
    }

    /// A whole number that the data fixes.
    pub(super) fn fixed_whole(&mut self, expr: &'a Expr, role: &str) -> Outcome<NodeId> {
        let (operand, source) = (self.operand(expr)?, &expr.source);
        self.require_rank(&operand, 0..=0)?;
        if self.graph().is_parametric(operand.node()) {
            bail!(
                self,
                source,
                "{role} must be fixed by the data, but `{source}` depends on a parameter; go up to the greatest value and put an `if` inside"
            );
        }
        Ok(self.whole(&operand, role)?.element)
    }

    pub(super) fn truths(&mut self, expr: &'a Expr) -> Outcome<Operand> {
        let (operand, source) = (self.operand(expr)?, &expr.source);
        self.require_present(&operand)?;
        if operand.element != Element::Bool {
            bail!(
                self,
                source,
                "expected a `bool`, but `{source}` is of type `{}`; compare it, as in `{source} > 0`",
                self.type_text(&operand)
            );
        }
        Ok(operand)
    }

    pub(super) fn as_closure(
        &self,
        value: Value<'a>,
        source: &Source,
        spelling: &str,
    ) -> Outcome<Closure<'a>> {
        let arity = spelling.matches(',').count() + 1;
        match value {
            Value::Closure(closure) if closure.patterns.len() == arity => Ok(closure),
            _ => bail!(self, source, "expected a closure of the form `{spelling}`"),
        }
    }

    pub(super) fn closure(&mut self, expr: &'a Expr, spelling: &str) -> Outcome<Closure<'a>> {
        let value = self.expression(expr)?;
        self.as_closure(value, &expr.source, spelling)
    }

    /// The element type that holds both, if there is one.
    pub(super) fn common_element(&self, a: &Tensor, b: &Tensor) -> Option<Element> {
        Some(match (a.element, b.element) {
            (a, b) if a == b => a,
            (Element::Bool, _) | (_, Element::Bool) => return None,
            (Element::F64, _) | (_, Element::F64) => Element::F64,
            (Element::Index(_), _) | (_, Element::Index(_)) => Element::Usize,
            (_, other) if a.loose => other,
            (other, _) if b.loose => other,
            (Element::I64, _) | (_, Element::I64) => Element::I64,
            (first, _) => first,
        })
    }

    /// The same elements as another type.
    pub(super) fn converted(&mut self, tensor: &Tensor, element: Element) -> Tensor {
        let mut result = Tensor { element, ..tensor.clone() };
        result.view.element = self.builder.graph.as_type(result.node_type(), tensor.node());
        result
    }
}
