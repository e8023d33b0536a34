//! Cuts a block down to what the density needs, or to what the result needs.
//!
//! So a result may be any Rust, and reading it from a draw never runs through the observations.

use super::direct::Stream;
use super::names::{bound, is_word, marker, mentioned, span_of, stream_number, trees, walk};
use super::rust_type;
use probity_distributions::generic::Family;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::BTreeSet;
use std::mem;
use syn::{Expr, Pat, Stmt};

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Keeps the markers, but a plate whose value is not wanted becomes `__each`.
    Density,
    /// Gives Rust that reads its samples from `__draw`.
    Result,
}

/// What is left of a block, if anything is.
pub fn prune(block: &Expr, goal: Goal, streams: &[Stream]) -> Option<TokenStream> {
    let mut mutable = BTreeSet::new();
    walk(&trees(block), &mut |_, token, after| {
        mutable.extend(after.first().filter(|_| is_word(token, "mut")).map(ToString::to_string));
    });
    Pruner { goal, streams, mutable, live: BTreeSet::new() }.kept(block, goal == Goal::Result)
}

/// The Rust type of a family's outcomes.
fn outcome_type(family: Family) -> TokenStream {
    let element = rust_type(family.outcome().kind);
    (0..family.outcome().rank).fold(element, |inner, _| quote!(::std::vec::Vec<#inner>))
}

/// Walks backwards through the statements.
struct Pruner<'a> {
    goal: Goal,
    streams: &'a [Stream],
    mutable: BTreeSet<String>,
    /// The names that the statements after this point read.
    live: BTreeSet<String>,
}

impl Pruner<'_> {
    fn whole(&mut self, code: &impl ToTokens) -> TokenStream {
        self.live.extend(mentioned(code));
        code.to_token_stream()
    }

    /// Passes over the binding of a pattern, and says whether any of its names is read.
    fn passes(&mut self, pattern: &Pat) -> bool {
        let names = bound(pattern).into_iter();
        names.filter(|(name, _)| self.live.remove(&name.to_string())).count() > 0
    }

    /// Runs `inner` in a scope of its own, from which only what can change reaches the rest.
    fn scoped<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        let changing = &self.live & &self.mutable;
        let after = mem::replace(&mut self.live, changing);
        let result = inner(self);
        self.live.extend(after);
        result
    }

    fn kept(&mut self, expr: &Expr, wanted: bool) -> Option<TokenStream> {
        if let Some((name, arguments)) = marker(expr) {
            return self.form(expr, &name, &arguments, wanted);
        }
        let has_form = mentioned(expr).iter().any(|name| name.starts_with("__"));
        match expr {
            _ if !has_form && wanted => Some(self.whole(expr)),
            _ if !has_form => None,
            Expr::Block(inner) => self.block(&inner.block.stmts, wanted),
            Expr::If(choice) => {
                let then = self.block(&choice.then_branch.stmts, wanted);
                let otherwise = choice.else_branch.as_ref();
                let otherwise = otherwise.and_then(|(_, otherwise)| self.kept(otherwise, wanted));
                let (word, is_needed) = (choice.if_token, then.is_some() || otherwise.is_some());
                let condition = is_needed.then(|| self.whole(&choice.cond))?;
                Some(quote!(#word #condition { #then } else { #otherwise }))
            }
            Expr::Match(choice) => {
                let bodies: Vec<_> =
                    choice.arms.iter().map(|arm| self.kept(&arm.body, wanted)).collect();
                let subject =
                    bodies.iter().any(Option::is_some).then(|| self.whole(&choice.expr))?;
                let patterns = choice.arms.iter().map(|arm| self.whole(&arm.pat));
                let (word, patterns) = (choice.match_token, patterns.collect::<Vec<_>>());
                Some(quote!(#word #subject { #(#patterns => { #bodies })* }))
            }
            _ => Some(self.whole(expr)),
        }
    }

    fn block(&mut self, statements: &[Stmt], wanted: bool) -> Option<TokenStream> {
        let mut kept: Vec<TokenStream> = self.scoped(|this| {
            let numbered = statements.iter().rev().enumerate();
            numbered.filter_map(|(k, last)| this.statement(last, wanted && k == 0)).collect()
        });
        kept.reverse();
        (wanted || !kept.is_empty()).then(|| quote!({ #(#kept)* }))
    }

    fn statement(&mut self, statement: &Stmt, wanted: bool) -> Option<TokenStream> {
        let names = mentioned(statement);
        let has_form = names.iter().any(|name| name.starts_with("__"));
        let may_change =
            names.iter().any(|name| self.mutable.contains(name) && self.live.contains(name));
        match statement {
            Stmt::Local(local) if has_form => {
                let (word, pattern, is_read) =
                    (local.let_token, &local.pat, self.passes(&local.pat));
                let value = self.kept(&local.init.as_ref()?.expr, is_read)?;
                Some(if is_read { quote!(#word #pattern = #value;) } else { quote!(#value;) })
            }
            Stmt::Local(local) => (self.passes(&local.pat) || may_change).then(|| {
                if let Some(init) = &local.init {
                    self.whole(&init.expr);
                }
                local.to_token_stream()
            }),
            Stmt::Expr(expr, None) if wanted => self.kept(expr, true),
            Stmt::Expr(expr, _) if has_form => self.kept(expr, false).map(|kept| quote!(#kept;)),
            Stmt::Item(item) => Some(item.to_token_stream()),
            // An assertion or a print runs once, with the data.
            _ => {
                (wanted || may_change || self.goal == Goal::Density).then(|| self.whole(statement))
            }
        }
    }

    fn form(
        &mut self,
        expr: &Expr,
        name: &str,
        arguments: &[&Expr],
        wanted: bool,
    ) -> Option<TokenStream> {
        match (name, arguments, self.goal) {
            ("plate", &[stream, items, Expr::Closure(body)], _) => {
                self.plate(expr, stream, items, (&body.inputs[0], &body.body), wanted)
            }
            ("pure", &[value], Goal::Density) => wanted.then(|| self.whole(value)),
            ("pure", &[value], Goal::Result) => wanted.then(|| self.whole(&copied(value))),
            (_, _, Goal::Density) => Some(self.whole(expr)),
            ("sample", &[stream, ..], Goal::Result) if wanted => {
                let Stream::Sample { family, .. } = self.streams[stream_number(stream)] else {
                    return None;
                };
                let ty = outcome_type(family);
                Some(quote!(__draw.value::<#ty>(#stream, &mut __next)))
            }
            _ => wanted.then(|| quote!(())),
        }
    }

    fn plate(
        &mut self,
        expr: &Expr,
        stream: &Expr,
        items: &Expr,
        (pattern, body): (&Pat, &Expr),
        wanted: bool,
    ) -> Option<TokenStream> {
        let (kept, is_read) = loop {
            // An iteration may change what the next one reads.
            let before = self.live.len();
            let found = self.scoped(|this| (this.kept(body, wanted), this.passes(pattern)));
            if self.live.len() == before {
                break found;
            }
        };
        let kept = kept?;
        if self.goal == Goal::Density {
            let (span, items) = (span_of(expr), self.whole(items));
            let name =
                if wanted { quote_spanned!(span=> __plate) } else { quote_spanned!(span=> __each) };
            return Some(quote!(#name(#stream, #items, |#pattern| #kept)));
        }
        // By the recorded count where it can be, so that the model need not own what was counted.
        let (pattern, items) = match is_read || !mentioned(body).contains("__sample") {
            true => (pattern.to_token_stream(), self.whole(items)),
            false => (quote!(_), quote!(0..__draw.count(#stream, &mut __next))),
        };
        Some(quote! {
            ::core::iter::IntoIterator::into_iter(#items)
                .map(|#pattern| #kept)
                .collect::<::std::vec::Vec<_>>()
        })
    }
}

/// A result that copies the names in it, since it is made once for each draw.
fn copied(value: &Expr) -> TokenStream {
    match value {
        Expr::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(copied);
            quote!((#(#parts,)*))
        }
        Expr::Path(name) if !trees(name).last().is_some_and(is_capitalised) => {
            quote!(::core::clone::Clone::clone(&#name))
        }
        _ => quote!((#value)),
    }
}

fn is_capitalised(token: &proc_macro2::TokenTree) -> bool {
    token.to_string().starts_with(char::is_uppercase)
}
