//! Whatever is done to the tokens of a valid model, the compiler neither panics nor hangs.

use super::{VALID, blocks};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use std::panic::catch_unwind;
use std::sync::mpsc;
use std::time::Duration;

/// Tokens that the valid models lack.
const STRANGERS: &str =
    "0 9223372036854775807 1e308 0.0 true _ r#fn 'c' () [] {} # ? .. while mut pub Option rev";

/// Each model with the functions and constants of its block.
fn specimens() -> Vec<Vec<TokenTree>> {
    let mut specimens = Vec::new();
    for block in VALID.iter().flat_map(|file| blocks(file)) {
        let tokens: Vec<TokenTree> = block.into_iter().collect();
        let is_body = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let (models, shared): (Vec<_>, Vec<_>) = tokens
            .split_inclusive(is_body)
            .partition(|item| item.iter().any(|token| token.to_string() == "model"));
        specimens.extend(models.into_iter().map(|model| [&shared.concat(), model].concat()));
    }
    specimens
}

fn flatten(tokens: impl IntoIterator<Item = TokenTree>, all: &mut Vec<TokenTree>) {
    for token in tokens {
        all.push(token.clone());
        if let TokenTree::Group(group) = token {
            flatten(group.stream(), all);
        }
    }
}

/// The tokens with the one that is `skip` further on, however deep, replaced by `change` of it.
fn changed(
    tokens: impl IntoIterator<Item = TokenTree>,
    skip: &mut isize,
    change: &mut dyn FnMut(TokenTree) -> Vec<TokenTree>,
) -> Vec<TokenTree> {
    let each = |token| {
        *skip -= 1;
        match token {
            token if *skip == -1 => change(token),
            TokenTree::Group(group) => {
                let inner = changed(group.stream(), skip, change).into_iter().collect();
                vec![Group::new(group.delimiter(), inner).into()]
            }
            token => vec![token],
        }
    };
    tokens.into_iter().flat_map(each).collect()
}

fn mutant(
    mut tokens: Vec<TokenTree>,
    foreign: &[TokenTree],
    rng: &mut Xoshiro256PlusPlus,
) -> String {
    for _ in 0..rng.random_range(1..=2) {
        let mut own = Vec::new();
        flatten(tokens.clone(), &mut own);
        // Mostly the model itself, which comes last.
        let start = own.iter().position(|token| token.to_string() == "model");
        let start = start.filter(|_| rng.random_bool(0.9)).unwrap_or(0);
        let mut skip = rng.random_range(start..own.len()) as isize;
        tokens = changed(tokens, &mut skip, &mut |token| {
            let pool = if rng.random() { &own[start..] } else { foreign };
            // A token of the same kind usually parses, and so reaches the later stages.
            let alike = |other: &&TokenTree| match (other, &token) {
                (TokenTree::Group(a), TokenTree::Group(b)) => a.delimiter() == b.delimiter(),
                (a, b) => std::mem::discriminant(*a) == std::mem::discriminant(b),
            };
            let alike: Vec<&TokenTree> = pool.iter().filter(alike).collect();
            match rng.random_range(0..10) {
                0 => Vec::new(),
                1 => vec![token, pool.choose(rng).unwrap().clone()],
                2 => vec![
                    STRANGERS
                        .parse::<TokenStream>()
                        .unwrap()
                        .into_iter()
                        .collect::<Vec<_>>()
                        .choose(rng)
                        .unwrap()
                        .clone(),
                ],
                _ => vec![alike.choose(rng).map_or(token, |&other| other.clone())],
            }
        });
    }
    tokens.into_iter().collect::<TokenStream>().to_string()
}

/// Compiles mutants, and returns how many were accepted.
fn compile_mutants(seed: u64, count: usize) -> usize {
    let (sender, receiver) = mpsc::channel();
    // Tokens cannot leave their thread, so this one watches the other for a hang.
    std::thread::spawn(move || {
        let (specimens, mut rng) = (specimens(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut foreign = Vec::new();
        flatten(specimens.concat(), &mut foreign);
        for _ in 0..count {
            let text = mutant(specimens.choose(&mut rng).unwrap().clone(), &foreign, &mut rng);
            // Punctuation that now touches may start a comment.
            let Ok(tokens) = format!("probity {text}").parse::<TokenStream>() else { continue };
            sender.send((text.clone(), None)).unwrap();
            let expand = std::panic::AssertUnwindSafe(|| crate::expand(tokens));
            let accepted = |code: TokenStream| !code.to_string().contains("compile_error");
            let outcome = stacker::grow(crate::STACK, || catch_unwind(expand).map(accepted).ok());
            sender.send((text, outcome)).unwrap();
        }
    });
    let (mut accepted, mut panics) = (0, Vec::new());
    while let Ok((text, _)) = receiver.recv() {
        match receiver.recv_timeout(Duration::from_secs(60)) {
            Ok((_, Some(passed))) => accepted += usize::from(passed),
            Ok((_, None)) => panics.push(text),
            Err(_) => panic!("the compiler hangs on {text}"),
        }
    }
    assert!(panics.is_empty(), "the compiler panics on {panics:#?}");
    accepted
}

#[test]
fn mutated_models_never_panic_or_hang() {
    let accepted = compile_mutants(1, 3_000);
    assert!((150..1_500).contains(&accepted), "{accepted} were accepted");
}

#[test]
#[ignore = "takes minutes"]
fn many_mutated_models_never_panic_or_hang() {
    assert!(compile_mutants(2, 100_000) > 5_000);
}
