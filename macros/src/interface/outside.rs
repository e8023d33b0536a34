//! The one function through which a model reaches constants and functions outside its block.

use crate::lower::{Lowered, Outside};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// `outside(function, output, arguments)`, as `Op::Outside` describes it.
pub fn function(lowered: &Lowered) -> TokenStream {
    let arms = lowered.outside.iter().zip(0_u32..).map(|(outside, number)| {
        let result = result(outside);
        quote!(#number => #result)
    });
    quote! {
        #[inline(always)]
        fn outside(function: u32, output: u32, arguments: &[f64]) -> f64 {
            match function {
                #(#arms,)*
                _ => f64::NAN,
            }
        }
    }
}

fn result(Outside { path, arguments }: &Outside) -> TokenStream {
    // With the user's span, rustc's complaints about types point into the model.
    let (span, path) = (path.last(), path.tokens());
    let Some(parametric) = arguments else {
        let value = quote_spanned!(span=> #path as f64);
        return quote! {
            if output == 0 {
                #value
            } else if ::core::any::type_name_of_val(&#path).starts_with('f') {
                0.0
            } else {
                1.0
            }
        };
    };
    let given = |moving: &dyn Fn(usize) -> TokenStream| {
        let given = parametric.iter().enumerate().map(|(k, &moves)| match moves {
            true => moving(k),
            // Data may go to a plain `f64`, a whole number or the function's generic type.
            false => quote!(__p::FromNumber::from_number(arguments[#k])),
        });
        quote!((#(#given,)*))
    };
    let plain = given(&|k| quote!(arguments[#k]));
    let value = quote_spanned!(span=> #path #plain);
    if !parametric.contains(&true) {
        return value;
    }
    let duals = given(&|k| quote!(__p::seeded(arguments, #k, output)));
    quote! {
        if output == 0 {
            #value
        } else {
            let duals = #duals;
            __p::GenericOverReal::slope(#path, duals)
        }
    }
}
