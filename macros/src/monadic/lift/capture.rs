//! The columns through which plain Rust reaches the model.

use super::{Binding, Lift, Meaning, Value, Want, rust_name};
use crate::monadic::names::{has_call, is_group, is_word, span_of, trees};
use crate::monadic::rust_type;
use probity_distributions::generic::Kind;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::BTreeSet;
use syn::Expr;

/// Methods that change nothing about the numbers in a value.
pub const HANDLING: &[&str] = &[
    "clone",
    "iter",
    "into_iter",
    "copied",
    "cloned",
    "collect",
    "to_vec",
    "to_owned",
    "as_slice",
];

/// An open loop that Rust runs too.
pub struct Plate {
    /// The model's name for its index.
    pub index: Ident,
    /// The column that holds its greatest length.
    pub length: usize,
}

/// One of the model's arguments.
pub struct Column {
    pub name: Ident,
    pub declaration: TokenStream,
    /// The `length` of each plate that it varies with.
    lengths: Vec<usize>,
    /// What another capture must have to share it: its text, its type, and where its names are from.
    key: Option<(String, Want, Vec<proc_macro2::LineColumn>)>,
}

impl Column {
    pub fn axes(&self) -> TokenStream {
        let lengths = &self.lengths;
        quote!(&[#(#lengths),*])
    }
}

/// What to call a captured value: `x` for `x[i]`, `point.x` and `x.len() as f64`.
fn wish(expr: &Expr) -> String {
    let tokens = trees(expr);
    let end = tokens.iter().position(|token| is_word(token, "as")).unwrap_or(tokens.len());
    let is_called =
        |k: usize| tokens.get(k + 1).is_some_and(|t| is_group(t, Delimiter::Parenthesis));
    let name = (0..end).rfind(|&k| matches!(tokens[k], TokenTree::Ident(_)) && !is_called(k));
    name.map_or_else(|| "value".to_owned(), |k| tokens[k].to_string())
}

/// An array without the methods that only copy it or iterate over it.
fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::MethodCall(call)
            if call.method != "collect" && HANDLING.iter().any(|name| call.method == name) =>
        {
            bare(&call.receiver)
        }
        _ => expr,
    }
}

impl Lift<'_> {
    /// The open plates that the names in some data vary with.
    pub(super) fn plates_named(&self, code: &impl ToTokens) -> BTreeSet<usize> {
        let own = |binding: &Binding| match &binding.meaning {
            Meaning::Data { plates, mutable: false, .. } => plates.clone(),
            _ => (0..self.plates.len()).collect(),
        };
        self.bindings_in(code).into_iter().flat_map(own).collect()
    }

    /// The open plates that a single value may vary with.
    pub(super) fn plates_of(&self, code: &impl ToTokens) -> BTreeSet<usize> {
        if has_call(code) { (0..self.plates.len()).collect() } else { self.plates_named(code) }
    }

    /// Adds an argument to the model, and returns its number.
    pub(super) fn column(&mut self, name: Ident, want: Want, plates: &BTreeSet<usize>) -> usize {
        let mut ty = rust_type(want.kind);
        let lengths: Vec<usize> = plates.iter().map(|&plate| self.plates[plate].length).collect();
        for _ in 0..want.rank {
            let size = self.fresh.name(&format!("{name}_length"), name.span());
            ty = quote!([#ty; #size]);
        }
        for &length in lengths.iter().rev() {
            let size = &self.columns[length].name;
            ty = quote!([#ty; #size]);
        }
        self.columns.push(Column { declaration: quote!(#name: #ty), name, lengths, key: None });
        self.columns.len() - 1
    }

    /// The model's spelling of a column's entry for the current iteration.
    pub(super) fn entry(&self, column: usize, plates: &BTreeSet<usize>, span: Span) -> TokenStream {
        let at = |name: &Ident| Ident::new(&name.to_string(), span);
        let name = at(&self.columns[column].name);
        let indices = plates.iter().map(|&plate| at(&self.plates[plate].index));
        quote_spanned!(span=> #name #([#indices])*)
    }

    /// The Rust that fills that entry, unless an earlier iteration has.
    pub(super) fn filling(
        column: usize,
        plates: &BTreeSet<usize>,
        value: &impl ToTokens,
    ) -> TokenStream {
        let path = plates.iter().map(|&plate| rust_name("iteration", plate));
        let captured = quote_spanned!(span_of(value)=> __p::Captured::captured(&(#value)));
        quote! {
            if let ::core::option::Option::Some(__entry) = __gather.vacancy(#column, &[#(#path),*]) {
                *__entry = #captured;
            }
        }
    }

    /// Has Rust compute an expression for the model. An observation brings a `name` of its own.
    pub(super) fn capture(&mut self, expr: &Expr, want: Want, name: Option<&str>) -> Value {
        let (span, text) = (span_of(expr), expr.to_token_stream().to_string());
        if let (Some(Meaning::Data { counter: Some(counter), .. }), None) =
            (self.find(&text).map(|binding| &binding.meaning), name)
        {
            return Value { tokens: counter.clone(), kind: Kind::Category };
        }
        // A copy of an array for each iteration could take quadratic room.
        let (expr, plates) = match want.rank {
            0 => (expr, self.plates_of(expr)),
            _ => (bare(expr), self.plates_named(expr)),
        };
        let bindings = self.bindings_in(expr);
        let is_fixed =
            |binding: &&Binding| matches!(binding.meaning, Meaning::Data { mutable: false, .. });
        let origins = bindings.iter().map(|binding| binding.name.span().start()).collect();
        let key = (name.is_none() && !has_call(expr) && bindings.iter().all(is_fixed))
            .then_some((text, want, origins));
        let shared = self.columns.iter().position(|column| key.is_some() && column.key == key);
        let column = shared.unwrap_or_else(|| {
            let name = self.fresh.name(&name.map_or_else(|| wish(expr), str::to_owned), span);
            self.column(name, want, &plates)
        });
        self.columns[column].key = key;
        self.gather.extend(Self::filling(column, &plates, expr));
        Value { tokens: self.entry(column, &plates, span), kind: want.kind }
    }
}
