//! From tokens to a syntax tree.
//!
//! Rust's own parsers stop at `~`, so the statements and expressions have one of their own. It
//! picks up again after a broken statement, so that one build reports every mistake.

pub mod ast;
mod cursor;
mod expression;
mod item;
mod source;
mod statement;

pub use item::parse;
pub use source::Source;
