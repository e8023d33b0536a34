//! Sorts the attributes of a model by where they belong.

use crate::check::{Diagnostics, Outcome};
use crate::optimize::Passes;
use crate::syntax::ast::Model;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

pub struct Attributes {
    /// Those for the model's type.
    pub kept: TokenStream,
    /// The `cfg` attributes, which every item needs.
    pub conditions: TokenStream,
    /// The traits that the type has unasked, less those that were asked for.
    pub derives: Vec<TokenStream>,
    /// The passes that `#[probity(without(..))]` leaves on.
    pub passes: Passes,
}

/// The name that tokens start with, and the contents of the group after it.
fn split(tokens: TokenStream) -> Option<(Ident, TokenStream)> {
    let mut tokens = tokens.into_iter();
    let TokenTree::Ident(name) = tokens.next()? else { return None };
    match tokens.next() {
        Some(TokenTree::Group(group)) => Some((name, group.stream())),
        _ => Some((name, TokenStream::new())),
    }
}

fn names(tokens: TokenStream) -> impl Iterator<Item = Ident> {
    tokens.into_iter().filter_map(|token| match token {
        TokenTree::Ident(name) => Some(name),
        _ => None,
    })
}

impl Attributes {
    pub fn parse(model: &Model, diagnostics: &Diagnostics) -> Outcome<Self> {
        let (mut kept, mut conditions) = (TokenStream::new(), TokenStream::new());
        let (mut passes, mut derived, mut has_docs) = (Passes::ALL, Vec::new(), false);
        let tokens: Vec<TokenTree> = model.attributes.clone().into_iter().collect();
        for attribute in tokens.chunks(2) {
            if let [_, TokenTree::Group(group)] = attribute
                && let Some((name, contents)) = split(group.stream())
            {
                match name.to_string().as_str() {
                    "probity" => {
                        let Some((_, without)) =
                            split(contents).filter(|(key, _)| key == "without")
                        else {
                            return Err(diagnostics.error(&name, "expected `probity(without(..))`"));
                        };
                        for name in names(without) {
                            let known = || format!("the passes are {}", Passes::NAMES.join(", "));
                            let rest = passes.without(&name.to_string());
                            passes = rest.ok_or_else(|| diagnostics.error(&name, known()))?;
                        }
                        continue;
                    }
                    "cfg" => conditions.extend(attribute.to_vec()),
                    "derive" => derived.extend(names(contents)),
                    "doc" => has_docs = true,
                    _ => {}
                }
            }
            kept.extend(attribute.to_vec());
        }
        if !has_docs {
            kept.extend(quote!(#[doc = "A model with its data."]));
        }
        let usual =
            [("Clone", quote!(::core::clone::Clone)), ("Debug", quote!(::core::fmt::Debug))];
        let lacking = usual.into_iter().filter(|(name, _)| !derived.iter().any(|own| own == name));
        Ok(Self { kept, conditions, derives: lacking.map(|(_, path)| path).collect(), passes })
    }
}
