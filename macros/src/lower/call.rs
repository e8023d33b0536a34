//! Calls: of families, of the block's functions, and of Rust functions outside it.

use super::Lower;
use super::requirement::Message;
use super::scope::{Meaning, Scope};
use super::value::{Operand, Tensor, Value};
use super::{array, distribution, mathematics, matrix, sequence};
use crate::check::{Outcome, Wanted, unknown};
use crate::syntax::Source;
use crate::syntax::ast::{Expr, ExprKind, Function};
use probity_autodiff::graph::{NodeId, Op};
use probity_distributions::generic::Family;
use proc_macro2::Ident;
use std::f64::consts;
use std::mem;

/// The deepest that functions may call each other.
const MOST_CALLS: usize = 32;

/// A constant or a function from outside the block.
pub struct Outside {
    pub path: Source,
    /// For a function, whether each argument depends on the parameters.
    pub arguments: Option<Vec<bool>>,
}

/// The value of a constant of `f64`, so that the compiler can reason with it.
fn known_constant(segments: &[String]) -> Option<f64> {
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    Some(
        match segments
            .strip_prefix(&["std"])
            .or(segments.strip_prefix(&["core"]))
            .unwrap_or(&segments)
        {
            ["f64", "INFINITY"] => f64::INFINITY,
            ["f64", "NEG_INFINITY"] => f64::NEG_INFINITY,
            ["f64", "consts", "PI"] => consts::PI,
            ["f64", "consts", "TAU"] => consts::TAU,
            ["f64", "consts", "E"] => consts::E,
            _ => return None,
        },
    )
}

impl<'a> Lower<'a> {
    /// `wanted` is the shape that a `let` states for the result, if one does.
    pub(super) fn call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
        wanted: &[NodeId],
        source: &Source,
    ) -> Outcome<Value<'a>> {
        let name = match &callee.kind {
            ExprKind::Name(name) => name,
            ExprKind::Path(segments) => return self.call_by_path(segments, callee, arguments),
            _ => bail!(self, &callee.source, "`{}` cannot be called", callee.source),
        };
        let text = name.to_string();
        match self.scope.find(name).map(|binding| binding.meaning.clone()) {
            Some(Meaning::Value(Value::Closure(closure), _)) => {
                self.look_up(name);
                let names: Vec<String> = closure
                    .patterns
                    .iter()
                    .flat_map(|pattern| pattern.names())
                    .map(Ident::to_string)
                    .collect();
                self.require_count(
                    name,
                    arguments.len(),
                    closure.patterns.len(),
                    &format!("{name}({})", names.join(", ")),
                )?;
                let values = self.all(arguments, Self::expression)?;
                return self.apply(&closure, values);
            }
            Some(Meaning::Poisoned(reported))
                if Family::from_name(&text).is_none() && !is_built_in(&text) =>
            {
                return Err(reported);
            }
            _ => {}
        }
        if let Some(function) = self.items.functions.iter().find(|function| function.name == *name)
        {
            return self.call_function(function, name, arguments, wanted);
        } else if let Some(family) = Family::from_name(&text) {
            return self.family(family, arguments, source);
        }
        match text.as_str() {
            "factor" => self.factor(name, arguments),
            "ode" => self.ode(name, arguments, &[]),
            _ if distribution::COMBINATIONS.contains(&text.as_str()) => {
                self.combination(name, arguments, source)
            }
            _ if matrix::FUNCTIONS.contains(&text.as_str()) => {
                self.matrix_function(name, arguments).map(Value::Tensor)
            }
            _ if mathematics::FUNCTIONS.contains(&text.as_str())
                || text == "softmax"
                || text == "ln_sum_exp" =>
            {
                let Some((first, rest)) = arguments.split_first() else {
                    bail!(self, source, "`{name}` needs an argument")
                };
                let first = self.operand(first)?;
                self.tensor_method(first, name, rest, true)
            }
            _ => Err(self.diagnostics.error(name, self.not_a_function(name, arguments))),
        }
    }

    fn not_a_function(&self, name: &Ident, arguments: &[Expr]) -> String {
        let text = name.to_string();
        if let Some((first, rest)) = arguments.split_first()
            && text != "log"
            && (mathematics::primitive(&text).is_some()
                || array::METHODS.contains(&text.as_str())
                || matrix::METHODS.contains(&text.as_str()))
        {
            let is_plain = matches!(
                first.kind,
                ExprKind::Name(_) | ExprKind::Index(..) | ExprKind::Method(..) | ExprKind::Call(..)
            );
            let receiver =
                if is_plain { first.source.to_string() } else { format!("({})", first.source) };
            let rest: Vec<String> =
                rest.iter().map(|argument| argument.source.to_string()).collect();
            return format!("`{name}` is a method; write `{receiver}.{name}({})`", rest.join(", "));
        } else if self.scope.find(name).is_some() {
            return format!(
                "`{name}` is a value, not a function; an element is written `{name}[i]`"
            );
        }
        let mut known: Vec<String> =
            self.items.functions.iter().map(|function| function.name.to_string()).collect();
        known.extend(
            Family::ALL.iter().map(|family| family.name()).chain(built_in()).map(str::to_owned),
        );
        unknown(&text, Wanted::Function, "", &known)
    }

    pub(super) fn require_count(
        &self,
        name: impl Into<Source>,
        given: usize,
        count: usize,
        spelling: &str,
    ) -> Outcome<()> {
        if given != count {
            let plural = if count == 1 { "" } else { "s" };
            bail!(self, name, "`{spelling}` takes {count} argument{plural}, but was given {given}");
        }
        Ok(())
    }

    /// The arguments of a call, which must be as many as `spelling` shows.
    pub(super) fn exactly<const N: usize>(
        &self,
        name: &Ident,
        arguments: &'a [Expr],
        spelling: &str,
    ) -> Outcome<[&'a Expr; N]> {
        self.require_count(name, arguments.len(), N, &format!("{name}({spelling})"))?;
        Ok(std::array::from_fn(|k| &arguments[k]))
    }

    fn factor(&mut self, name: &Ident, arguments: &'a [Expr]) -> Outcome<Value<'a>> {
        let [term] = self.exactly(name, arguments, "e")?;
        self.require_unsealed(&name.into(), "`factor`")?;
        let term = self.numbers(term)?;
        let (view, shape) = (term.reals(self.graph()), self.graph().shape(&term.view));
        self.each(&shape, &mut |this, index| {
            let value = this.graph().at(&view, index);
            this.add_term(value, Message::new("the factor is ").number(value));
            Ok(())
        })?;
        Ok(Value::NOTHING)
    }

    /// Lowers the body of a function or a constant in place.
    pub(super) fn inline<R>(
        &mut self,
        name: &Ident,
        scope: Scope<'a>,
        body: impl FnOnce(&mut Self) -> Outcome<R>,
    ) -> Outcome<R> {
        if self.inlining.contains(&name.to_string()) {
            bail!(
                self,
                name,
                "`{name}` is defined in terms of itself; write the recursion as a `for` loop"
            );
        } else if self.inlining.len() == MOST_CALLS {
            bail!(self, name, "calls nest more than {MOST_CALLS} deep here");
        }
        self.inlining.push(name.to_string());
        let upcoming = mem::take(&mut self.upcoming);
        let result = self.in_scope(scope, body);
        self.upcoming = upcoming;
        self.inlining.pop();
        result
    }

    fn call_function(
        &mut self,
        function: &'a Function,
        name: &Ident,
        arguments: &'a [Expr],
        wanted: &[NodeId],
    ) -> Outcome<Value<'a>> {
        function.signature?;
        let names: Vec<String> =
            function.arguments.iter().map(|argument| argument.name.to_string()).collect();
        self.require_count(
            name,
            arguments.len(),
            names.len(),
            &format!("{name}({})", names.join(", ")),
        )?;
        let given = self.all(arguments, |this, argument| {
            let (value, parents) = this.noting(|this| this.expression(argument));
            Ok((value?, &argument.source, parents))
        })?;
        let owner = self.binding.as_ref().map_or(name.to_string(), |(bound, _)| bound.clone());
        let inner = format!("{}{}.", self.prefix, owner.trim_start_matches("r#"));
        let prefix = mem::replace(&mut self.prefix, inner);
        let kept = matches!(self.binding, Some((_, true)));
        let binding = mem::replace(&mut self.binding, kept.then(|| (name.to_string(), true)));
        let result = self.inline(name, Scope::default(), |this| {
            this.bind_arguments(&function.arguments, given)?;
            if let Some(ty) = &function.result {
                this.bind_result_sizes(name, ty, wanted)?;
            }
            let value = this.block(&function.body)?;
            match (&function.result, &function.body.tail) {
                (Some(ty), Some(tail)) => this.annotated(value, &tail.source, ty),
                (Some(ty), None) => bail!(
                    this,
                    &ty.source,
                    "`{name}` gives no value; end it with an expression that has no `;`"
                ),
                (None, _) => Ok(value),
            }
        });
        (self.prefix, self.binding) = (prefix, binding);
        result
    }

    fn outside_number(&mut self, path: &Source, arguments: Option<Vec<bool>>) -> u32 {
        let text = path.tokens().to_string();
        let same = |other: &Outside| {
            other.arguments == arguments && other.path.tokens().to_string() == text
        };
        self.outside.iter().position(same).unwrap_or_else(|| {
            self.outside.push(Outside { path: path.clone(), arguments });
            self.outside.len() - 1
        }) as u32
    }

    pub(super) fn outside_constant(
        &mut self,
        segments: &[String],
        path: &Source,
    ) -> Outcome<Value<'a>> {
        if let Some(value) = known_constant(segments) {
            return Ok(Tensor::real(self.graph().real(value)).into());
        }
        let function = self.outside_number(path, None);
        let node = self.graph().node(Op::Outside { function, output: 0 }, Vec::new());
        Ok(Tensor { loose: true, ..Tensor::real(node) }.into())
    }

    fn call_by_path(
        &mut self,
        segments: &[String],
        callee: &Expr,
        arguments: &'a [Expr],
    ) -> Outcome<Value<'a>> {
        let (path, last) = (&callee.source, &segments[segments.len() - 1]);
        if let Some(family) = Family::from_name(&segments[0]) {
            bail!(
                self,
                path,
                "inside a model a family is written `{}`, with no `::{last}`",
                distribution::spelling(family)
            );
        } else if let ([ty, _], Some((first, rest))) = (segments, arguments.split_first())
            && ty == "f64"
        {
            let first = self.operand(first)?;
            if last == "from" {
                self.require_present(&first)?;
                return Ok(Tensor::real(first.reals(self.graph())).into());
            }
            let name = path
                .names()
                .into_iter()
                .find(|name| name == last)
                .unwrap_or_else(|| Ident::new("f64", path.last()));
            return self.tensor_method(first, &name, rest, false);
        }
        let operands: Vec<Operand> = self.all(arguments, |this, argument| {
            let operand = this.operand(argument)?;
            this.require_present(&operand).map(|()| operand)
        })?;
        let parametric = operands
            .iter()
            .map(|operand| self.builder.graph.is_parametric(operand.node()))
            .collect();
        let op = Op::Outside { function: self.outside_number(path, Some(parametric)), output: 0 };
        if operands.is_empty() {
            return Ok(Tensor::real(self.graph().node(op, Vec::new())).into());
        }
        let view = self.zip(&operands.iter().collect::<Vec<_>>(), |graph, elements| {
            let reals = elements.iter().map(|&element| graph.as_real(element)).collect();
            graph.node(op, reals)
        })?;
        Ok(Tensor::real(view).into())
    }

    pub(super) fn method(
        &mut self,
        receiver: &'a Expr,
        name: &'a Ident,
        arguments: &'a [Expr],
        whole: &'a Expr,
    ) -> Outcome<Value<'a>> {
        let text = name.to_string();
        if let Some(solution) = self.ode_with_options(whole) {
            return solution;
        } else if let (Some((_, memory)), "len") = (self.memory_of(receiver), text.as_str()) {
            let place = self.place(&memory, receiver)?;
            return self.tensor_method(place, name, arguments, false);
        }
        match (self.expression(receiver)?, text.as_str()) {
            // Values have no owners here, and an array is its own iterator.
            (
                value,
                "iter" | "into_iter" | "collect" | "clone" | "cloned" | "copied" | "to_vec",
            ) => self.exactly::<0>(name, arguments, "").map(|[]| value),
            (value @ (Value::Sequence(_) | Value::Tensor(_)), _)
                if sequence::METHODS.contains(&text.as_str()) =>
            {
                self.sequence_method(value, &receiver.source, name, arguments)
            }
            (Value::Sequence(mut sequence), "rev") => {
                sequence.span.backwards ^= true;
                self.exactly::<0>(name, arguments, "").map(|[]| Value::Sequence(sequence))
            }
            (Value::Tensor(tensor), _) => self.tensor_method(
                Operand { tensor, source: receiver.source.clone() },
                name,
                arguments,
                false,
            ),
            (Value::Distribution(base), _) => {
                self.distribution_method(base, name, arguments, &whole.source)
            }
            (other, _) => {
                let known: Vec<String> = sequence::METHODS
                    .iter()
                    .chain(&["rev"])
                    .map(|&known| known.to_owned())
                    .collect();
                bail!(
                    self,
                    name,
                    "{}",
                    unknown(&text, Wanted::Method, &self.describe(&other), &known)
                )
            }
        }
    }

    /// `is_function` says that the model spelled the receiver as the first argument.
    fn tensor_method(
        &mut self,
        receiver: Operand,
        name: &Ident,
        arguments: &'a [Expr],
        is_function: bool,
    ) -> Outcome<Value<'a>> {
        let text = name.to_string();
        let result = if array::METHODS.contains(&text.as_str()) {
            self.array_method(&receiver, name, arguments)
        } else if matrix::METHODS.contains(&text.as_str()) {
            self.matrix_method(&receiver, name, arguments)
        } else if let Some(primitive) = mathematics::primitive(&text) {
            self.mathematics(primitive, receiver, name, arguments, is_function)
        } else {
            let methods = [array::METHODS, matrix::METHODS, sequence::METHODS].concat().into_iter();
            let known: Vec<String> =
                methods.chain(mathematics::names()).map(str::to_owned).collect();
            bail!(
                self,
                name,
                "{}",
                unknown(&text, Wanted::Method, &format!("`{}`", self.type_text(&receiver)), &known)
            )
        };
        result.map(Value::Tensor)
    }
}

fn built_in() -> impl Iterator<Item = &'static str> {
    [
        &["factor", "ode", "softmax", "ln_sum_exp"],
        distribution::COMBINATIONS,
        matrix::FUNCTIONS,
        mathematics::FUNCTIONS,
    ]
    .concat()
    .into_iter()
}

fn is_built_in(name: &str) -> bool {
    built_in().any(|known| known == name)
}
