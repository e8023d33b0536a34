//! Blocks, and the statements that bind names.

use super::Lower;
use super::requirement::Message;
use super::scope::{Meaning, Names, Origin};
use super::value::Value;
use crate::check::Outcome;
use crate::syntax::Source;
use crate::syntax::ast::{
    Block, Definition, Expr, ExprKind, Let, Pattern, Statement, StatementKind, Type, TypeKind,
};
use probity_autodiff::graph::Role;
use std::mem;

impl<'a> Lower<'a> {
    /// Lowers every statement, whatever is wrong with the ones before it.
    pub(super) fn block(&mut self, block: &'a Block) -> Outcome<Value<'a>> {
        let (outer_statement, upcoming) = (self.statement.clone(), self.upcoming.len());
        for statement in &block.statements {
            if let StatementKind::Let(declaration) = &statement.kind {
                self.upcoming.extend(declaration.pattern.names());
            }
        }
        let value = self.in_scope(self.scope.clone(), |this| {
            let (outer_names, mut status) = (this.scope.bindings().count(), Ok(()));
            for statement in &block.statements {
                this.statement = statement.source.clone();
                status = status.and(this.statement(statement));
            }
            this.statement = outer_statement;
            let value =
                block.tail.as_ref().map_or(Ok(Value::NOTHING), |tail| this.expression(tail));
            status?;
            let own = this.scope.bindings().count() - outer_names;
            for binding in this.scope.clone().bindings().take(own) {
                if let Meaning::Memory(memory) = &binding.meaning {
                    this.close_priors(memory)?;
                }
            }
            value
        });
        self.upcoming.truncate(upcoming);
        value
    }

    fn statement(&mut self, statement: &'a Statement) -> Outcome<()> {
        match &statement.kind {
            StatementKind::Let(declaration) => {
                let bound = declaration
                    .pattern
                    .names()
                    .first()
                    .map(|name| (name.to_string(), declaration.public));
                let kept = matches!(self.binding, Some((_, true)));
                let outer = mem::replace(
                    &mut self.binding,
                    bound.map(|(name, public)| (name, public || kept)),
                );
                let result = self.declaration(declaration);
                self.binding = outer;
                result.inspect_err(|&reported| self.poison(&declaration.pattern, reported))
            }
            StatementKind::Tilde(left, right) => self.tilde(left, right),
            StatementKind::Assign(place, operator, value) => self.assign(place, *operator, value),
            StatementKind::For(pattern, items, body) => self.for_loop(pattern, items, body),
            StatementKind::Assert(condition, message) => {
                self.assertion(condition, message.as_deref())
            }
            StatementKind::Expr(expr) => {
                let value = self.expression(expr)?;
                self.discard(&value, &expr.source)
            }
            StatementKind::Broken(names, reported) => {
                let reported = *reported;
                let declares = names.first().is_some_and(|first| self.scope.find(first).is_none());
                for name in names {
                    if self.look_up(name).is_none() && declares {
                        self.bind(name, Meaning::Poisoned(reported), Names::new());
                    }
                }
                Err(reported)
            }
        }
    }

    /// Fails if a value that nothing takes was probably meant for something.
    pub(super) fn discard(&self, value: &Value<'_>, source: &Source) -> Outcome<()> {
        match value {
            Value::Tuple(parts) if parts.is_empty() => Ok(()),
            Value::Distribution(_) => {
                bail!(self, source, "nothing is distributed as `{source}`; write `y ~ {source};`")
            }
            _ => bail!(
                self,
                source,
                "the value of `{source}` is lost; name it with `let`, or add it to the log density with `factor(..);`"
            ),
        }
    }

    fn assertion(&mut self, condition: &'a Expr, message: Option<&str>) -> Outcome<()> {
        let (test, source) = (self.truths(condition)?, &condition.source);
        if self.graph().is_parametric(test.node()) {
            bail!(
                self,
                source,
                "`assert!` checks the data, but `{source}` depends on a parameter; bound the parameter's prior, as in `D.above(0.0)`"
            );
        }
        let text = message.map_or_else(|| format!("`{source}` is false"), str::to_owned);
        let shape = self.graph().shape(&test.view);
        self.each(&shape, &mut |this, index| {
            let holds = this.graph().at(&test.view, index);
            this.require(holds, source, |_| Message::new(&text))
        })
    }

    fn declaration(&mut self, declaration: &'a Let) -> Outcome<()> {
        let Let { pattern, ty, .. } = declaration;
        let mutable = matches!(pattern, Pattern::Mutable(_));
        let name = match (pattern, &declaration.definition) {
            (_, Definition::Value(value)) => return self.definition(declaration, value),
            (Pattern::Name(name) | Pattern::Mutable(name), _) => name,
            (Pattern::Tuple(_, source), _) => {
                bail!(self, source, "declare each parameter with a `let` of its own")
            }
        };
        match (&declaration.definition, ty) {
            (Definition::Prior(_), _) if mutable => {
                bail!(
                    self,
                    name,
                    "a parameter cannot be `mut`; copy it with `let mut copy = {name};`"
                )
            }
            (Definition::Prior(prior), _) => self.parameter(declaration, name, prior),
            (_, Some(ty)) if !mutable => self.parameters_with_later_priors(declaration, name, ty),
            _ if mutable => bail!(
                self,
                name,
                "`{name}` needs a first value, as in `let mut {name} = [0.0; n];`"
            ),
            _ => bail!(
                self,
                name,
                "`{name}` has no prior; write `let {name} ~ Normal(0.0, 1.0);`, or `Flat` for none"
            ),
        }
    }

    fn definition(&mut self, declaration: &'a Let, expr: &'a Expr) -> Outcome<()> {
        let (value, parents) = self.noting(|this| match (&expr.kind, &declaration.ty) {
            (
                ExprKind::Call(callee, arguments),
                Some(ty @ Type { kind: TypeKind::Array(..), .. }),
            ) => {
                let (_, shape) = this.resolve(ty)?;
                this.call(callee, arguments, &shape, &expr.source)
            }
            _ => this.expression(expr),
        });
        let value = match &declaration.ty {
            Some(_) if matches!(value, Ok(Value::Distribution(_))) => {
                bail!(self, &expr.source, "a parameter takes its prior with `~` in place of `=`")
            }
            Some(ty) => self.annotated(value?, &expr.source, ty)?,
            None => value?,
        };
        self.define(declaration, &declaration.pattern, value, &expr.source, &parents)
    }

    fn define(
        &mut self,
        declaration: &Let,
        pattern: &Pattern,
        value: Value<'a>,
        source: &Source,
        parents: &Names,
    ) -> Outcome<()> {
        let name = match pattern {
            Pattern::Name(name) | Pattern::Mutable(name) => name,
            Pattern::Tuple(patterns, _) => {
                let mut parts = patterns.iter().zip(self.parts(pattern, value)?);
                return parts.try_for_each(|(pattern, part)| {
                    self.define(declaration, pattern, part, source, parents)
                });
            }
        };
        let mut parents = parents.clone();
        let meaning = match (declaration.public, matches!(pattern, Pattern::Mutable(_))) {
            (true, true) => bail!(
                self,
                name,
                "a kept value cannot be `mut`; keep its final value with `pub let kept = {name};`"
            ),
            (false, true) => {
                let first = self.as_operand(value, source)?;
                Meaning::Memory(self.mutable(name, &first))
            }
            (public, false) => {
                let value = self.kept_in_memory(&name.to_string(), value);
                if public {
                    let kept = self.as_operand(value.clone(), source)?;
                    let shape = self.graph().shape(&kept.view);
                    let variable =
                        self.variable(declaration, name, Role::Kept, kept.element, &shape)?;
                    self.record(&variable, &kept.view);
                    parents = self.note_parents(&variable.name, Role::Kept, parents);
                }
                if let Value::Distribution(distribution) = &value {
                    distribution.names.borrow_mut().push((name.clone(), source.clone()));
                }
                Meaning::Value(value, Origin::Local)
            }
        };
        self.bind(name, meaning, parents);
        Ok(())
    }

    /// The same value, computed once however often its name is used.
    pub(super) fn kept_in_memory(&mut self, name: &str, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Tensor(mut tensor) => {
                tensor.view = self.builder.stored(name, &tensor.view);
                tensor.into()
            }
            other => other,
        }
    }
}
