//! Code that never runs, from which an editor learns the type and the definition of each name.

use crate::lower::{Definition, Lowered};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// Hides any constant that has the name of a model's value, as a pattern could not bind that name.
pub fn shields(lowered: &Lowered) -> TokenStream {
    let names = lowered.definitions.iter().map(|definition| super::plain(&definition.name));
    let distinct: BTreeSet<String> = names.filter(|name| name != "_").collect();
    let names = distinct.iter().map(|name| Ident::new_raw(name, Span::call_site()));
    quote!(#(fn #names() {})*)
}

/// A function that binds each name, and then mentions it at every place where the model does.
pub fn function(lowered: &Lowered) -> TokenStream {
    // A function or a closure is lowered at each of its uses.
    let mut seen = BTreeSet::new();
    let mut is_new =
        |name: &Ident| name != "_" && seen.insert((name.span().start(), name.to_string()));
    let mut body = TokenStream::new();
    for Definition { name, ty, uses } in &lowered.definitions {
        let (true, Ok(ty)) = (is_new(name), ty.parse::<TokenStream>()) else { continue };
        let uses = uses.iter().filter(|used| is_new(used)).map(|used| {
            let mut used = used.clone();
            used.set_span(used.span().resolved_at(name.span()));
            used
        });
        body.extend(quote! {
            let #name: #ty = ::core::default::Default::default();
            let _ = (#(&#uses,)*);
        });
    }
    quote!(fn __names() { #body })
}
