//! The functions that give a model its data.

use super::{element_type, nested};
use crate::lower::Lowered;
use crate::syntax::ast::Model;
use probity_autodiff::graph::{Argument, Element};
use proc_macro2::TokenStream;
use quote::quote;

/// The type that `new` takes, and the one that it must be `Data` of.
fn types(argument: &Argument) -> (TokenStream, TokenStream) {
    if matches!(argument.element, Element::Index(_)) {
        return (quote!(&__p::Factor), quote!(__p::Factor));
    }
    let (mut element, rank) = (element_type(argument.element), argument.axes.len());
    if argument.optional {
        element = quote!(::core::option::Option<#element>);
    }
    let row = nested(element.clone(), rank.saturating_sub(1));
    let taken = match rank {
        0 => row,
        1 => quote!(&[#row]),
        _ => quote!(&[impl __p::Data<#row>]),
    };
    (taken, nested(element, rank))
}

pub fn all(model: &Model, lowered: &Lowered) -> TokenStream {
    let names: Vec<_> = model.arguments.iter().map(|argument| &argument.name).collect();
    let (taken, like): (Vec<_>, Vec<_>) = lowered.arguments.iter().map(types).unzip();
    let docs = model.arguments.iter().map(|argument| {
        format!(" - `{}: {}` {}", argument.name, argument.ty.source, argument.docs)
    });
    let (numbers, result) = (0..names.len(), quote!(::core::result::Result<Self, __p::Error>));
    quote! {
        /// The model on a copy of this data.
        ///
        #(#[doc = #docs])*
        ///
        /// # Errors
        /// If a length, an index or a value does not fit the model.
        pub fn new(#(#names: #taken),*) -> #result {
            __BLUEPRINT
                .with_values(::std::vec![#(__BLUEPRINT.bind::<#like>(#numbers, #names)?),*])
                .map(Self)
        }

        /// The model on the columns of a CSV file, or the keys of a JSON object, that have the
        /// names of its arguments.
        ///
        /// # Errors
        /// If the file cannot be read, lacks an argument, or does not fit the model.
        pub fn load(path: impl ::core::convert::AsRef<::std::path::Path>) -> #result {
            Self::from_table(&__p::Table::read(path)?)
        }

        /// The model on the columns of a table that have the names of its arguments.
        ///
        /// # Errors
        /// If the table lacks an argument, or does not fit the model.
        pub fn from_table(table: &__p::Table) -> #result {
            __BLUEPRINT.with_table(table).map(Self)
        }
    }
}
