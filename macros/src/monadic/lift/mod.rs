//! Splits a block into a `model` and the Rust that gathers its data.
//!
//! Whatever mentions a parameter is lifted into the model. Each greatest part that does not stays
//! Rust, and reaches the model as a column with an axis for each plate that it varies with. A macro
//! sees no types, so a column takes the type that its place in the model calls for.

mod capture;
mod expression;
mod flow;

use super::direct::Stream;
use super::names::{Fresh, bound, mentioned, span_of, untyped};
use super::refuse;
use crate::check::{Diagnostics, Outcome, Reported};
use capture::{Column, Plate};
use probity_distributions::generic::{Kind, Slot};
use proc_macro2::{Ident, LineColumn, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use std::mem;
use syn::{Expr, Pat};

pub struct Lifted {
    /// The contents of a `prob!` block with one model.
    pub model: TokenStream,
    /// Fills `__gather`.
    pub gather: TokenStream,
    /// For each of the model's arguments, the arguments that hold the lengths of its plates.
    pub columns: Vec<TokenStream>,
}

/// Lifts a block, again for as long as that finds a `let mut` of data that takes on a parameter.
pub fn lift(block: &Expr, streams: &[Stream], diagnostics: &Diagnostics) -> Outcome<Lifted> {
    let mut promoted = BTreeSet::new();
    loop {
        let (known, found) = (promoted.len(), Diagnostics::default());
        let mut lift = Lift::new(streams, &found, promoted);
        let body = lift.block_of(block, Want::REAL);
        if lift.promoted.len() > known {
            promoted = lift.promoted;
            continue;
        }
        let (gather, columns) = (lift.gather, lift.columns);
        diagnostics.absorb(found);
        let (body, arguments) = (body?.tokens, columns.iter().map(|column| &column.declaration));
        let model = quote!(model Model(#(#arguments),*) { #body; });
        return Ok(Lifted { model, gather, columns: columns.iter().map(Column::axes).collect() });
    }
}

/// The type that a place in the model calls for.
#[derive(Clone, Copy, PartialEq)]
struct Want {
    kind: Kind,
    rank: usize,
}

impl Want {
    const REAL: Self = Self::one(Kind::Real);

    const fn one(kind: Kind) -> Self {
        Self { kind, rank: 0 }
    }

    fn of(slot: Slot) -> Self {
        Self { kind: slot.kind, rank: slot.rank }
    }
}

/// An expression of the model, and the type of its numbers.
struct Value {
    tokens: TokenStream,
    kind: Kind,
}

struct Binding {
    name: Ident,
    meaning: Meaning,
}

enum Meaning {
    /// A value of the model, under a name that nothing else has there.
    Lifted(Ident, Kind),
    Data {
        /// The open plates that it varies with.
        plates: BTreeSet<usize>,
        mutable: bool,
        /// The model's own spelling of it, if it counts a plate's iterations.
        counter: Option<TokenStream>,
    },
}

struct Lift<'a> {
    streams: &'a [Stream],
    diagnostics: &'a Diagnostics,
    /// Where each `let mut` stands that starts as data but must be lifted.
    promoted: BTreeSet<LineColumn>,
    fresh: Fresh,
    /// The names of parameters whose scope has ended, which the array of them may take.
    released: BTreeSet<String>,
    /// The names in sight, innermost last.
    scope: Vec<Binding>,
    plates: Vec<Plate>,
    /// Whether the model, and not Rust, decides if or how often the current statement runs.
    is_governed: bool,
    columns: Vec<Column>,
    /// The Rust of the current block.
    gather: TokenStream,
}

impl<'a> Lift<'a> {
    fn new(
        streams: &'a [Stream],
        diagnostics: &'a Diagnostics,
        promoted: BTreeSet<LineColumn>,
    ) -> Self {
        let mut fresh = Fresh::default();
        for stream in streams {
            if let Stream::Sample { variable, .. } = stream {
                fresh.name(&variable.to_string(), variable.span());
            }
        }
        let (scope, plates, columns, gather) = Default::default();
        Self {
            streams,
            diagnostics,
            promoted,
            fresh,
            released: BTreeSet::new(),
            scope,
            plates,
            is_governed: false,
            columns,
            gather,
        }
    }

    fn refuse(&self, code: &impl ToTokens, message: impl Into<String>) -> Reported {
        refuse(self.diagnostics, span_of(code), message)
    }

    fn find(&self, name: &str) -> Option<&Binding> {
        self.scope.iter().rfind(|binding| binding.name == name)
    }

    fn bindings_in(&self, code: &impl ToTokens) -> Vec<&Binding> {
        mentioned(code).iter().filter_map(|name| self.find(name)).collect()
    }

    /// Whether code belongs in the model.
    fn is_lifted(&self, code: &impl ToTokens) -> bool {
        let is_lifted = |binding: &Binding| matches!(binding.meaning, Meaning::Lifted(..));
        let is_marker = |name: &str| name.starts_with("__");
        mentioned(code).iter().any(|name| is_marker(name) || self.find(name).is_some_and(is_lifted))
    }

    /// Notes that each `let mut` of data in this code must be lifted.
    fn promote(&mut self, code: &impl ToTokens) {
        let mut changing = self.bindings_in(code);
        changing.retain(|binding| matches!(binding.meaning, Meaning::Data { mutable: true, .. }));
        let places: Vec<_> = changing.iter().map(|binding| binding.name.span().start()).collect();
        self.promoted.extend(places);
    }

    /// Runs `inner` in a scope of its own, and also returns the Rust that it writes.
    fn scoped<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> (R, TokenStream) {
        let (names, outer) = (self.scope.len(), mem::take(&mut self.gather));
        let result = inner(self);
        self.scope.truncate(names);
        (result, mem::replace(&mut self.gather, outer))
    }

    /// Runs `inner` in a scope that the model enters by a condition or a loop of its own.
    fn governed<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        let outer = mem::replace(&mut self.is_governed, true);
        let (result, gather) = self.scoped(inner);
        self.is_governed = outer;
        self.gather.extend(quote!({ #gather }));
        result
    }

    fn bind_data(&mut self, pattern: &Pat, plates: &BTreeSet<usize>) {
        for (name, mutable) in bound(pattern) {
            let meaning = Meaning::Data { plates: plates.clone(), mutable, counter: None };
            self.scope.push(Binding { name, meaning });
        }
    }

    /// Binds a pattern in the model, and returns its spelling there.
    fn bind_lifted(&mut self, pattern: &Pat, kind: Kind) -> Outcome<TokenStream> {
        let parts = match untyped(pattern) {
            Pat::Ident(plain) => {
                let (name, mutability) = (plain.ident.clone(), plain.mutability);
                let spelled = match self.released.remove(&name.to_string()) {
                    true => name.clone(),
                    false => self.fresh.name(&name.to_string(), name.span()),
                };
                self.scope.push(Binding { name, meaning: Meaning::Lifted(spelled.clone(), kind) });
                return Ok(quote!(#mutability #spelled));
            }
            Pat::Wild(wild) => return Ok(Ident::new("_", span_of(wild)).into_token_stream()),
            Pat::Reference(inner) => return self.bind_lifted(&inner.pat, kind),
            Pat::Paren(inner) => return self.bind_lifted(&inner.pat, kind),
            Pat::Tuple(tuple) => &tuple.elems,
            Pat::Slice(slice) => &slice.elems,
            _ => {
                let message = "a value that depends on a parameter is bound to a name or a tuple";
                return Err(self.refuse(pattern, message));
            }
        };
        let parts = parts.iter().map(|part| self.bind_lifted(part, kind));
        let parts = parts.collect::<Outcome<Vec<_>>>()?;
        Ok(quote!((#(#parts),*)))
    }
}

fn rust_name(stem: &str, number: usize) -> Ident {
    Ident::new(&format!("__{stem}{number}"), Span::call_site())
}
