//! Tests of the compiler that need no rustc, and so can cover many models.

mod limits;
mod mutation;

use crate::check::Diagnostics;
use crate::lower::{Reading, lower};
use crate::syntax::parse;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const VALID: &[&str] = &[
    include_str!("../../../tests/suite/models.rs"),
    include_str!("../../../tests/suite/arrays.rs"),
    include_str!("../../../tests/language/gallery/regressions.rs"),
    include_str!("../../../tests/language/gallery/latent.rs"),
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
    stacker::grow(crate::STACK, || {
        let diagnostics = Diagnostics::default();
        let items = parse(block, &diagnostics);
        for model in &items.models {
            if lower(model, &items, Reading::Density, &diagnostics).is_ok() {
                assert!(lower(model, &items, Reading::Inverse, &diagnostics).is_ok());
            }
        }
        diagnostics.messages()
    })
}

fn body_messages(body: &str) -> Vec<String> {
    let text = format!("model M(_x: [f64; n], y: [f64; n]) {{ let a ~ Normal(0.0, 1.0); {body} }}");
    messages(text.parse().unwrap())
}

#[test]
fn valid_models_get_no_error_and_no_warning() {
    let blocks: Vec<TokenStream> = VALID.iter().flat_map(|file| blocks(file)).collect();
    assert_eq!(blocks.len(), VALID.len());
    let found: Vec<String> = blocks.into_iter().flat_map(messages).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn models_that_only_resemble_a_mistake_are_accepted() {
    for body in [
        // A scale that may be negative only where the analysis cannot tell.
        "y ~ Normal(0.0, a + 5.0);",
        "if a > 0.0 { y ~ Normal(0.0, a); } else { y ~ Normal(0.0, 1.0); }",
        "let s ~ Uniform(a, a + 1.0); y ~ Normal(0.0, s);",
        "let s ~ Custom(|s| s.ln() - s); y ~ Normal(a, s);",
        // An index that leaves the array only where it is not reached.
        "for t in 0..n { if t > 0 { y[t] ~ Normal(a * y[t - 1], 1.0); } }",
        "for t in 0..n { if t + 1 < n && y[t + 1] > 0.0 { y[t] ~ Normal(a, 1.0); } }",
        "for t in 0..=n { y[t.min(n - 1)] ~ Normal(a, 1.0); }",
        "for t in 3..3 { y ~ Normal([a, a][t], 1.0); }",
        "let sd = [0.0, 1.0]; for k in 1..2 { y ~ Normal(a, sd[k]); }",
        // A branch whose sides meet.
        "y ~ Normal(if a < 0.0 { 0.0 } else { a }, 1.0);",
        "y ~ Normal(a, 1.0); pub let positive = if a > 0.0 { 1.0 } else { 0.0 };",
        // A flat prior that is proper, or is read through another prior.
        "let b ~ Flat.between(0.0, 1.0); y ~ Normal(a, 1.0);",
        "let b ~ Flat; let c ~ Normal(b, 1.0); y ~ Normal(c, 1.0);",
        // Names that are words of Stan, and data that a parameter replaces after it was used.
        "let mut vector = [a, a]; vector[0] = 1.0; let real = vector.sum(); y ~ Normal(real, 1.0);",
        "y ~ Normal(a, 1.0); let y ~ Normal(a, 1.0);",
    ] {
        assert_eq!(body_messages(body), [""; 0], "{body}");
    }
}
