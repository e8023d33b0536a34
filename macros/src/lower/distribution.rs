//! Distributions as values: families, and the forms that are built from them.

use super::Lower;
use super::value::{Closure, Operand, Tensor, Value};
use crate::check::{Outcome, Wanted, unknown};
use crate::syntax::Source;
use crate::syntax::ast::Expr;
use probity_autodiff::graph::{Element, NodeId};
use probity_distributions::generic::{Censoring, Family, Kind, Size};
use proc_macro2::Ident;
use std::cell::RefCell;
use std::rc::Rc;

pub const COMBINATIONS: &[&str] = &["Custom", "Mixture", "HiddenMarkov"];

const METHODS: &[&str] = &[
    "above",
    "below",
    "between",
    "ordered",
    "right_censored",
    "left_censored",
    "interval_censored",
    "zero_inflated",
    "hurdle",
    "given",
    "ln_pdf",
    "ln_cdf",
    "ln_survival",
    "draw",
    "state_probabilities",
];

/// The most components of a mixture that are written out one by one.
const FEW: f64 = 8.0;

pub type Shared<'a> = Rc<Distribution<'a>>;

pub struct Distribution<'a> {
    pub form: Form<'a>,
    pub outline: Outline,
    pub source: Source,
    /// The names that `let` has given it, each with the text after its `=`.
    pub names: RefCell<Vec<(Ident, Source)>>,
}

pub enum Form<'a> {
    Family(Family, Vec<Operand>),
    Custom(Closure<'a>),
    Mixture(Operand, Components<'a>),
    HiddenMarkov {
        initial: Operand,
        transition: Operand,
        emission: Closure<'a>,
    },
    Truncated(Shared<'a>, [Option<Operand>; 2]),
    /// The operand is the flag, or the upper end of an interval.
    Censored(Shared<'a>, Censoring<()>, Operand),
    Zeros {
        base: Shared<'a>,
        probability: Operand,
        hurdle: bool,
    },
    Ordered(Shared<'a>),
    Given(Shared<'a>, Operand),
    /// Independent parts of a tuple.
    Joint(Vec<Shared<'a>>),
    /// The first where the condition holds.
    Either(NodeId, [Shared<'a>; 2]),
}

pub enum Components<'a> {
    Listed(Vec<Shared<'a>>),
    Computed(Closure<'a>),
}

/// What is known of a distribution's outcomes.
#[derive(Clone)]
pub struct Outline {
    /// The type of their numbers, if the distribution has a say in it.
    pub kind: Option<Kind>,
    /// The number of axes of one outcome.
    pub rank: usize,
    /// The length of those axes, if the arguments fix it.
    pub size: Option<NodeId>,
    /// The axes that array arguments add in front.
    pub batch: Vec<NodeId>,
}

impl Outline {
    pub fn is_discrete(&self) -> bool {
        self.kind.is_some_and(|kind| kind != Kind::Real)
    }

    pub fn element(&self) -> Element {
        match self.kind {
            None | Some(Kind::Real) => Element::F64,
            Some(Kind::Count) => Element::U64,
            Some(Kind::Integer) => Element::I64,
            Some(Kind::Bool) => Element::Bool,
            Some(Kind::Category) => Element::Usize,
        }
    }

    /// The shape of the outcomes, if the arguments fix it.
    pub fn shape(&self) -> Option<Vec<NodeId>> {
        let event = (0..self.rank).map(|_| self.size);
        self.batch.iter().copied().map(Some).chain(event).collect()
    }

    fn widen(&mut self, batch: &[NodeId]) {
        if batch.len() > self.batch.len() {
            self.batch = batch.to_vec();
        }
    }
}

/// A family with the names of its arguments.
pub fn spelling(family: Family) -> String {
    let names: Vec<&str> = family.arguments().iter().map(|slot| slot.name).collect();
    format!("{}({})", family.name(), names.join(", "))
}

pub fn made<'a>(form: Form<'a>, outline: Outline, source: &Source) -> Shared<'a> {
    Rc::new(Distribution { form, outline, source: source.clone(), names: RefCell::default() })
}

impl<'a> Distribution<'a> {
    /// What truncation, censoring and the like were applied to.
    pub fn core(&self) -> &Self {
        match &self.form {
            Form::Truncated(base, _)
            | Form::Censored(base, ..)
            | Form::Zeros { base, .. }
            | Form::Ordered(base)
            | Form::Given(base, _) => base.core(),
            _ => self,
        }
    }

    /// Whether truncation leaves it as it is, with no normaliser.
    pub fn is_unnormalised(&self) -> bool {
        matches!(self.core().form, Form::Family(Family::Flat, _) | Form::Custom(_))
    }
}

impl<'a> Lower<'a> {
    pub(super) fn as_distribution(
        &mut self,
        value: Value<'a>,
        source: &Source,
    ) -> Outcome<Shared<'a>> {
        match value {
            Value::Distribution(distribution) => Ok(distribution),
            Value::Tuple(parts) if !parts.is_empty() => {
                let parts: Vec<_> = parts
                    .into_iter()
                    .map(|part| self.as_distribution(part, source))
                    .collect::<Outcome<_>>()?;
                let outline = Outline { kind: None, ..parts[0].outline.clone() };
                Ok(made(Form::Joint(parts), outline, source))
            }
            other => bail!(
                self,
                source,
                "expected a distribution such as `Normal(0.0, 1.0)`, but `{source}` is {}; a computed value is named with `=`",
                self.describe(&other)
            ),
        }
    }

    pub(super) fn distribution(&mut self, expr: &'a Expr) -> Outcome<Shared<'a>> {
        let value = self.expression(expr)?;
        self.as_distribution(value, &expr.source)
    }

    pub(super) fn family(
        &mut self,
        family: Family,
        arguments: &'a [Expr],
        source: &Source,
    ) -> Outcome<Value<'a>> {
        self.require_count(source, arguments.len(), family.arguments().len(), &spelling(family))?;
        let operands = self.all(arguments, Self::numbers)?;
        let mut outline = Outline {
            kind: Some(family.outcome().kind),
            rank: family.outcome().rank,
            size: None,
            batch: Vec::new(),
        };
        for (k, (slot, operand)) in family.arguments().iter().zip(&operands).enumerate() {
            let (shape, role) = (
                self.graph().shape(&operand.view),
                format!("`{}` in `{}`", slot.name, spelling(family)),
            );
            let Some(extra) = shape.len().checked_sub(slot.rank) else {
                let wanted = if slot.rank == 1 { "a vector" } else { "a matrix" };
                bail!(
                    self,
                    &operand.source,
                    "{role} must be {wanted}, but `{}` is of type `{}`",
                    operand.source,
                    self.type_text(operand)
                );
            };
            outline.widen(&shape[..extra]);
            let whole = slot.is_whole().then(|| self.whole(operand, &role)).transpose()?;
            match family.size() {
                Size::SameAs(argument) if argument == k => outline.size = Some(shape[extra]),
                Size::GivenBy(argument) if argument == k => {
                    if extra > 0 || self.graph().is_parametric(operand.node()) {
                        bail!(
                            self,
                            &operand.source,
                            "{role} is a size, so it must be one number that the data fixes"
                        );
                    }
                    outline.size = whole.map(|view| view.element);
                }
                _ => {}
            }
        }
        Ok(Value::Distribution(made(Form::Family(family, operands), outline, source)))
    }

    /// The distribution that a closure gives for these positions.
    pub(super) fn component(
        &mut self,
        closure: &Closure<'a>,
        positions: &[NodeId],
    ) -> Outcome<Shared<'a>> {
        let positions = positions
            .iter()
            .map(|&position| Tensor::new(position, Element::Usize).into())
            .collect();
        let value =
            self.sealing("the closure of a distribution", |this| this.apply(closure, positions))?;
        self.as_distribution(value, &closure.body.source)
    }

    pub(super) fn combination(
        &mut self,
        name: &Ident,
        arguments: &'a [Expr],
        source: &Source,
    ) -> Outcome<Value<'a>> {
        let (form, outline) = match name.to_string().as_str() {
            "Custom" => {
                let [density] = self.exactly(name, arguments, "|y| ln_density")?;
                (
                    Form::Custom(self.closure(density, "|y| ..")?),
                    Outline { kind: None, rank: 0, size: None, batch: Vec::new() },
                )
            }
            "Mixture" => {
                let [weights, components] = self.exactly(name, arguments, "weights, |k| D")?;
                self.mixture(weights, components)?
            }
            _ => {
                let [initial, transition, emission] =
                    self.exactly(name, arguments, "initial, transition, |t, k| D")?;
                let (initial, transition) = (self.numbers(initial), self.numbers(transition));
                let form = Form::HiddenMarkov {
                    initial: initial?,
                    transition: transition?,
                    emission: self.closure(emission, "|t, k| D")?,
                };
                (form, Outline { kind: None, rank: 1, size: None, batch: Vec::new() })
            }
        };
        Ok(Value::Distribution(made(form, outline, source)))
    }

    fn mixture(&mut self, weights: &'a Expr, components: &'a Expr) -> Outcome<(Form<'a>, Outline)> {
        let mut weights = self.numbers(weights)?;
        self.require_rank(&weights, 1..=usize::MAX)?;
        let (mut batch, source) = (self.graph().shape(&weights.view), &components.source);
        let count = batch.remove(batch.len() - 1);
        let components = match self.expression(components)? {
            Value::Tuple(parts) if !parts.is_empty() => {
                let listed = self.graph().int(parts.len() as i64);
                weights.tensor =
                    self.conform(&weights, batch.len(), &[listed], "the list of components")?;
                Components::Listed(
                    parts
                        .into_iter()
                        .map(|part| self.as_distribution(part, source))
                        .collect::<Outcome<_>>()?,
                )
            }
            value => {
                let closure = self.as_closure(value, source, "|k| D")?;
                match self.graph().constant(count).filter(|count| (1.0..=FEW).contains(count)) {
                    Some(count) => {
                        let component = |k| {
                            let k = self.graph().int(k);
                            self.component(&closure, &[k])
                        };
                        Components::Listed(
                            (0..count as i64).map(component).collect::<Outcome<_>>()?,
                        )
                    }
                    None => Components::Computed(closure),
                }
            }
        };
        let mut outline = match &components {
            Components::Listed(parts) => self.common_outline(parts)?,
            Components::Computed(closure) => {
                self.probe(closure, count, |_, component| Ok(component.outline.clone()))?
            }
        };
        outline.widen(&batch);
        Ok((Form::Mixture(weights, components), outline))
    }

    /// Looks at a typical component, and leaves no statements behind.
    pub(super) fn probe<R>(
        &mut self,
        closure: &Closure<'a>,
        count: NodeId,
        look: impl FnOnce(&mut Self, Shared<'a>) -> Outcome<R>,
    ) -> Outcome<R> {
        let over = self.graph().axis(count);
        let found = self.inside(over, "component", |this, k| {
            let component = this.component(closure, &[k])?;
            look(this, component)
        })?;
        self.builder.close();
        Ok(found)
    }

    fn common_outline(&self, parts: &[Shared<'a>]) -> Outcome<Outline> {
        let mut outline = parts[0].outline.clone();
        for Distribution { outline: other, source, .. } in parts.iter().map(Rc::as_ref) {
            if other.rank != outline.rank
                || other.kind.and(outline.kind).is_some()
                    && other.is_discrete() != outline.is_discrete()
            {
                bail!(
                    self,
                    source,
                    "`{source}` and `{}` are distributions of different kinds of value",
                    parts[0].source
                );
            }
            outline.widen(&other.batch);
            (outline.kind, outline.size) =
                (outline.kind.or(other.kind), outline.size.or(other.size));
        }
        Ok(outline)
    }

    pub(super) fn either(
        &mut self,
        holds: NodeId,
        first: Shared<'a>,
        second: Shared<'a>,
    ) -> Outcome<Value<'a>> {
        let sides = [first, second];
        let (outline, source) = (self.common_outline(&sides)?, sides[0].source.clone());
        Ok(Value::Distribution(made(Form::Either(holds, sides), outline, &source)))
    }

    pub(super) fn distribution_method(
        &mut self,
        base: Shared<'a>,
        name: &Ident,
        arguments: &'a [Expr],
        source: &Source,
    ) -> Outcome<Value<'a>> {
        let (text, mut outline) = (name.to_string(), base.outline.clone());
        let spelling = match text.as_str() {
            "ln_pdf" | "ln_cdf" | "ln_survival" => {
                return self.query(&base, name, arguments).map(Value::Tensor);
            }
            "draw" => {
                return self
                    .exactly::<0>(name, arguments, "")
                    .and_then(|[]| self.draw(&base, source))
                    .map(Value::Tensor);
            }
            "state_probabilities" => {
                return self.state_probabilities(&base, name, arguments).map(Value::Tensor);
            }
            "ordered" => "",
            "between" => "low, high",
            "above" => "low",
            "below" | "interval_censored" => "high",
            "right_censored" | "left_censored" => "flag",
            "zero_inflated" | "hurdle" => "p",
            "given" => "seen",
            _ => {
                let known: Vec<String> = METHODS.iter().map(|&method| method.to_owned()).collect();
                bail!(self, name, "{}", unknown(&text, Wanted::Method, "a distribution", &known));
            }
        };
        let count = spelling.split_terminator(',').count();
        self.require_count(name, arguments.len(), count, &format!("{name}({spelling})"))?;
        if let (Form::Ordered(inner), "above" | "below" | "between") = (&base.form, text.as_str()) {
            let truncated = self.distribution_method(inner.clone(), name, arguments, source)?;
            return Ok(Value::Distribution(made(
                Form::Ordered(self.as_distribution(truncated, source)?),
                outline,
                source,
            )));
        } else if outline.rank > 0 || matches!(base.form, Form::Joint(_)) {
            bail!(
                self,
                name,
                "`{name}` is for distributions of single numbers, and `{}` is not one",
                base.source
            );
        }
        let mut operands = match spelling {
            "flag" => self.all(arguments, Self::truths)?,
            "seen" => self.all(arguments, Self::operand)?,
            _ => self.all(arguments, Self::numbers)?,
        };
        for operand in &operands {
            outline.widen(&self.graph().shape(&operand.view));
        }
        let form = match (text.as_str(), operands.pop()) {
            ("above", low) => Form::Truncated(base, [low, None]),
            ("below" | "between", high) => Form::Truncated(base, [operands.pop(), high]),
            ("right_censored", Some(flag)) => Form::Censored(base, Censoring::Right, flag),
            ("left_censored", Some(flag)) => Form::Censored(base, Censoring::Left, flag),
            ("interval_censored", Some(high)) => {
                Form::Censored(base, Censoring::Interval(()), high)
            }
            ("given", Some(seen)) => Form::Given(base, seen),
            // A continuous distribution has no zeros of its own, so the two forms are one.
            (_, Some(probability)) => Form::Zeros {
                hurdle: text == "hurdle" || !outline.is_discrete(),
                base,
                probability,
            },
            (_, None) => {
                (outline.rank, outline.size) = (1, outline.batch.pop());
                Form::Ordered(base)
            }
        };
        Ok(Value::Distribution(made(form, outline, source)))
    }
}
