//! Names and what they stand for.

use super::Lower;
use super::place::Memory;
use super::value::{Closure, Value};
use crate::check::{Outcome, Reported, Wanted, unknown};
use crate::syntax::ast::{Argument, Pattern};
use probity_distributions::generic::Family;
use proc_macro2::Ident;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

pub type Names = BTreeSet<String>;

/// A name, for an editor to find.
pub struct Definition {
    pub name: Ident,
    /// The nearest Rust type.
    pub ty: String,
    pub uses: Vec<Ident>,
}

#[derive(Clone)]
pub enum Meaning<'a> {
    Value(Value<'a>, Origin),
    Memory(Memory),
    /// Its definition was wrong, so its uses say nothing more.
    Poisoned(Reported),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Data,
    /// `exact` says that it takes every value in its node's range.
    Parameter {
        exact: bool,
    },
    Local,
}

pub struct Binding<'a> {
    pub name: String,
    pub meaning: Meaning<'a>,
    /// The arguments and variables that it is, or is made from.
    pub parents: RefCell<Names>,
    definition: usize,
    outer: Scope<'a>,
}

/// The bindings in sight, innermost first. A closure keeps one.
#[derive(Clone, Default)]
pub struct Scope<'a>(Option<Rc<Binding<'a>>>);

impl<'a> Scope<'a> {
    pub fn bindings(&self) -> impl Iterator<Item = &Rc<Binding<'a>>> {
        std::iter::successors(self.0.as_ref(), |binding| binding.outer.0.as_ref())
    }

    pub fn find(&self, name: &Ident) -> Option<Rc<Binding<'a>>> {
        let name = name.to_string();
        self.bindings().find(|binding| binding.name == name).cloned()
    }
}

impl<'a> Lower<'a> {
    pub(super) fn bind(&mut self, name: &Ident, meaning: Meaning<'a>, parents: Names) {
        let tensor = match &meaning {
            Meaning::Value(Value::Tensor(tensor), _) => Some(tensor),
            Meaning::Memory(memory) => Some(&memory.tensor),
            _ => None,
        };
        let ty = tensor.map_or("()".to_owned(), |tensor| {
            let element = self.element_text(tensor.element);
            let element = if element.starts_with("Index") { "usize".to_owned() } else { element };
            let element = if tensor.optional {
                format!("::core::option::Option<{element}>")
            } else {
                element
            };
            (0..tensor.rank()).fold(element, |inner, _| format!("::std::vec::Vec<{inner}>"))
        });
        let definition = self.definitions.len();
        self.definitions.push(Definition { name: name.clone(), ty, uses: Vec::new() });
        let (name, parents, outer) = (name.to_string(), parents.into(), self.scope.clone());
        self.scope = Scope(Some(Rc::new(Binding { name, meaning, parents, definition, outer })));
    }

    pub(super) fn poison(&mut self, pattern: &Pattern, reported: Reported) {
        for name in pattern.names() {
            self.bind(name, Meaning::Poisoned(reported), Names::new());
        }
    }

    /// Binds the names of a pattern to the parts of a value.
    pub(super) fn bind_pattern(
        &mut self,
        pattern: &Pattern,
        value: Value<'a>,
        parents: &Names,
    ) -> Outcome<()> {
        match pattern {
            Pattern::Name(name) => {
                self.bind(name, Meaning::Value(value, Origin::Local), parents.clone())
            }
            Pattern::Mutable(name) => {
                let first = self.as_operand(value, &name.into())?;
                let memory = self.mutable(name, &first);
                self.bind(name, Meaning::Memory(memory), parents.clone());
            }
            Pattern::Tuple(patterns, _) => {
                for (pattern, part) in patterns.iter().zip(self.parts(pattern, value)?) {
                    self.bind_pattern(pattern, part, parents)?;
                }
            }
        }
        Ok(())
    }

    /// The parts of a value that a pattern takes apart.
    pub(super) fn parts(&mut self, pattern: &Pattern, value: Value<'a>) -> Outcome<Vec<Value<'a>>> {
        let Pattern::Tuple(patterns, source) = pattern else { return Ok(vec![value]) };
        let count = self.graph().int(patterns.len() as i64);
        match value {
            Value::Tuple(parts) if parts.len() == patterns.len() => Ok(parts),
            Value::Tensor(tensor) if self.graph().shape(&tensor.view).first() == Some(&count) => {
                let part = |k| {
                    let position = self.graph().int(k as i64);
                    tensor.narrowed(self.graph().part(&tensor.view, &[position])).into()
                };
                Ok((0..patterns.len()).map(part).collect())
            }
            other => bail!(
                self,
                source,
                "`{source}` has {} parts, but the value is {}",
                patterns.len(),
                self.describe(&other)
            ),
        }
    }

    /// The binding of a name that the model uses.
    pub(super) fn look_up(&mut self, name: &Ident) -> Option<Rc<Binding<'a>>> {
        let binding = self.scope.find(name)?;
        self.definitions[binding.definition].uses.push(name.clone());
        self.mentioned.extend(binding.parents.borrow().iter().cloned());
        Some(binding)
    }

    pub(super) fn undeclared(&self, name: &Ident) -> Reported {
        let text = name.to_string();
        let message = if self.upcoming.contains(&name) {
            format!("`{name}` is used before it is declared; move its `let` above this statement")
        } else if self.inlining.is_empty() && self.definitions.iter().any(|old| old.name == *name) {
            format!(
                "`{name}` was declared inside a block that has ended; declare it before that block, as an array if the block is a loop"
            )
        } else if let Some(function) = self.items.functions.iter().find(|item| item.name == *name) {
            let names: Vec<String> =
                function.arguments.iter().map(|given| given.name.to_string()).collect();
            format!(
                "`{name}` is a function, not a value; call it, or write `|{0}| {name}({0})`",
                names.join(", ")
            )
        } else if let Some(family) = Family::from_name(&text) {
            format!(
                "`{name}` needs its arguments, as in `{}`",
                super::distribution::spelling(family)
            )
        } else {
            let constants = self.items.constants.iter().map(|constant| constant.name.to_string());
            let known: Vec<String> = self
                .scope
                .bindings()
                .map(|binding| binding.name.clone())
                .chain(constants)
                .collect();
            unknown(&text, Wanted::Value, "", &known)
        };
        self.diagnostics.error(name, message)
    }

    /// Runs `lower` with other names in sight.
    pub(super) fn in_scope<R>(
        &mut self,
        scope: Scope<'a>,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = mem::replace(&mut self.scope, scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Runs `lower`, and also returns the arguments and variables that it read.
    pub(super) fn noting<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> (R, Names) {
        let outer = mem::take(&mut self.mentioned);
        let result = lower(self);
        let inner = self.mentioned.clone();
        self.mentioned.extend(outer);
        (result, inner)
    }

    pub(super) fn apply(
        &mut self,
        closure: &Closure<'a>,
        arguments: Vec<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        self.in_scope(closure.scope.clone(), |this| {
            for (pattern, argument) in closure.patterns.iter().zip(arguments) {
                this.bind_pattern(pattern, argument, &Names::new())?;
            }
            this.expression(closure.body)
        })
    }

    pub(super) fn is_used(&self, name: &Ident) -> bool {
        let first = self.definitions.iter().find(|definition| definition.name == *name);
        first.is_some_and(|definition| !definition.uses.is_empty())
    }

    pub(super) fn warn_of_unused(&self, arguments: &[Argument]) {
        for Argument { name, ty, .. } in arguments {
            // An argument that nothing reads may still be all that fixes a size.
            let shared = |size: &&Ident| {
                arguments.iter().filter(|other| other.ty.source.names().contains(size)).count() > 1
            };
            let fixes_a_size = ty
                .source
                .names()
                .iter()
                .filter(|size| !shared(size))
                .any(|size| self.is_used(size));
            let is_a_size = self.sizes.iter().any(|size| *name == size.name)
                && arguments.iter().any(|other| other.ty.source.names().contains(name));
            if !(self.is_used(name)
                || fixes_a_size
                || is_a_size
                || name.to_string().starts_with('_'))
            {
                let message = format!(
                    "the model never uses `{name}`; observe it with `{name} ~ ..;`, remove it, or call it `_{name}`"
                );
                self.diagnostics.warn(name, "unused_data", message);
            }
        }
    }
}
