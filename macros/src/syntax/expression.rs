//! Expressions, with Rust's precedence.

use super::ast::{Expr, ExprKind, Operator};
use super::cursor::Cursor;
use super::statement::unsupported;
use crate::check::Outcome;
use proc_macro2::{Delimiter, Literal, TokenTree};
use std::rc::Rc;

const COMPARISON: u8 = 3;

fn binary_operator(symbol: &str) -> Option<(Operator, u8)> {
    Some(match symbol {
        "||" => (Operator::Or, 1),
        "&&" => (Operator::And, 2),
        "==" => (Operator::Equal, COMPARISON),
        "!=" => (Operator::NotEqual, COMPARISON),
        "<" => (Operator::Less, COMPARISON),
        "<=" => (Operator::LessOrEqual, COMPARISON),
        ">" => (Operator::Greater, COMPARISON),
        ">=" => (Operator::GreaterOrEqual, COMPARISON),
        "|" => (Operator::Or, 4),
        "&" => (Operator::And, 5),
        "+" => (Operator::Add, 6),
        "-" => (Operator::Sub, 6),
        "*" => (Operator::Mul, 7),
        "/" => (Operator::Div, 7),
        "%" => (Operator::Rem, 7),
        _ => return None,
    })
}

/// Operators of other languages, and what to write.
fn foreign_operator(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "^" | "**" => "is not a power in Rust; write `x.powi(2)` or `x.powf(y)`",
        "@" => "is not an operator here; write `a.dot(b)`",
        ".*" | "./" => "is not needed: `*` and `/` work element by element",
        "?" => "cannot be used inside a model; a choice is written `if c { a } else { b }`",
        "<<" | ">>" => "cannot be used inside a model; multiply or divide instead",
        _ => return None,
    })
}

impl Cursor<'_> {
    fn made(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, source: self.since(start) }
    }

    pub fn expression(&mut self) -> Outcome<Expr> {
        let (start, depth) = (self.position, self.depth);
        self.descend()?;
        let from = if self.sees("..") || self.sees("..=") { None } else { Some(self.binary(0)?) };
        let inclusive = self.eat("..=");
        let expression = match from {
            Some(only) if !inclusive && !self.sees("..") => only,
            from => {
                self.eat("..");
                let is_open = self.is_done() || self.sees(",") || self.sees_group(Delimiter::Brace);
                let to = if is_open { None } else { Some(Box::new(self.binary(0)?)) };
                self.made(start, ExprKind::Range { from: from.map(Box::new), to, inclusive })
            }
        };
        self.depth = depth;
        Ok(expression)
    }

    fn binary(&mut self, loosest: u8) -> Outcome<Expr> {
        let (start, depth) = (self.position, self.depth);
        let (mut left, mut compared) = (self.cast()?, false);
        while let Some(symbol) = self.symbol() {
            if let Some(advice) = foreign_operator(&symbol) {
                return self.fail(self.here(), format!("`{symbol}` {advice}"));
            }
            let Some((operator, binding)) =
                binary_operator(&symbol).filter(|(_, binding)| *binding > loosest)
            else {
                break;
            };
            if binding == COMPARISON && compared {
                return self
                    .fail(self.here(), "comparisons cannot be chained; write `a < b && b < c`");
            }
            compared = binding == COMPARISON;
            self.descend()?;
            self.eat(&symbol);
            let right = self.binary(binding)?;
            left = self.made(start, ExprKind::Binary(operator, Box::new(left), Box::new(right)));
        }
        self.depth = depth;
        Ok(left)
    }

    fn cast(&mut self) -> Outcome<Expr> {
        let start = self.position;
        let mut value = self.unary()?;
        while self.eat_word("as") {
            self.descend()?;
            let ty = self.name("a type")?;
            value = self.made(start, ExprKind::Cast(Box::new(value), ty));
        }
        Ok(value)
    }

    fn unary(&mut self) -> Outcome<Expr> {
        let start = self.position;
        let Some(symbol) = ["-", "!", "&", "*"].into_iter().find(|symbol| self.eat(symbol)) else {
            return self.postfix();
        };
        self.descend()?;
        let operand = self.unary()?;
        Ok(match symbol {
            "-" => self.made(start, ExprKind::Negate(Box::new(operand))),
            "!" => self.made(start, ExprKind::Not(Box::new(operand))),
            // Values have no owners here, so borrowing one changes nothing.
            _ => operand,
        })
    }

    fn postfix(&mut self) -> Outcome<Expr> {
        let (start, depth) = (self.position, self.depth);
        let mut value = self.primary()?;
        loop {
            let callable = matches!(value.kind, ExprKind::Name(_) | ExprKind::Path(_));
            let kind = if callable && let Some(mut inner) = self.enter(Delimiter::Parenthesis) {
                ExprKind::Call(Box::new(value), inner.list(Self::argument)?)
            } else if let Some(mut inner) = self.enter(Delimiter::Bracket) {
                let position = inner.expression()?;
                if inner.sees(",") {
                    return inner.fail(
                        inner.here(),
                        format!("each axis takes its own brackets: write `{}[i][j]`", value.source),
                    );
                } else if inner.sees(":") {
                    return inner.fail(
                        inner.here(),
                        format!("a slice is written `{}[a..b]`", value.source),
                    );
                }
                inner.finish("`]`")?;
                ExprKind::Index(Box::new(value), Box::new(position))
            } else if self.eat(".") {
                self.member(value)?
            } else {
                self.depth = depth;
                return Ok(value);
            };
            self.descend()?;
            value = self.made(start, kind);
        }
    }

    fn argument(&mut self) -> Outcome<Expr> {
        let value = self.expression()?;
        if self.sees("=") {
            return self.fail(
                value.source.clone(),
                format!("arguments go by position; leave out `{} =`", value.source),
            );
        }
        Ok(value)
    }

    fn member(&mut self, receiver: Expr) -> Outcome<ExprKind> {
        if let Some(Ok(field)) = self.peek_at(0).map(|token| token.to_string().parse()) {
            self.position += 1;
            return Ok(ExprKind::Field(Box::new(receiver), field));
        }
        let name = self.name("a method's name")?;
        // A type such as `::<f64>` tells us nothing new.
        if self.eat("::") {
            while !self.is_done() && !self.sees_group(Delimiter::Parenthesis) {
                self.position += 1;
            }
        }
        match self.enter(Delimiter::Parenthesis) {
            Some(mut inner) => {
                Ok(ExprKind::Method(Box::new(receiver), name, inner.list(Self::argument)?))
            }
            None if name == "T" => {
                self.fail((&name).into(), "a transpose is written `.transpose()`")
            }
            None => self.fail(
                (&name).into(),
                format!("values here have methods but no fields; write `.{name}()`"),
            ),
        }
    }

    pub fn primary(&mut self) -> Outcome<Expr> {
        let start = self.position;
        let kind = if let Some(TokenTree::Literal(literal)) = self.peek_at(0) {
            let kind = self.literal(literal)?;
            self.position += 1;
            kind
        } else if let Some(mut inner) =
            self.enter(Delimiter::Parenthesis).or_else(|| self.enter(Delimiter::None))
        {
            let mut parts = inner.list(Self::expression)?;
            if parts.len() == 1 { parts.remove(0).kind } else { ExprKind::Tuple(parts) }
        } else if let Some(mut inner) = self.enter(Delimiter::Bracket) {
            inner.array()?
        } else if self.sees_group(Delimiter::Brace) {
            ExprKind::Block(self.body()?)
        } else if self.eat_word("if") {
            self.conditional()?
        } else if self.eat_word("move") || self.sees("|") || self.sees("||") {
            self.closure()?
        } else if let Some(truth) =
            [true, false].into_iter().find(|truth| self.eat_word(&truth.to_string()))
        {
            ExprKind::Bool(truth)
        } else if let Some(message) =
            self.word().filter(|word| word != "model").as_deref().and_then(unsupported)
        {
            return self.fail(self.here(), message);
        } else {
            self.path()?
        };
        Ok(self.made(start, kind))
    }

    fn literal(&self, literal: &Literal) -> Outcome<ExprKind> {
        let kind = match syn::Lit::new(literal.clone()) {
            syn::Lit::Int(int) if int.suffix().starts_with('f') => {
                int.base10_parse().ok().map(ExprKind::Float)
            }
            syn::Lit::Int(int) => {
                int.base10_parse().ok().map(|value| ExprKind::Int(value, !int.suffix().is_empty()))
            }
            syn::Lit::Float(float) => {
                float.base10_parse().ok().filter(|x: &f64| x.is_finite()).map(ExprKind::Float)
            }
            _ => {
                return self.fail(
                    self.here(),
                    "a model has no text values; `let x ~ Normal(0.0, 1.0);` already names `x`",
                );
            }
        };
        kind.map_or_else(|| self.fail(self.here(), format!("`{literal}` is too large")), Ok)
    }

    fn array(&mut self) -> Outcome<ExprKind> {
        if self.is_done() {
            return self.fail(
                self.here(),
                "an array needs at least one element here; write `[0.0; n]` for any length",
            );
        }
        let first = self.expression()?;
        if self.eat(";") {
            let length = self.expression()?;
            self.finish("`]`")?;
            return Ok(ExprKind::Repeat(Box::new(first), Box::new(length)));
        }
        if self.word().as_deref() == Some("for") {
            return self.fail(self.here(), "an array is built with `(0..n).map(|i| ..)`");
        } else if !self.is_done() {
            self.expect(",")?;
        }
        Ok(ExprKind::Array([first].into_iter().chain(self.list(Self::expression)?).collect()))
    }

    fn conditional(&mut self) -> Outcome<ExprKind> {
        let start = self.position;
        let condition = if self.eat_word("let") {
            let inner = self.eat_word("Some").then(|| self.enter(Delimiter::Parenthesis));
            let Some(mut inner) = inner.flatten() else { return self.expected("`Some(name)`") };
            let pattern = inner.pattern()?;
            inner.finish("`)`").and_then(|()| self.expect("="))?;
            let option = Box::new(self.expression()?);
            self.made(start, ExprKind::IsSome(pattern, option))
        } else {
            self.expression()?
        };
        if self.sees("=") {
            return self.fail(self.here(), "`=` assigns; to compare, write `==`");
        }
        let (then, mut otherwise) = (self.body()?, None);
        if self.eat_word("else") {
            if self.word().as_deref() != Some("if") && !self.sees_group(Delimiter::Brace) {
                return self.expected("`{` or `if`");
            }
            self.descend()?;
            otherwise = Some(Box::new(self.primary()?));
        }
        Ok(ExprKind::If(Box::new(condition), then, otherwise))
    }

    fn closure(&mut self) -> Outcome<ExprKind> {
        let mut patterns = Vec::new();
        if !self.eat("||") {
            self.expect("|")?;
            while !self.eat("|") {
                patterns.push(self.pattern()?);
                if self.eat(":") {
                    self.ty()?;
                }
                if !self.sees("|") {
                    self.expect(",")?;
                }
            }
        }
        Ok(ExprKind::Closure(patterns, Rc::new(self.expression()?)))
    }

    fn path(&mut self) -> Outcome<ExprKind> {
        let is_global = self.eat("::");
        let first = self.name("a value")?;
        let mut segments = vec![first.to_string()];
        while self.eat("::") {
            segments.push(self.name("a name")?.to_string());
        }
        if self.sees("!") {
            self.position += 1;
            if let Some(mut inner) = self.enter(Delimiter::Bracket).filter(|_| first == "vec") {
                return inner.array();
            }
            return self.fail(
                (&first).into(),
                format!("the macro `{first}!` cannot be used inside a model; only `assert!` and `vec!` can"),
            );
        }
        Ok(if segments.len() > 1 || is_global {
            ExprKind::Path(segments)
        } else {
            ExprKind::Name(first)
        })
    }
}
