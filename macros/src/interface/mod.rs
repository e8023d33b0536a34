//! The Rust items that stand for a model: its type, its constructors and the type of its draws.
//!
//! They are thin. The work is done by `Compiled`, which the runtime compiles once for all models.

mod attributes;
mod constructors;
mod diagram;
mod draw;
mod outside;
mod shadow;

use crate::check::{Diagnostics, Outcome};
use crate::lower::{Lowered, Outside, Reading, lower};
use crate::optimize::Passes;
use crate::syntax::ast::{Items, Model};
use attributes::Attributes;
use probity_autodiff::graph::{Description, Element, Generative};
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{format_ident, quote};

/// The items for one model. `library` is the path of the crate `probity`.
pub fn model(
    library: &TokenTree,
    model: &Model,
    items: &Items,
    diagnostics: &Diagnostics,
) -> Outcome<TokenStream> {
    let attributes = Attributes::parse(model, diagnostics);
    let lowered = lower(model, items, Reading::Density, diagnostics)?;
    let Attributes { kept, conditions, derives, passes } = attributes?;
    let (blueprint, graph) = blueprint(model, items, &lowered, passes, diagnostics)?;
    let (Model { name, visibility, .. }, draw) = (model, draw_name(model));
    let (draw_type, read_draw) = (draw::declaration(model, &lowered), draw::reader(&lowered));
    let constructors = constructors::all(model, &lowered);
    let (shields, shadow) = (shadow::shields(&lowered), shadow::function(&lowered));
    let diagram = diagram::dot(model, &lowered);
    Ok(quote! {
        #kept
        #[derive(#(#derives),*)]
        #visibility struct #name(#library::__private::Compiled);

        #conditions
        #draw_type

        #conditions
        #[allow(dead_code, deprecated, non_snake_case, unused_qualifications, unused_variables)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = {
            use #library::__private as __p;

            #blueprint

            const _: () = {
                #shields
                #shadow

                impl #name {
                    #constructors

                    /// Draws from the posterior by NUTS, in 4 chains of 1000 draws.
                    ///
                    /// # Errors
                    /// If a chain finds no point of positive density to start from.
                    pub fn sample(&self) -> ::core::result::Result<__p::Fit<Self>, __p::Error> {
                        __p::Nuts::new().sample(self)
                    }

                    /// The optimised graph: the work on the data, then that of each gradient.
                    pub fn graph() -> &'static str {
                        #graph
                    }

                    /// What depends on what, in Graphviz's DOT language.
                    pub fn dot() -> &'static str {
                        #diagram
                    }
                }
            };

            impl __p::LogDensity for #name {
                fn dim(&self) -> usize {
                    __p::LogDensity::dim(&self.0)
                }

                fn evaluator(&self) -> impl __p::Evaluator {
                    __p::LogDensity::evaluator(&self.0)
                }

                fn structure(&self) -> ::core::option::Option<::std::sync::Arc<dyn __p::Structure>> {
                    __p::LogDensity::structure(&self.0)
                }

                fn compiled(&self) -> ::core::result::Result<::core::option::Option<&__p::Compiled>, __p::Error> {
                    __p::LogDensity::compiled(&self.0)
                }
            }

            impl __p::Model for #name {
                type Draw = #draw;

                #read_draw
            }

            #[doc(hidden)]
            impl ::core::convert::AsRef<__p::Compiled> for #name {
                fn as_ref(&self) -> &__p::Compiled {
                    &self.0
                }
            }
        };
    })
}

/// The items that define `__BLUEPRINT`, and the optimised graph as text.
pub fn blueprint(
    model: &Model,
    items: &Items,
    lowered: &Lowered,
    passes: Passes,
    diagnostics: &Diagnostics,
) -> Outcome<(TokenStream, String)> {
    let bytes = Literal::byte_string(&description(model, items, lowered, diagnostics)?.to_bytes());
    let outside = outside::function(lowered);
    let (code, graph) = crate::emit::code(&lowered.program, passes);
    let items = quote! {
        #outside

        #[allow(warnings, unused, trivial_numeric_casts, trivial_casts)]
        static __BLUEPRINT: __p::Blueprint = __p::Blueprint::new(#bytes, #code, outside);
    };
    Ok((items, graph))
}

/// Stands in for a model that was refused. rustc says nothing about the uses of an array whose length
/// is an error, and shows a repeated error only once.
pub fn stub(model: &Model, error: &TokenStream) -> TokenStream {
    let (Model { name, visibility, .. }, draw) = (model, draw_name(model));
    quote! {
        #visibility type #name = [(); #error];
        #visibility type #draw = #name;
    }
}

fn description(
    model: &Model,
    items: &Items,
    lowered: &Lowered,
    diagnostics: &Diagnostics,
) -> Outcome<Description> {
    let (mut arguments, mut sizes) = (lowered.arguments.clone(), lowered.sizes.clone());
    // A column called `type` is the argument `r#type`.
    let names = arguments.iter_mut().map(|argument| &mut argument.name);
    names.chain(sizes.iter_mut().map(|size| &mut size.name)).for_each(|name| *name = plain(name));
    let is_centred = lowered.program.coordinates.iter().any(|span| span.centring.is_some());
    let as_written = is_centred.then(|| lower(model, items, Reading::AsWritten, diagnostics));
    Ok(Description {
        name: plain(&model.name),
        arguments,
        sizes,
        density: lowered.program.clone(),
        as_written: as_written.transpose()?.map(|lowered| lowered.program),
        inverse: lower(model, items, Reading::Inverse, diagnostics)?.program,
        generative: generative(model, items, &lowered.outside),
    })
}

fn generative(model: &Model, items: &Items, known: &[Outside]) -> Option<Generative> {
    let Lowered { program, outside, notes, .. } =
        lower(model, items, Reading::Generative, &Diagnostics::default()).ok()?;
    let mut notes = notes?;
    // Only values are asked for, so it does not matter which arguments depend on parameters.
    let key = |one: &Outside| (one.path.tokens().to_string(), one.arguments.as_ref().map(Vec::len));
    let number = |own| Some(known.iter().position(|other| key(other) == key(own))? as u32);
    let remark = |variable| notes.remarks.remove(&variable).unwrap_or_default();
    Some(Generative {
        remarks: (0..program.variables.len()).map(remark).collect(),
        outside: outside.iter().map(number).collect::<Option<_>>()?,
        fresh: notes.fresh,
        program,
    })
}

fn draw_name(model: &Model) -> Ident {
    format_ident!("{}Draw", model.name, span = model.name.span())
}

/// A name without the `r#` that lets it be a keyword.
fn plain(name: &impl ToString) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

fn element_type(element: Element) -> TokenStream {
    match element {
        Element::F64 => quote!(f64),
        Element::I64 => quote!(i64),
        Element::U64 => quote!(u64),
        Element::Usize | Element::Index(_) => quote!(usize),
        Element::Bool => quote!(bool),
    }
}

fn nested(element: TokenStream, rank: usize) -> TokenStream {
    (0..rank).fold(element, |inner, _| quote!(::std::vec::Vec<#inner>))
}
