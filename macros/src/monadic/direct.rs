//! Rewrites do-notation as plain Rust, which `syn` can parse.
//!
//! `let p <- m;` becomes `let p = m;`, and each form becomes a call of a marker:
//! `__sample(stream, address, D)`, `__observe("name", D, value)`, `__factor(e)`, `__pure(e)` and
//! `__plate(stream, items, |pattern| body)`.

use super::names::{Fresh, is_group, is_member, is_pair, is_symbol, is_word, trees, walk};
use super::refuse;
use crate::check::{Diagnostics, Outcome};
use probity_distributions::generic::Family;
use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Expr, Token, parse::Parser};

const FORMS: &str = "`sample`, `observe`, `factor`, `pure`, `plate!`, or a block or `if` of those";

/// A statement that the replay of a draw needs a record of, one entry for each time that it runs.
pub enum Stream {
    /// Where in a draw its value lies.
    Sample { variable: Ident, family: Family },
    /// How often it repeats.
    Plate,
}

pub fn rewrite(
    tokens: TokenStream,
    diagnostics: &Diagnostics,
) -> Outcome<(TokenStream, Vec<Stream>)> {
    let mut direct = Direct { diagnostics, streams: Vec::new(), variables: Fresh::default() };
    Ok((direct.block(&trees(&tokens), Span::call_site())?, direct.streams))
}

pub fn is_arrow(pair: &[TokenTree]) -> bool {
    is_pair(pair, ['<', '-'])
}

/// The name of the first form among some tokens, however deep.
pub fn first_form(tokens: &[TokenTree]) -> Option<Ident> {
    let mut found = None;
    walk(tokens, &mut |before, token, after| {
        let (TokenTree::Ident(name), Some(next)) = (token, after.first()) else { return };
        let is_form = match name.to_string().as_str() {
            "sample" | "observe" | "factor" | "pure" => is_group(next, Delimiter::Parenthesis),
            "plate" | "prob" => is_symbol(next, '!'),
            _ => false,
        };
        // A `sample` that is a member draws data; any other form under a path is a mistake.
        let is_method = before.last().is_some_and(|last| is_symbol(last, '.'));
        if is_form && !(is_member(before) && (is_method || name == "sample")) {
            found.get_or_insert_with(|| name.clone());
        }
    });
    found
}

/// The first family that an expression names in a path.
pub fn family_of(distribution: &Expr) -> Option<Family> {
    let mut found = None;
    walk(&trees(distribution), &mut |_, token, _| {
        if let (TokenTree::Ident(name), None) = (token, found) {
            found = Family::from_name(&name.to_string());
        }
    });
    found
}

/// What to call the value at an address: its literal parts, as in `x_0` for `addr!("x", 0)`, or
/// else the start of its format string.
fn name_of(address: &Expr, otherwise: &str) -> String {
    let parts = match address {
        Expr::Macro(call) => trees(&call.mac.tokens),
        _ => Vec::new(),
    };
    let text = |part: &[TokenTree]| match part {
        [TokenTree::Literal(literal)] => Some(literal.to_string().trim_matches('"').to_owned()),
        _ => None,
    };
    let words: Vec<String> = parts.split(|token| is_symbol(token, ',')).map_while(text).collect();
    let spelled = address.to_token_stream().to_string();
    match spelled.split(['"', '{']).nth(1).map(|start| start.trim_matches('_')) {
        _ if !words.is_empty() => words.join("_"),
        Some(start) if spelled.contains('"') && !start.is_empty() => start.to_owned(),
        _ => otherwise.to_owned(),
    }
}

fn position(tokens: &[TokenTree], found: impl Fn(&[TokenTree]) -> bool) -> Option<usize> {
    (0..tokens.len()).find(|&k| found(&tokens[k..]))
}

/// The length of the first statement, without its semicolon.
fn statement_length(tokens: &[TokenTree]) -> usize {
    let has_body = ["if", "for", "while", "match"].iter().any(|word| is_word(&tokens[0], word))
        || is_group(&tokens[0], Delimiter::Brace);
    let goes_on = |next: &TokenTree| {
        is_word(next, "else") || is_word(next, "in") || is_symbol(next, '.') || is_symbol(next, '=')
    };
    let closes = |rest: &[TokenTree]| {
        is_group(&rest[0], Delimiter::Brace) && !rest.get(1).is_some_and(goes_on)
    };
    let end = position(tokens, |rest| is_symbol(&rest[0], ';')).unwrap_or(tokens.len());
    position(&tokens[..end], closes).filter(|_| has_body).map_or(end, |last| last + 1)
}

struct Direct<'a> {
    diagnostics: &'a Diagnostics,
    streams: Vec<Stream>,
    variables: Fresh,
}

impl Direct<'_> {
    fn block(&mut self, mut tokens: &[TokenTree], span: Span) -> Outcome<TokenStream> {
        let mut statements = Vec::new();
        while !tokens.is_empty() {
            let (statement, rest) = tokens.split_at(statement_length(tokens));
            statements.push(match rest.is_empty() && !is_word(&statement[0], "let") {
                true => self.value(statement, span),
                false => self.statement(statement).map(|statement| quote!(#statement;)),
            });
            tokens = &rest[usize::from(rest.first().is_some_and(|next| is_symbol(next, ';')))..];
        }
        let statements = statements.into_iter().collect::<Outcome<TokenStream>>()?;
        Ok(quote_spanned!(span=> { #statements }))
    }

    fn statement(&mut self, tokens: &[TokenTree]) -> Outcome<TokenStream> {
        let is_let = tokens.first().is_some_and(|first| is_word(first, "let"));
        match position(tokens, |rest| is_arrow(rest) || is_symbol(&rest[0], '=')) {
            Some(at) if is_arrow(&tokens[at..]) && is_let => {
                let (left, action) = (&tokens[..at], &tokens[at + 2..]);
                let action = self.action(action, tokens[at].span())?;
                Ok(quote!(#(#left)* = #action))
            }
            Some(at @ 1) if is_arrow(&tokens[at..]) => {
                let message = format!("write `let {} <- ..;`", tokens[0]);
                Err(refuse(self.diagnostics, tokens[0].span(), message))
            }
            _ if !is_let && first_form(tokens).is_some() => self.action(tokens, tokens[0].span()),
            _ => self.plain(tokens),
        }
    }

    /// Rust in which no form may stand, since it would never take effect.
    fn plain(&self, tokens: &[TokenTree]) -> Outcome<TokenStream> {
        let Some(form) = first_form(tokens) else { return Ok(quote!(#(#tokens)*)) };
        let message = format!(
            "this `{form}` would be left out of the model; bind it with `<-`, as in `let name <- {form}..;`, or make it a statement of its own"
        );
        Err(self.diagnostics.error(&form, message))
    }

    /// The last expression of a block. One that is no form might be a whole `Model`, whose
    /// observations would be lost, so it passes only if it is plainly a statement.
    fn value(&mut self, tokens: &[TokenTree], span: Span) -> Outcome<TokenStream> {
        let is_statement = |token: &TokenTree| {
            ["if", "for", "while", "match"].iter().any(|word| is_word(token, word))
                || is_symbol(token, '=')
                || is_symbol(token, '!')
        };
        match tokens {
            [TokenTree::Group(only)] => self.block(&trees(&only.stream()), span),
            _ if first_form(tokens).is_none() && tokens.iter().any(is_statement) => {
                Ok(quote!(#(#tokens)*;))
            }
            _ => self.action(tokens, span),
        }
    }

    fn action(&mut self, tokens: &[TokenTree], span: Span) -> Outcome<TokenStream> {
        use TokenTree::{Group, Ident};
        let span = tokens.first().map_or(span, TokenTree::span);
        match tokens {
            [Group(body)] => self.block(&trees(&body.stream()), body.span()),
            [first, ..] if is_word(first, "if") => self.conditional(tokens),
            [first, subject @ .., Group(arms)] if is_word(first, "match") => {
                let (subject, arms) = (self.plain(subject)?, self.arms(&trees(&arms.stream()))?);
                Ok(quote!(#first #subject { #arms }))
            }
            [first, header @ .., body @ Group(_)] if is_word(first, "for") => {
                let plate = self.plate(header, std::slice::from_ref(body), span)?;
                Ok(quote!({ #plate; }))
            }
            [Ident(name), bang, body @ Group(_)] if name == "prob" && is_symbol(bang, '!') => {
                self.action(std::slice::from_ref(body), span)
            }
            [Ident(name), bang, Group(inner)] if name == "plate" && is_symbol(bang, '!') => {
                let inner = trees(&inner.stream());
                let arrow = position(&inner, |rest| is_pair(rest, ['=', '>']));
                let (header, body) =
                    arrow.map_or((&[][..], &[][..]), |at| (&inner[..at], &inner[at + 2..]));
                self.plate(header, body, span)
            }
            [Ident(name), Group(arguments)] if first_form(tokens).as_ref() == Some(name) => {
                self.form(name, arguments)
            }
            [first @ .., dot, Ident(name), Group(closure)]
                if is_symbol(dot, '.') && ["bind", "and_then", "map"].iter().any(|m| name == m) =>
            {
                self.continued(first, name, &trees(&closure.stream()))
            }
            _ => Err(refuse(self.diagnostics, span, format!("expected {FORMS}"))),
        }
    }

    fn conditional(&mut self, tokens: &[TokenTree]) -> Outcome<TokenStream> {
        let end = position(tokens, |rest| is_word(&rest[0], "else")).unwrap_or(tokens.len());
        let (condition, then) = tokens[..end].split_at(end - 1);
        let (condition, then) = (self.plain(condition)?, self.action(then, tokens[0].span())?);
        let Some(word) = tokens.get(end) else { return Ok(quote!(#condition #then)) };
        let otherwise = self.action(&tokens[end + 1..], word.span())?;
        Ok(quote!(#condition #then #word #otherwise))
    }

    fn arms(&mut self, mut tokens: &[TokenTree]) -> Outcome<TokenStream> {
        let mut arms = TokenStream::new();
        while let Some(arrow) = position(tokens, |rest| is_pair(rest, ['=', '>'])) {
            let (pattern, rest) = tokens.split_at(arrow + 2);
            let length = match rest.first() {
                Some(first) if is_group(first, Delimiter::Brace) => 1,
                _ => position(rest, |rest| is_symbol(&rest[0], ',')).unwrap_or(rest.len()),
            };
            let (pattern, body) =
                (self.plain(pattern)?, self.value(&rest[..length], tokens[0].span())?);
            arms.extend(quote!(#pattern { #body }));
            let has_comma = rest.get(length).is_some_and(|next| is_symbol(next, ','));
            tokens = &rest[length + usize::from(has_comma)..];
        }
        Ok(arms)
    }

    /// `header` is `pattern in items`.
    fn plate(
        &mut self,
        header: &[TokenTree],
        body: &[TokenTree],
        span: Span,
    ) -> Outcome<TokenStream> {
        let Some(at) = position(header, |rest| is_word(&rest[0], "in")) else {
            let message = "a plate is written `plate!(i in 0..n => { .. })`";
            return Err(refuse(self.diagnostics, span, message));
        };
        let (pattern, items) = (&header[..at], self.plain(&header[at + 1..])?);
        let (stream, body) = (self.stream(Stream::Plate), self.block(body, span)?);
        Ok(quote_spanned!(span=> __plate(#stream, #items, |#(#pattern)*| #body)))
    }

    /// `first.bind(|pattern| rest)` or `first.map(|pattern| value)`.
    fn continued(
        &mut self,
        first: &[TokenTree],
        name: &Ident,
        closure: &[TokenTree],
    ) -> Outcome<TokenStream> {
        let parts: Vec<_> = closure.splitn(3, |token| is_symbol(token, '|')).collect();
        let &[_, pattern, rest] = parts.as_slice() else {
            return Err(self
                .diagnostics
                .error(name, format!("`{name}` takes a closure, in place")));
        };
        let first = self.action(first, name.span())?;
        let rest = match name == "map" {
            true => self.plain(rest).map(|value| quote!(__pure(#value)))?,
            false => self.action(rest, name.span())?,
        };
        Ok(quote!({ let #(#pattern)* = #first; #rest }))
    }

    fn stream(&mut self, stream: Stream) -> Literal {
        self.streams.push(stream);
        Literal::usize_unsuffixed(self.streams.len() - 1)
    }

    fn form(&mut self, name: &Ident, arguments: &Group) -> Outcome<TokenStream> {
        let arguments = self.plain(&trees(&arguments.stream()))?;
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(arguments);
        let arguments =
            arguments.map_err(|error| refuse(self.diagnostics, error.span(), error.to_string()))?;
        let family = |distribution: &Expr| {
            family_of(distribution).ok_or_else(|| {
                let message = format!(
                    "write the distribution inside `{name}`, as in `Normal::new(0.0, 1.0).unwrap()`"
                );
                refuse(self.diagnostics, super::names::span_of(distribution), message)
            })
        };
        let arguments = match (name.to_string().as_str(), &Vec::from_iter(&arguments)[..]) {
            ("sample", [address, distribution]) => {
                let family = family(distribution)?;
                let variable = self.variables.name(&name_of(address, "value"), name.span());
                let stream = self.stream(Stream::Sample { variable, family });
                quote!(#stream, #address, #distribution)
            }
            ("observe", [address, distribution, value]) => {
                let own = family(distribution).map(|_| name_of(address, "observed"))?;
                quote!(#own, #distribution, #value)
            }
            ("factor" | "pure", [value]) => value.to_token_stream(),
            (text, _) => {
                let spelling = match text {
                    "sample" => "address, distribution",
                    "observe" => "address, distribution, value",
                    _ => "value",
                };
                let message = format!("expected `{name}({spelling})`");
                return Err(self.diagnostics.error(name, message));
            }
        };
        let marker = format_ident!("__{name}", span = name.span());
        Ok(quote!(#marker(#arguments)))
    }
}
