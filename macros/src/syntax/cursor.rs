//! Steps through the tokens between one pair of brackets.

use super::Source;
use crate::check::{Diagnostics, Outcome};
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenTree};
use std::rc::Rc;

/// How deep brackets and operators may nest. Every later stage recurses this deep.
const DEEPEST: usize = 256;

/// Longest first, so that the first match is the whole operator.
const OPERATORS: [&str; 21] = [
    "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
    "..", "**", ".*", "./", "<<", ">>",
];

const KEYWORDS: [&str; 32] = [
    "as", "async", "await", "break", "const", "continue", "dyn", "else", "enum", "extern", "false",
    "fn", "for", "if", "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub", "ref",
    "return", "static", "struct", "trait", "true", "type", "use", "while",
];

pub struct Cursor<'a> {
    tokens: Rc<[TokenTree]>,
    pub position: usize,
    /// The brackets around the tokens, to point at when there are none.
    around: Source,
    pub depth: usize,
    pub diagnostics: &'a Diagnostics,
}

impl<'a> Cursor<'a> {
    pub fn new(group: &Group, depth: usize, diagnostics: &'a Diagnostics) -> Self {
        let around = Source { tokens: Rc::new([group.clone().into()]), range: 0..1 };
        Self {
            tokens: group.stream().into_iter().collect(),
            position: 0,
            around,
            depth,
            diagnostics,
        }
    }

    pub fn is_done(&self) -> bool {
        self.position >= self.tokens.len()
    }

    pub fn peek_at(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.position + ahead)
    }

    /// The tokens from `start` to here; if there are none, the nearest.
    pub fn since(&self, start: usize) -> Source {
        let Some(last) = self.tokens.len().checked_sub(1) else { return self.around.clone() };
        let start = start.min(last);
        Source {
            tokens: self.tokens.clone(),
            range: start..self.position.clamp(start + 1, last + 1),
        }
    }

    pub fn here(&self) -> Source {
        self.since(self.position)
    }

    pub fn fail<T>(&self, source: Source, message: impl Into<String>) -> Outcome<T> {
        Err(self.diagnostics.error(source, message))
    }

    pub fn expected<T>(&self, what: &str) -> Outcome<T> {
        let place = if self.is_done() { "after" } else { "but found" };
        self.fail(self.here(), format!("expected {what} {place} `{}`", self.here().tokens()))
    }

    /// Counts one more level of nesting.
    pub fn descend(&mut self) -> Outcome<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            let message =
                format!("this is nested more than {DEEPEST} deep; give its parts names with `let`");
            return self.fail(self.here(), message);
        }
        Ok(())
    }

    /// The operator or other punctuation that comes next.
    pub fn symbol(&self) -> Option<String> {
        let mut text = String::new();
        for token in self.tokens.iter().skip(self.position).take(3) {
            let TokenTree::Punct(punct) = token else { break };
            text.push(punct.as_char());
            if punct.spacing() == Spacing::Alone {
                break;
            }
        }
        let long = OPERATORS.iter().find(|operator| text.starts_with(**operator));
        long.map(|&operator| operator.to_owned()).or_else(|| text.chars().next().map(String::from))
    }

    pub fn sees(&self, symbol: &str) -> bool {
        self.symbol().as_deref() == Some(symbol)
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        // `>>` closes two angle brackets.
        let found = self.sees(symbol) || symbol == ">" && (self.sees(">>") || self.sees(">="));
        self.position += if found { symbol.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Outcome<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    /// The next token, if it is a name or a keyword.
    pub fn word(&self) -> Option<String> {
        match self.peek_at(0) {
            Some(TokenTree::Ident(word)) => Some(word.to_string()),
            _ => None,
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word().as_deref() == Some(word);
        self.position += usize::from(found);
        found
    }

    pub fn name(&mut self, what: &str) -> Outcome<Ident> {
        match self.peek_at(0).cloned() {
            Some(TokenTree::Ident(name)) if !KEYWORDS.contains(&name.to_string().as_str()) => {
                self.position += 1;
                Ok(name)
            }
            _ => self.expected(what),
        }
    }

    pub fn sees_group(&self, delimiter: Delimiter) -> bool {
        matches!(self.peek_at(0), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
    }

    /// Steps over a group with this delimiter, and returns a cursor on its contents.
    pub fn enter(&mut self, delimiter: Delimiter) -> Option<Self> {
        let Some(TokenTree::Group(group)) = self.peek_at(0) else { return None };
        let inner =
            self.sees_group(delimiter).then(|| Self::new(group, self.depth, self.diagnostics))?;
        self.position += 1;
        Some(inner)
    }

    /// Parses the rest as a list with commas.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while !self.is_done() {
            items.push(item(self)?);
            if !self.is_done() {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    pub fn finish(&self, what: &str) -> Outcome<()> {
        if self.is_done() { Ok(()) } else { self.expected(what) }
    }

    /// Steps over any attributes, and returns them.
    pub fn attributes(&mut self) -> proc_macro2::TokenStream {
        let start = self.position;
        while self.sees("#") && matches!(self.peek_at(1), Some(TokenTree::Group(_))) {
            self.position += 2;
        }
        self.tokens[start..self.position].iter().cloned().collect()
    }
}
