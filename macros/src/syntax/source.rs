//! A run of the user's tokens, for pointing at and for quoting.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// The most characters that a message quotes.
const LONGEST_QUOTE: usize = 120;

#[derive(Clone)]
pub struct Source {
    pub(super) tokens: Rc<[TokenTree]>,
    /// Never empty.
    pub(super) range: Range<usize>,
}

impl Source {
    pub fn first(&self) -> Span {
        self.tokens[self.range.start].span()
    }

    pub fn last(&self) -> Span {
        self.tokens[self.range.end - 1].span()
    }

    pub fn tokens(&self) -> TokenStream {
        self.tokens[self.range.clone()].iter().cloned().collect()
    }

    /// Every name, however deep.
    pub fn names(&self) -> Vec<Ident> {
        let (mut names, mut streams) = (Vec::new(), vec![self.tokens()]);
        while let Some(stream) = streams.pop() {
            for token in stream {
                match token {
                    TokenTree::Ident(name) => names.push(name),
                    TokenTree::Group(group) => streams.push(group.stream()),
                    _ => {}
                }
            }
        }
        names
    }

    /// The text with its file and line.
    pub fn located(&self) -> String {
        format!("`{self}` at {}:{}", self.first().file(), self.first().start().line)
    }
}

impl From<&Ident> for Source {
    fn from(name: &Ident) -> Self {
        Self { tokens: Rc::new([name.clone().into()]), range: 0..1 }
    }
}

impl From<&Source> for Source {
    fn from(source: &Source) -> Self {
        source.clone()
    }
}

/// Puts a space between two tokens only where the user did.
fn spell(tokens: impl Iterator<Item = TokenTree>, text: &mut String) {
    let mut previous: Option<Span> = None;
    for token in tokens {
        if text.len() > LONGEST_QUOTE {
            return;
        }
        // Do-notation makes up tokens, which borrow their places from the user's.
        let clings = |span: Span| match &token {
            TokenTree::Group(group) => span.start() == group.span().start(),
            other => matches!(other.to_string().as_str(), "," | ";"),
        };
        let is_apart = |span: Span| span.end() != token.span().start() && !clings(span);
        if previous.replace(token.span()).is_some_and(is_apart) {
            text.push(' ');
        }
        let TokenTree::Group(group) = &token else {
            text.push_str(&token.to_string());
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace => ("{ ", " }"),
            Delimiter::None => ("", ""),
        };
        text.push_str(open);
        spell(group.stream().into_iter(), text);
        text.push_str(close);
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        spell(self.tokens[self.range.clone()].iter().cloned(), &mut text);
        if let Some((cut, _)) = text.char_indices().nth(LONGEST_QUOTE) {
            text.replace_range(cut.., "...");
        }
        f.write_str(text.trim_end_matches(';'))
    }
}
