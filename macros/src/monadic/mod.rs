//! Do-notation, as a second spelling of a `model`.
//!
//! `direct` rewrites a block as plain Rust, and `prune` cuts that down twice. What the density
//! needs goes to `lift`, which splits it into a model for the usual compiler and the Rust that
//! gathers that model's data. What the result needs stays Rust, and is replayed on each draw.

mod direct;
mod lift;
mod names;
mod prune;

use crate::check::{Diagnostics, Outcome, Reported};
use crate::lower::{Reading, lower};
use crate::optimize::Passes;
use crate::{interface, syntax};
use probity_distributions::generic::Kind;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use prune::Goal;
use quote::quote;

/// Whether the contents of a `prob!` block are statements in do-notation, and not items.
pub fn is_meant(tokens: &TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let starts_item = |pair: &[TokenTree]| {
        names::is_word(&pair[0], "model") && matches!(pair[1], TokenTree::Ident(_))
    };
    let is_bound = tokens.windows(2).any(direct::is_arrow);
    let starts_with = |word: &str| tokens.first().is_some_and(|first| names::is_word(first, word));
    let is_item = ["fn", "const", "pub"].map(starts_with);
    !tokens.windows(2).any(starts_item)
        && (is_bound || !is_item.contains(&true) && direct::first_form(&tokens).is_some())
}

/// An expression of the type `Model<A>`. `library` is the path of the crate `probity`.
pub fn expand(library: &TokenTree, tokens: TokenStream) -> TokenStream {
    let diagnostics = Diagnostics::default();
    let model = model(library, tokens, &diagnostics).unwrap_or_default();
    let reports = diagnostics.into_tokens();
    quote!({ #reports #model })
}

fn model(
    library: &TokenTree,
    tokens: TokenStream,
    diagnostics: &Diagnostics,
) -> Outcome<TokenStream> {
    let (block, streams) = direct::rewrite(tokens, diagnostics)?;
    let block = parse(block, diagnostics)?;
    let [density, result] = [Goal::Density, Goal::Result]
        .map(|goal| prune::prune(&block, goal, &streams).unwrap_or(quote!({})));
    let lifted = lift::lift(&parse(density, diagnostics)?, &streams, diagnostics)?;
    let lift::Lifted { model, gather, columns } = lifted;
    let items = syntax::parse(model, diagnostics);
    diagnostics.status()?;
    let model = &items.models[0];
    let lowered = lower(model, &items, Reading::Density, diagnostics)?;
    let (blueprint, _) = interface::blueprint(model, &items, &lowered, Passes::ALL, diagnostics)?;
    let count = streams.len();
    Ok(quote! {
        use #library::__private as __p;
        #[allow(warnings, unused, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        // A statement that makes another `Model` and drops it would lose its observations.
        #[deny(unused_must_use)]
        let __model = {
            let mut __gather = __p::Gather::new(&[#(#columns),*], #count);
            #gather;
            __gather.finish({ #blueprint &__BLUEPRINT }, move |__draw: __p::Replay<'_>| {
                let mut __next = [0_usize; #count];
                #result
            })
        };
        ::core::convert::identity(__model)
    })
}

fn parse(tokens: TokenStream, diagnostics: &Diagnostics) -> Outcome<syn::Expr> {
    syn::parse2(tokens).map_err(|error| refuse(diagnostics, error.span(), error.to_string()))
}

fn refuse(diagnostics: &Diagnostics, span: Span, message: impl Into<String>) -> Reported {
    diagnostics.error(&Ident::new("here", span), message)
}

fn rust_type(kind: Kind) -> TokenStream {
    match kind {
        Kind::Real => quote!(f64),
        Kind::Count => quote!(u64),
        Kind::Integer => quote!(i64),
        Kind::Bool => quote!(bool),
        Kind::Category => quote!(usize),
    }
}
