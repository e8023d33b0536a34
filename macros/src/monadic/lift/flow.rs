//! Blocks, loops and branches, which the model and the gathering both follow.

use super::capture::Plate;
use super::{Binding, Lift, Meaning, Value, Want, rust_name};
use crate::check::Outcome;
use crate::monadic::direct::{Stream, family_of};
use crate::monadic::names::{bound, marker, mentioned, span_of, stream_number, untyped};
use crate::monadic::parse;
use probity_distributions::generic::Kind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::BTreeSet;
use syn::{Expr, ExprIf, ExprMatch, Lit, Local, Pat, Stmt};

/// A loop: `for pattern in items`, or a `map` or a plate whose values are wanted.
pub struct Loop<'e> {
    pub pattern: &'e Pat,
    pub items: &'e Expr,
    pub body: &'e Expr,
    /// The type of each iteration's value, if those are wanted.
    pub values: Option<Want>,
    /// Where a plate records how often it repeats.
    pub stream: Option<&'e Expr>,
}

/// The first of a range's numbers, if it is a literal.
fn literal_start(items: &Expr) -> Option<u64> {
    match items {
        Expr::Paren(inner) => literal_start(&inner.expr),
        Expr::Range(range) => match range.start.as_deref()? {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(start), .. }) => start.base10_parse().ok(),
            _ => None,
        },
        _ => None,
    }
}

impl Lift<'_> {
    /// An expression in braces, whatever it was in.
    pub(super) fn block_of(&mut self, expr: &Expr, want: Want) -> Outcome<Value> {
        match expr {
            Expr::Block(inner) => self.block(&inner.block.stmts, want),
            _ => self.block(&[Stmt::Expr(expr.clone(), None)], want),
        }
    }

    pub(super) fn block(&mut self, statements: &[Stmt], want: Want) -> Outcome<Value> {
        let (value, gather) = self.scoped(|this| {
            let (mut tokens, mut kind) = (TokenStream::new(), want.kind);
            for (k, statement) in statements.iter().enumerate() {
                let is_last = k + 1 == statements.len();
                tokens.extend(match statement {
                    Stmt::Expr(tail, None) if is_last && !is_effect(tail) => {
                        let value = this.value(tail, want)?;
                        kind = value.kind;
                        value.tokens
                    }
                    Stmt::Macro(tail) if is_last && tail.semi_token.is_none() => {
                        this.value(&parse(tail.to_token_stream(), this.diagnostics)?, want)?.tokens
                    }
                    Stmt::Local(local) => this.declaration(local)?,
                    _ => this.effect(statement)?,
                });
            }
            Ok(Value { tokens: quote!({ #tokens }), kind })
        });
        self.gather.extend(quote!({ #gather }));
        value
    }

    fn effect(&mut self, statement: &Stmt) -> Outcome<TokenStream> {
        if matches!(statement, Stmt::Item(_)) || !self.is_lifted(statement) {
            if self.is_governed {
                self.promote(statement);
            }
            self.gather.extend(quote!(#statement;));
            return Ok(TokenStream::new());
        }
        let Stmt::Expr(expr, _) = statement else {
            let message = "this would run once, with the data, so it cannot read a parameter";
            return Err(self.refuse(statement, message));
        };
        if let Some((name, arguments)) = marker(expr)
            && name == "sample"
        {
            return self.sample(&arguments).map(|(statement, ..)| statement);
        }
        let tokens = self.value(expr, Want::REAL)?.tokens;
        Ok(quote_spanned!(span_of(expr)=> #tokens;))
    }

    fn declaration(&mut self, local: &Local) -> Outcome<TokenStream> {
        let Some(value) = local.init.as_ref().map(|init| &*init.expr) else {
            return Err(self.refuse(local, "give this a value in its `let`"));
        };
        let is_promoted = |(name, _): &(Ident, bool)| self.promoted.contains(&name.span().start());
        if !self.is_lifted(value) && !bound(&local.pat).iter().any(is_promoted) {
            self.gather.extend(local.to_token_stream());
            self.bind_data(&local.pat, &self.plates_of(value));
            return Ok(TokenStream::new());
        }
        if let (Some((name, arguments)), Pat::Ident(plain)) = (marker(value), untyped(&local.pat))
            && name == "sample"
            && plain.mutability.is_none()
        {
            let (statement, variable, kind) = self.sample(&arguments)?;
            let meaning = Meaning::Lifted(variable, kind);
            self.scope.push(Binding { name: plain.ident.clone(), meaning });
            return Ok(statement);
        }
        let Value { tokens, kind } = self.value(value, Want::REAL)?;
        let (word, pattern) = (local.let_token, self.bind_lifted(&local.pat, kind)?);
        Ok(quote!(#word #pattern = #tokens;))
    }

    /// The statement that declares a parameter, its name, and the type of its numbers.
    pub(super) fn sample(&mut self, arguments: &[&Expr]) -> Outcome<(TokenStream, Ident, Kind)> {
        let (&[stream, address, prior], streams) = (arguments, self.streams) else {
            unreachable!("`direct` writes three arguments")
        };
        let Stream::Sample { variable, family } = &streams[stream_number(stream)] else {
            unreachable!("a sample has a stream of its own")
        };
        if self.is_governed || self.is_lifted(address) {
            let message = "which parameters there are must not depend on a parameter; sample this outside the `if`, in a plate over data such as `0..n`";
            return Err(self.diagnostics.error(variable, message));
        }
        let (prior, name) = (self.value(prior, Want::REAL)?.tokens, variable.to_string());
        let path = (0..self.plates.len()).map(|plate| rust_name("iteration", plate));
        self.gather.extend(quote!(__gather.sample(#stream, #name, &[#(#path),*], &(#address));));
        let statement = quote_spanned!(variable.span()=> let #variable ~ #prior;);
        Ok((statement, variable.clone(), family.outcome().kind))
    }

    pub(super) fn observation(&mut self, arguments: &[&Expr], span: Span) -> Outcome<TokenStream> {
        let &[name, distribution, value] = arguments else {
            unreachable!("`direct` writes three arguments")
        };
        let want = family_of(distribution).map_or(Want::REAL, |family| Want::of(family.outcome()));
        let distribution = self.value(distribution, Want::REAL)?.tokens;
        if self.is_lifted(value) {
            let value = self.value(value, want)?.tokens;
            return Ok(quote_spanned!(span=> factor((#distribution).ln_pdf(#value))));
        }
        let name = name.to_token_stream().to_string();
        let value = self.capture(value, want, Some(name.trim_matches('"'))).tokens;
        Ok(quote_spanned!(span=> { #value ~ #distribution; }))
    }

    pub(super) fn repeated(&mut self, each: &Loop<'_>) -> Outcome<Value> {
        let want = each.values.unwrap_or(Want::REAL);
        let (items, pattern, Value { tokens: body, kind }) = match self.is_lifted(each.items) {
            true => {
                let items = self.value(each.items, Want { rank: 1, ..want })?;
                let (pattern, body) = self.governed(|this| {
                    Ok((
                        this.bind_lifted(each.pattern, items.kind)?,
                        this.block_of(each.body, want)?,
                    ))
                })?;
                (items.tokens, pattern, body)
            }
            false => self.plate(each, want)?,
        };
        let span = span_of(each.pattern);
        let tokens = match each.values {
            Some(_) => quote_spanned!(span=> (#items).map(|#pattern| #body)),
            None => quote_spanned!(span=> { for #pattern in #items { #body; } }),
        };
        Ok(Value { tokens, kind })
    }

    /// A loop over data, as the model's range, index and body.
    fn plate(&mut self, each: &Loop<'_>, want: Want) -> Outcome<(TokenStream, TokenStream, Value)> {
        let (Loop { pattern, items, body, .. }, span) = (each, span_of(each.pattern));
        let (outer, depth) = (self.plates_named(items), self.plates.len());
        let size = self.fresh.name("n", span);
        let length = self.column(size, Want::one(Kind::Category), &BTreeSet::new());
        let (mut end, mut noting) =
            (self.entry(length, &BTreeSet::new(), span), TokenStream::new());
        let is_ragged = !outer.is_empty();
        if is_ragged {
            let name = self.fresh.name("lengths", span);
            let own = self.column(name, Want::one(Kind::Category), &outer);
            (end, noting) =
                (self.entry(own, &outer, span), Self::filling(own, &outer, &quote!(__items.len())));
        }
        if let Some(stream) = each.stream.filter(|_| mentioned(body).contains("__sample")) {
            noting.extend(quote!(__gather.count(#stream, __items.len());));
        }
        let plain = if let Pat::Ident(plain) = pattern { Some(&plain.ident) } else { None };
        let index = self.fresh.name(&plain.map_or("i".to_owned(), Ident::to_string), span);
        self.plates.push(Plate { index: index.clone(), length });
        let (value, gather) = self.scoped(|this| {
            this.bind_data(pattern, &outer.iter().copied().chain([depth]).collect());
            if let (Some(_), Some(start), Some(Meaning::Data { counter, mutable: false, .. })) =
                (plain, literal_start(items), this.scope.last_mut().map(|last| &mut last.meaning))
            {
                *counter =
                    Some(if start == 0 { quote!(#index) } else { quote!((#index + #start)) });
            }
            this.block_of(body, want)
        });
        self.plates.pop();
        let iteration = rust_name("iteration", depth);
        self.gather.extend(quote!({
            let __items: ::std::vec::Vec<_> = ::core::iter::IntoIterator::into_iter(#items).collect();
            __gather.plate(#length, __items.len(), #is_ragged);
            #noting
            for (#iteration, #pattern) in __items.into_iter().enumerate() { #gather }
        }));
        Ok((quote_spanned!(span=> 0..#end), index.into_token_stream(), value?))
    }

    pub(super) fn conditional(&mut self, choice: &ExprIf, want: Want) -> Outcome<Value> {
        let (word, condition) = (choice.if_token, &*choice.cond);
        let otherwise = choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
        let then = |this: &mut Self| this.block(&choice.then_branch.stmts, want);
        let second = |this: &mut Self, kind| {
            otherwise.map(|other| this.block_of(other, Want { kind, ..want })).transpose()
        };
        let (test, first, second) = if self.is_lifted(condition) {
            let test = self.value(condition, Want::one(Kind::Bool))?.tokens;
            let first = self.governed(then)?;
            let second = self.governed(|this| second(this, first.kind))?;
            (test, first, second)
        } else {
            let (plates, span) = (self.plates_of(condition), span_of(condition));
            let name = self.fresh.name("condition", span);
            let column = self.column(name, Want::one(Kind::Bool), &plates);
            let (first, if_true) = self.scoped(|this| {
                this.bind_condition(condition, &plates);
                then(this)
            });
            let first = first?;
            let (second, if_false) = self.scoped(|this| second(this, first.kind));
            let [yes, no] = [true, false].map(|truth| Self::filling(column, &plates, &truth));
            self.gather.extend(quote!(#word #condition { #yes #if_true } else { #no #if_false }));
            (self.entry(column, &plates, span), first, second?)
        };
        let (then, second) = (first.tokens, second.map(|second| second.tokens).into_iter());
        Ok(Value { tokens: quote!((#word #test #then #(else #second)*)), kind: first.kind })
    }

    /// Binds the names of each `let` in a condition on data.
    fn bind_condition(&mut self, condition: &Expr, plates: &BTreeSet<usize>) {
        match condition {
            Expr::Let(test) => self.bind_data(&test.pat, plates),
            Expr::Binary(both) => {
                self.bind_condition(&both.left, plates);
                self.bind_condition(&both.right, plates);
            }
            _ => {}
        }
    }

    /// A `match`, as a chain of `if`.
    pub(super) fn matched(&mut self, choice: &ExprMatch, want: Want) -> Outcome<Value> {
        let (subject, is_lifted) = (&choice.expr, self.is_lifted(&choice.expr));
        let mut chain = TokenStream::new();
        for (k, arm) in choice.arms.iter().enumerate() {
            let (pattern, body, is_last) = (&arm.pat, &arm.body, k + 1 == choice.arms.len());
            let is_plain = !matches!(pattern, Pat::Guard(_));
            chain.extend(match pattern {
                Pat::Wild(_) | Pat::Lit(_) if is_last => quote!({ #body }),
                _ if is_plain && !is_lifted && is_last => {
                    quote!({ let #pattern = #subject else { ::core::unreachable!() }; #body })
                }
                _ if is_plain && !is_lifted => quote!(if let #pattern = #subject { #body } else),
                Pat::Lit(value) => quote!(if (#subject) == #value { #body } else),
                _ => {
                    let message = "inside a model, write an arm like this with `if` and `else`";
                    return Err(self.refuse(pattern, message));
                }
            });
        }
        self.value(&parse(chain, self.diagnostics)?, want)
    }
}

/// Whether an expression at the end of a block is there for what it does.
fn is_effect(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => super::expression::assigns(&binary.op),
        Expr::If(choice) => choice.else_branch.is_none(),
        _ => matches!(expr, Expr::Assign(_) | Expr::ForLoop(_) | Expr::While(_)),
    }
}
