//! The compiler behind `probity::prob!`: `syntax`, then `lower` with `check`, then `optimize` and
//! `emit` for the code that samples, and `interface` for the types that a user sees.

mod check;
mod emit;
mod interface;
mod lower;
mod monadic;
mod optimize;
mod syntax;
#[cfg(test)]
mod tests;

use check::Diagnostics;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Unoptimised recursion over the deepest model that is allowed overflows rustc's own stack. Only
/// the pages that are touched take memory.
const STACK: usize = 256 << 20;

/// Takes the path of the crate `probity` as one token, then the contents of a `prob!` block.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    // Tokens belong to rustc's thread, so the stack is switched and no thread is started.
    let expanded = stacker::grow(STACK, || catch_unwind(AssertUnwindSafe(|| expand(input.into()))));
    let failure = |panic: Box<dyn std::any::Any + Send>| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        let message = format!(
            "probity failed on this block through a bug of its own; please report it with the model ({cause})"
        );
        quote!(::core::compile_error!(#message);)
    };
    expanded.unwrap_or_else(failure).into()
}

fn expand(input: TokenStream) -> TokenStream {
    let (mut tokens, diagnostics) = (input.into_iter(), Diagnostics::default());
    let Some(library) = tokens.next() else { return TokenStream::new() };
    let tokens = tokens.collect();
    if monadic::is_meant(&tokens) {
        return monadic::expand(&library, tokens);
    }
    let items = syntax::parse(tokens, &diagnostics);
    let models = items.models.iter();
    let models: Vec<_> =
        models.map(|model| interface::model(&library, model, &items, &diagnostics)).collect();
    let (status, reports) = (diagnostics.status(), diagnostics.into_tokens());
    if status.is_ok() {
        let models = models.into_iter().flatten();
        return quote!(#reports #(#models)*);
    }
    let tokens: Vec<TokenTree> = reports.clone().into_iter().collect();
    let mut errors = tokens.split_inclusive(|token| matches!(token, TokenTree::Group(_)));
    let first = errors.next().unwrap_or_default().iter().cloned().collect();
    let stubs = items.models.iter().map(|model| interface::stub(model, &first));
    quote!(#reports #(#stubs)*)
}
