//! The names that a piece of Rust mentions or binds, judged by its tokens alone.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::{Expr, Pat};

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

pub fn is_symbol(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Whether two tokens spell one operator, such as `=>`.
pub fn is_pair(pair: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(pair, [TokenTree::Punct(a), b, ..]
        if a.as_char() == first && a.spacing() == Spacing::Joint && is_symbol(b, second))
}

pub fn trees(code: &impl ToTokens) -> Vec<TokenTree> {
    code.to_token_stream().into_iter().collect()
}

pub fn span_of(code: &impl ToTokens) -> Span {
    trees(code).first().map_or_else(Span::call_site, TokenTree::span)
}

/// Calls `each` on every token, however deep, with those before and after it in its group.
pub fn walk(tokens: &[TokenTree], each: &mut impl FnMut(&[TokenTree], &TokenTree, &[TokenTree])) {
    for (k, token) in tokens.iter().enumerate() {
        each(&tokens[..k], token, &tokens[k + 1..]);
        if let TokenTree::Group(group) = token {
            walk(&trees(&group.stream()), each);
        }
    }
}

/// Whether a name after these tokens is a field, a method or a later part of a path.
pub fn is_member(before: &[TokenTree]) -> bool {
    let last_two = &before[before.len().saturating_sub(2)..];
    is_pair(last_two, [':', ':'])
        || before.last().is_some_and(|last| is_symbol(last, '.')) && !is_pair(last_two, ['.', '.'])
}

/// Every name that could be a variable, those inside a format string included.
pub fn mentioned(code: &impl ToTokens) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    walk(&trees(code), &mut |before, token, _| match token {
        TokenTree::Ident(name) if !is_member(before) => drop(names.insert(name.to_string())),
        TokenTree::Literal(literal) => {
            let text = literal.to_string();
            let inside = text.split('{').skip(1).filter_map(|part| part.split(['}', ':']).next());
            names.extend(inside.map(str::to_owned));
        }
        _ => {}
    });
    names
}

/// Whether code calls a function, a method or a macro, and so may give something new each time.
pub fn has_call(code: &impl ToTokens) -> bool {
    let mut found = false;
    walk(&trees(code), &mut |_, token, after| {
        let calls = |next| is_group(next, Delimiter::Parenthesis) || is_symbol(next, '!');
        let is_callee = matches!(token, TokenTree::Ident(_)) || is_symbol(token, '>');
        found |= is_callee && after.first().is_some_and(calls);
    });
    found
}

pub fn untyped(pattern: &Pat) -> &Pat {
    if let Pat::Type(typed) = pattern { &typed.pat } else { pattern }
}

/// The names that a pattern binds, and whether each is `mut`.
pub fn bound(pattern: &Pat) -> Vec<(Ident, bool)> {
    let mut names = Vec::new();
    walk(&trees(untyped(pattern)), &mut |before, token, after| {
        let TokenTree::Ident(name) = token else { return };
        let text = name.to_string();
        let is_label = after.first().is_some_and(|next| is_symbol(next, ':'));
        if !(is_label || text.starts_with(char::is_uppercase) || ["mut", "ref"].contains(&&*text)) {
            names.push((name.clone(), before.last().is_some_and(|last| is_word(last, "mut"))));
        }
    });
    names
}

/// The name and the arguments of a call that `direct` wrote.
pub fn marker(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = expr else { return None };
    let name = call.func.to_token_stream().to_string();
    Some((name.strip_prefix("__")?.to_owned(), call.args.iter().collect()))
}

/// The number of a stream, which is the first argument of its marker.
pub fn stream_number(argument: &Expr) -> usize {
    argument.to_token_stream().to_string().parse().expect("`direct` writes a plain number")
}

/// Hands out names that differ from one another.
#[derive(Default)]
pub struct Fresh(BTreeSet<String>);

impl Fresh {
    pub fn name(&mut self, wish: &str, span: Span) -> Ident {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut wish: String = wish.trim_start_matches("r#").chars().map(plain).collect();
        if syn::parse_str::<syn::Ident>(&wish).is_err() {
            wish.insert_str(0, "value_");
        }
        let numbered = (2..).map(|number| format!("{wish}_{number}"));
        let name = [wish.clone()].into_iter().chain(numbered).find(|name| !self.0.contains(name));
        let name = name.expect("the numbers do not run out");
        self.0.insert(name.clone());
        Ident::new(&name, span)
    }
}
