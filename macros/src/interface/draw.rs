//! The type of a model's draws.

use super::{draw_name, element_type, nested};
use crate::lower::Lowered;
use crate::syntax::ast::Model;
use probity_autodiff::graph::Role;
use proc_macro2::TokenStream;
use quote::quote;

pub fn declaration(model: &Model, lowered: &Lowered) -> TokenStream {
    let variables = lowered.fields.iter().zip(&lowered.program.variables);
    let fields = variables.map(|((name, attributes), variable)| {
        let ty = nested(element_type(variable.element), variable.axes.len());
        let role = if variable.role == Role::Kept { "A kept value" } else { "A parameter" };
        let shape: Vec<&str> = variable.axes.iter().map(|axis| axis.text.as_str()).collect();
        let docs = match shape.is_empty() {
            true => format!(" {role}."),
            false => format!(" {role} with the shape `[{}]`.", shape.join(", ")),
        };
        quote!(#attributes #[doc = ""] #[doc = #docs] pub #name: #ty)
    });
    let (visibility, name) = (&model.visibility, draw_name(model));
    let docs = format!(" One draw from [`{}`].", model.name);
    quote! {
        #[doc = #docs]
        #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[allow(dead_code, non_camel_case_types, non_snake_case)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        #visibility struct #name { #(#fields),* }
    }
}

/// `Model::draw`.
pub fn reader(lowered: &Lowered) -> TokenStream {
    let names = lowered.fields.iter().map(|(name, _)| name);
    quote! {
        fn draw(variables: &[__p::VariableInfo], values: &[f64]) -> Self::Draw {
            let fields = &mut __p::Fields(variables, values);
            Self::Draw { #(#names: fields.take()),* }
        }
    }
}
