//! Tests that stop at the graph, and so cost no time in rustc.

use super::{Reading, lower};
use crate::check::Diagnostics;
use crate::syntax::parse;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const VALID: &[&str] = &[
    include_str!("../../../../tests/suite/models.rs"),
    include_str!("../../../../tests/suite/arrays.rs"),
];

/// The contents of each `prob!` block in a file.
fn blocks(file: &str) -> Vec<TokenStream> {
    let tokens: Vec<TokenTree> = file.parse::<TokenStream>().unwrap().into_iter().collect();
    let block = |window: &[TokenTree]| match window {
        [TokenTree::Ident(name), _, TokenTree::Group(group)]
            if name == "prob" && group.delimiter() == Delimiter::Brace =>
        {
            Some(group.stream())
        }
        _ => None,
    };
    tokens.windows(3).filter_map(block).collect()
}

/// The errors and warnings of a block.
fn messages(block: TokenStream) -> Vec<String> {
    let diagnostics = Diagnostics::default();
    let items = parse(block, &diagnostics);
    for model in &items.models {
        if lower(model, &items, Reading::Density, &diagnostics).is_ok() {
            assert!(lower(model, &items, Reading::Inverse, &diagnostics).is_ok());
        }
    }
    diagnostics.messages()
}

#[test]
fn valid_models_get_no_error_and_no_warning() {
    let found: Vec<String> =
        VALID.iter().flat_map(|file| blocks(file)).flat_map(messages).collect();
    assert!(found.is_empty(), "{found:#?}");
}
