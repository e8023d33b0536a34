//! Blocks and statements.

use super::ast::{
    Block, Definition, Expr, ExprKind, Let, Operator, Pattern, Statement, StatementKind,
};
use super::cursor::Cursor;
use crate::check::Outcome;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Looking up a name takes time in proportion to the statements before it.
const MOST_STATEMENTS: usize = 5_000;

/// Rust that the language lacks, and what to write.
pub(super) fn unsupported(word: &str) -> Option<String> {
    let advice = match word {
        "while" | "loop" => "the data must fix how often a loop runs, so write `for i in 0..n`",
        "return" => {
            "a function's result is its last expression, and `factor(e);` adds to the log density"
        }
        "break" | "continue" => "put the rest of the loop's body inside an `if`",
        "match" => "write `if` and `else`",
        "use" => "name what lies outside the block by its path, as in `crate::K`",
        "fn" | "const" | "model" => "put it beside the model, directly in the `prob!` block",
        "struct" | "enum" | "impl" | "static" | "trait" | "mod" | "unsafe" => {
            "put it outside the `prob!` block"
        }
        _ => return None,
    };
    Some(format!("`{word}` cannot be used inside a model; {advice}"))
}

impl Expr {
    /// Whether it stands as a statement without a semicolon.
    pub fn ends_in_block(&self) -> bool {
        matches!(self.kind, ExprKind::If(..) | ExprKind::Block(_))
    }
}

impl Cursor<'_> {
    pub fn block(&mut self) -> Outcome<Block> {
        self.descend()?;
        let (mut block, depth) = (Block::default(), self.depth);
        while !self.is_done() {
            if self.eat(";") {
                continue;
            }
            if block.statements.len() == MOST_STATEMENTS {
                let message = format!(
                    "this block has more than {MOST_STATEMENTS} statements; use loops and arrays for what repeats"
                );
                return self.fail(self.here(), message);
            }
            let attributes = self.attributes();
            let start = self.position;
            let kind = self.statement(attributes).unwrap_or_else(|reported| {
                self.skip_statement(start);
                StatementKind::Broken(self.since(start).names(), reported)
            });
            self.depth = depth;
            let terminated = self.since(self.position - 1).tokens().to_string() == ";";
            match kind {
                StatementKind::Expr(tail) if self.is_done() && !terminated => {
                    block.tail = Some(Box::new(tail))
                }
                kind => block.statements.push(Statement { kind, source: self.since(start) }),
            }
        }
        Ok(block)
    }

    fn skip_statement(&mut self, start: usize) {
        self.position = start;
        let has_body = self
            .word()
            .is_some_and(|word| word == "if" || word == "for" || unsupported(&word).is_some());
        while !self.is_done() && !self.eat(";") {
            let closes = has_body && self.sees_group(Delimiter::Brace);
            self.position += 1;
            if closes && self.word().as_deref() != Some("else") {
                return;
            }
        }
    }

    fn statement(&mut self, attributes: TokenStream) -> Outcome<StatementKind> {
        let start = self.position;
        let next_is_name = matches!(self.peek_at(1), Some(TokenTree::Ident(name)) if name != "as");
        let kind = match self.word().as_deref() {
            Some("let" | "pub") => StatementKind::Let(self.declaration(attributes)?),
            Some("for") => return self.for_loop(),
            Some("if") => return Ok(StatementKind::Expr(self.primary()?)),
            Some("assert") if !next_is_name => self.assertion()?,
            Some("real" | "int" | "vector" | "matrix" | "simplex") if self.declares_as_stan() => {
                let message = "a parameter is declared with its prior, as in `let x ~ Normal(0.0, 1.0);`, and a value with `let x = ..;`";
                return self.fail(self.here(), message);
            }
            _ if self.sees_group(Delimiter::Brace) => {
                return Ok(StatementKind::Expr(self.primary()?));
            }
            _ => {
                let left = self.expression()?;
                let assignments = [
                    ("=", None),
                    ("+=", Some(Operator::Add)),
                    ("-=", Some(Operator::Sub)),
                    ("*=", Some(Operator::Mul)),
                    ("/=", Some(Operator::Div)),
                    ("%=", Some(Operator::Rem)),
                ];
                if self.eat("~") {
                    StatementKind::Tilde(left, self.expression()?)
                } else if let Some(&(_, operator)) =
                    assignments.iter().find(|(symbol, _)| self.eat(symbol))
                {
                    StatementKind::Assign(left, operator, self.expression()?)
                } else if self.is_done() {
                    return Ok(StatementKind::Expr(left));
                } else {
                    StatementKind::Expr(left)
                }
            }
        };
        // As in Rust, a block's last statement needs no semicolon unless it is a `let`.
        if !self.eat(";") && (!self.is_done() || matches!(kind, StatementKind::Let(_))) {
            let (last, text) = (self.since(self.position - 1), self.since(start));
            let on_new_line = self.here().first().start().line > last.last().end().line;
            if !on_new_line && self.word().as_deref() == Some("T") {
                let message =
                    "a truncation is written `D.above(a)`, `D.below(b)` or `D.between(a, b)`";
                return self.fail(self.here(), message);
            } else if !self.is_done()
                && !on_new_line
                && !matches!(self.word().as_deref(), Some("let" | "pub" | "for"))
            {
                return self.expected("`;` or an operator");
            }
            self.diagnostics.error(last, format!("expected `;` after `{text}`"));
        }
        Ok(kind)
    }

    /// Whether the next word goes on as in `real x`, `real<lower=0> x` or `vector[n] x`.
    fn declares_as_stan(&self) -> bool {
        match (self.peek_at(1), self.peek_at(2)) {
            (Some(TokenTree::Ident(name)), _)
            | (Some(TokenTree::Group(_)), Some(TokenTree::Ident(name))) => name != "as",
            (Some(TokenTree::Punct(angle)), Some(TokenTree::Ident(bound))) => {
                angle.as_char() == '<' && (bound == "lower" || bound == "upper")
            }
            _ => false,
        }
    }

    fn declaration(&mut self, attributes: TokenStream) -> Outcome<Let> {
        let public = self.eat_word("pub");
        if !self.eat_word("let") {
            return self.expected("`let`");
        }
        let pattern = self.pattern()?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        let definition = if self.eat("~") {
            Definition::Prior(self.expression()?)
        } else if self.eat("=") {
            Definition::Value(self.expression()?)
        } else if self.sees(";") {
            Definition::Later
        } else {
            return self.expected("`~` and a prior, or `=` and a value,");
        };
        Ok(Let { attributes, public, pattern, ty, definition })
    }

    pub fn pattern(&mut self) -> Outcome<Pattern> {
        let start = self.position;
        self.eat("&");
        match self.enter(Delimiter::Parenthesis).or_else(|| self.enter(Delimiter::Bracket)) {
            Some(mut inner) => {
                inner.descend()?;
                Ok(Pattern::Tuple(inner.list(Self::pattern)?, self.since(start)))
            }
            None if self.eat_word("mut") => Ok(Pattern::Mutable(self.name("a name")?)),
            None => Ok(Pattern::Name(self.name("a name")?)),
        }
    }

    fn for_loop(&mut self) -> Outcome<StatementKind> {
        self.position += 1;
        if self.sees_group(Delimiter::Parenthesis)
            && self.here().names().iter().any(|name| name == "in")
        {
            return self.fail(
                self.here(),
                "a loop is written `for i in 0..n { .. }`, and indices start at 0",
            );
        }
        let pattern = self.pattern()?;
        if !self.eat_word("in") {
            return self.expected("`in`");
        }
        let range = self.expression()?;
        if self.sees(":") {
            return self.fail(
                self.here(),
                "a loop is written `for i in 0..n { .. }`, and indices start at 0",
            );
        }
        Ok(StatementKind::For(pattern, range, self.body()?))
    }

    fn assertion(&mut self) -> Outcome<StatementKind> {
        self.position += 1;
        self.expect("!")?;
        let Some(mut inner) = self.enter(Delimiter::Parenthesis) else {
            return self.expected("`(`");
        };
        let (condition, mut message) = (inner.expression()?, None);
        if inner.eat(",") && !inner.is_done() {
            let Ok(text) = syn::parse2::<syn::LitStr>(inner.here().tokens()) else {
                return inner.expected("a message in quotes");
            };
            message = Some(text.value());
            inner.position += 1;
            inner.eat(",");
        }
        inner.finish("`)`, since the message takes no arguments,")?;
        Ok(StatementKind::Assert(condition, message))
    }
}
