//! Random models agree with the interpreter.
//!
//! `corpus.rs` is what the generator writes for the seeds that its first line names. To try others,
//! run this module's tests twice with `CORPUS=100..400` set: once to write it, once to test it.

mod generator;

#[rustfmt::skip]
#[allow(deprecated, reason = "the models jump, and leave data unused")]
mod corpus;

#[test]
fn the_corpus_is_what_the_generator_writes() {
    let seeds = std::env::var("CORPUS").ok();
    let (from, to) = seeds.as_deref().unwrap_or("0..12").split_once("..").unwrap();
    let text = generator::corpus(from.parse().unwrap()..to.parse().unwrap());
    if seeds.is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/random/corpus.rs");
        std::fs::write(path, &text).unwrap();
    }
    assert!(text == include_str!("corpus.rs"), "the corpus is stale; `CORPUS=0..12` renews it");
}
