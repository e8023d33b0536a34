//! From Rust's expressions to the model's, which are spelled much the same.

use super::capture::HANDLING;
use super::flow::Loop;
use super::{Lift, Meaning, Value, Want};
use crate::check::Outcome;
use crate::monadic::names::{marker, span_of};
use crate::monadic::parse;
use probity_distributions::generic::{Family, Kind};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, ExprBinary, ExprCall, ExprMethodCall, Lit, UnOp};

pub fn assigns(operator: &BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
}

/// The family and the constructor that a call names, as in `Normal::new(..)`.
fn constructor(call: &ExprCall) -> Option<(Family, &Ident, &Ident)> {
    let Expr::Path(callee) = &*call.func else { return None };
    let mut segments = callee.path.segments.iter().rev().map(|segment| &segment.ident);
    let (function, name) = (segments.next()?, segments.next()?);
    Some((Family::from_name(&name.to_string())?, name, function))
}

/// Whether an expression makes a distribution, or asks something of one that it makes.
fn makes_distribution(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => constructor(call).is_some(),
        Expr::MethodCall(call) => call.method != "sample" && makes_distribution(&call.receiver),
        Expr::Try(inner) => makes_distribution(&inner.expr),
        Expr::Paren(inner) => makes_distribution(&inner.expr),
        Expr::Block(syn::ExprBlock { block, .. })
        | Expr::If(syn::ExprIf { then_branch: block, .. }) => {
            matches!(block.stmts.last(), Some(syn::Stmt::Expr(last, None)) if makes_distribution(last))
        }
        Expr::Match(choice) => choice.arms.iter().any(|arm| makes_distribution(&arm.body)),
        _ => false,
    }
}

/// Whether the compiler can know the value, and so reason with it.
fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
        Expr::Unary(inner) => is_constant(&inner.expr),
        Expr::Paren(inner) => is_constant(&inner.expr),
        Expr::Binary(both) => {
            let is_real = |side: &Expr| side.to_token_stream().to_string().contains('.');
            is_constant(&both.left) && is_constant(&both.right) && is_real(&both.left)
        }
        Expr::Path(name) => name.path.segments.iter().any(|segment| segment.ident == "f64"),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        _ => false,
    }
}

impl Lift<'_> {
    pub(super) fn value(&mut self, expr: &Expr, want: Want) -> Outcome<Value> {
        let span = span_of(expr);
        let is_written_out = match expr {
            Expr::Macro(call) => call.mac.path.is_ident("vec"),
            Expr::Block(_) | Expr::Tuple(_) | Expr::Array(_) | Expr::Repeat(_) => true,
            _ => is_constant(expr) || makes_distribution(expr),
        };
        if !is_written_out && !self.is_lifted(expr) {
            return Ok(self.capture(expr, want, None));
        } else if let Some((name, arguments)) = marker(expr) {
            return self.form(expr, &name, &arguments, want);
        }
        let element = Want { rank: want.rank.saturating_sub(1), ..want };
        let (tokens, kind) = match expr {
            Expr::Lit(literal) => {
                let kind = match literal.lit {
                    Lit::Float(_) => Kind::Real,
                    Lit::Bool(_) => Kind::Bool,
                    _ => Kind::Integer,
                };
                (expr.to_token_stream(), kind)
            }
            Expr::Path(path) => {
                match self.find(&path.to_token_stream().to_string()).map(|found| &found.meaning) {
                    Some(Meaning::Lifted(name, kind)) => {
                        (Ident::new(&name.to_string(), span).into_token_stream(), *kind)
                    }
                    _ => (expr.to_token_stream(), Kind::Real),
                }
            }
            Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => {
                let Value { tokens, kind } = self.value(inner, want)?;
                (quote_spanned!(span=> (#tokens)), kind)
            }
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => {
                return self.value(inner, want);
            }
            Expr::Unary(unary) => {
                let (operator, Value { tokens, kind }) = (unary.op, self.value(&unary.expr, want)?);
                (quote!(#operator #tokens), kind)
            }
            Expr::Binary(binary) => return self.binary(binary, want),
            Expr::Assign(assignment) => {
                self.assignment(&assignment.left, &assignment.eq_token, &assignment.right)?
            }
            Expr::Cast(cast) => {
                let (word, ty) = (cast.as_token, &cast.ty);
                let inner = self.value(&cast.expr, Want::REAL)?.tokens;
                let is_real = ty.to_token_stream().to_string() == "f64";
                (quote!(#inner #word #ty), if is_real { Kind::Real } else { Kind::Integer })
            }
            Expr::Field(field) => {
                let (member, Value { tokens, kind }) =
                    (&field.member, self.value(&field.base, want)?);
                (quote!(#tokens.#member), kind)
            }
            Expr::Index(index) => {
                let is_slice = matches!(*index.index, Expr::Range(_));
                let rank = want.rank + usize::from(!is_slice);
                let Value { tokens: base, kind } =
                    self.value(&index.expr, Want { rank, ..want })?;
                let position = match &*index.index {
                    Expr::Range(range) => self.range(range)?,
                    position => self.value(position, Want::one(Kind::Category))?.tokens,
                };
                (quote_spanned!(span=> #base[#position]), kind)
            }
            Expr::Range(range) => (self.range(range)?, Kind::Integer),
            Expr::Tuple(tuple) => {
                let (parts, kind) = self.list(tuple.elems.iter(), want)?;
                (
                    if parts.is_empty() {
                        quote!({})
                    } else {
                        quote_spanned!(span=> (#(#parts),*))
                    },
                    kind,
                )
            }
            Expr::Array(array) => {
                let (parts, kind) = self.list(array.elems.iter(), element)?;
                (quote_spanned!(span=> [#(#parts),*]), kind)
            }
            Expr::Repeat(repeat) => {
                let Value { tokens, kind } = self.value(&repeat.expr, element)?;
                let length = self.value(&repeat.len, Want::one(Kind::Category))?.tokens;
                (quote_spanned!(span=> [#tokens; #length]), kind)
            }
            Expr::Macro(call) if is_written_out => {
                let elements = &call.mac.tokens;
                return self
                    .value(&parse(quote_spanned!(span=> [#elements]), self.diagnostics)?, want);
            }
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => return self.method(call, want),
            Expr::Block(inner) => return self.block(&inner.block.stmts, want),
            Expr::If(choice) => return self.conditional(choice, want),
            Expr::Match(choice) => return self.matched(choice, want),
            Expr::ForLoop(each) => {
                let body = &parse(each.body.to_token_stream(), self.diagnostics)?;
                let (pattern, items) = (&*each.pat, &*each.expr);
                return self.repeated(&Loop { pattern, items, body, values: None, stream: None });
            }
            _ => {
                let message = "this cannot be computed from a parameter inside a model; only the last `pure` takes any Rust";
                return Err(self.refuse(expr, message));
            }
        };
        Ok(Value { tokens, kind })
    }

    fn form(&mut self, expr: &Expr, name: &str, arguments: &[&Expr], want: Want) -> Outcome<Value> {
        let span = span_of(expr);
        let tokens = match (name, arguments) {
            (_, &[stream, items, Expr::Closure(closure)]) => {
                let (pattern, body) = (&closure.inputs[0], &*closure.body);
                let values = (name == "plate").then_some(want);
                return self.repeated(&Loop { pattern, items, body, values, stream: Some(stream) });
            }
            ("sample", _) => {
                let (statement, variable, kind) = self.sample(arguments)?;
                self.released.insert(variable.to_string());
                return Ok(Value { tokens: quote!({ #statement #variable }), kind });
            }
            ("observe", _) => self.observation(arguments, span)?,
            _ => {
                let weight = self.value(arguments[0], Want::REAL)?.tokens;
                quote_spanned!(span=> factor(#weight))
            }
        };
        Ok(Value { tokens, kind: want.kind })
    }

    /// Values of one type, which the first that depends on a parameter decides.
    fn list<'e>(
        &mut self,
        parts: impl Iterator<Item = &'e Expr>,
        mut want: Want,
    ) -> Outcome<(Vec<TokenStream>, Kind)> {
        let mut parts: Vec<_> = parts.enumerate().collect();
        parts.sort_by_key(|(_, part)| !self.is_lifted(part) && !is_constant(part));
        let mut tokens = vec![TokenStream::new(); parts.len()];
        for (order, (k, part)) in parts.into_iter().enumerate() {
            let value = self.value(part, want)?;
            if order == 0 && (want.kind == Kind::Real || value.kind == Kind::Bool) {
                // What is added to a count or a position may be negative.
                want.kind = match value.kind {
                    Kind::Count | Kind::Category => Kind::Integer,
                    kind => kind,
                };
            }
            tokens[k] = value.tokens;
        }
        Ok((tokens, want.kind))
    }

    fn range(&mut self, range: &syn::ExprRange) -> Outcome<TokenStream> {
        let mut end = |end: &Option<Box<Expr>>| {
            let value = end.as_ref().map(|end| self.value(end, Want::one(Kind::Integer)));
            value.transpose().map(|value| value.map(|value| value.tokens))
        };
        let (from, limits, to) = (end(&range.start)?, range.limits, end(&range.end)?);
        Ok(quote!(#from #limits #to))
    }

    fn assignment(
        &mut self,
        place: &Expr,
        operator: &impl ToTokens,
        value: &Expr,
    ) -> Outcome<(TokenStream, Kind)> {
        let mut root = place;
        while let Expr::Index(inner) = root {
            root = &inner.expr;
        }
        self.promote(root);
        let Value { tokens: place, kind } = self.value(place, Want::REAL)?;
        let value = self.value(value, Want::one(kind))?.tokens;
        Ok((quote!({ #place #operator #value; }), kind))
    }

    fn binary(&mut self, binary: &ExprBinary, want: Want) -> Outcome<Value> {
        use BinOp::*;
        let (operator, left, right) = (binary.op, &*binary.left, &*binary.right);
        if assigns(&operator) {
            let (tokens, kind) = self.assignment(left, &operator, right)?;
            return Ok(Value { tokens, kind });
        }
        let (operand, result) = match operator {
            // The right side may be safe to compute only where the left lets it run.
            And(_) if !self.is_lifted(left) => {
                let choice = quote!(if #left { #right } else { false });
                return self.value(&parse(choice, self.diagnostics)?, Want::one(Kind::Bool));
            }
            Or(_) if !self.is_lifted(left) => {
                let choice = quote!(if #left { true } else { #right });
                return self.value(&parse(choice, self.diagnostics)?, Want::one(Kind::Bool));
            }
            And(_) | Or(_) => (Kind::Bool, Some(Kind::Bool)),
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => (Kind::Real, Some(Kind::Bool)),
            _ if want.kind == Kind::Real => (Kind::Real, None),
            _ => (Kind::Integer, None),
        };
        let (sides, kind) = self.list([left, right].into_iter(), Want::one(operand))?;
        let (left, right) = (&sides[0], &sides[1]);
        Ok(Value { tokens: quote!(#left #operator #right), kind: result.unwrap_or(kind) })
    }

    fn call(&mut self, call: &ExprCall) -> Outcome<(TokenStream, Kind)> {
        let family = constructor(call);
        let slots = family.map_or(&[][..], |(family, ..)| family.arguments());
        let mut arguments = Vec::new();
        for (k, argument) in call.args.iter().enumerate() {
            let want = slots.get(k).copied().map_or(Want::REAL, Want::of);
            arguments.push(self.value(argument, want)?.tokens);
        }
        let callee = match family {
            Some((_, name, function)) if function == "new" => name.to_token_stream(),
            Some((_, name, function)) => {
                return Err(self.refuse(function, format!("write `{name}::new(..)` here")));
            }
            None => call.func.to_token_stream(),
        };
        Ok((quote_spanned!(span_of(&callee)=> #callee(#(#arguments),*)), Kind::Real))
    }

    fn method(&mut self, call: &ExprMethodCall, want: Want) -> Outcome<Value> {
        let (receiver, name) = (&*call.receiver, &call.method);
        let (text, arguments) = (name.to_string(), Vec::from_iter(&call.args));
        let own = match (text.as_str(), arguments.as_slice()) {
            ("unwrap" | "expect", _) => return self.value(receiver, want),
            (plain, []) if HANDLING.contains(&plain) => return self.value(receiver, want),
            ("map", [Expr::Closure(closure)]) if closure.inputs.len() == 1 => {
                let (pattern, body) = (&closure.inputs[0], &*closure.body);
                let values = Some(Want { rank: want.rank.saturating_sub(1), ..want });
                return self.repeated(&Loop {
                    pattern,
                    items: receiver,
                    body,
                    values,
                    stream: None,
                });
            }
            ("push", _) => {
                let message = "an array that depends on a parameter cannot grow; make it with `plate!` or `(0..n).map(|i| ..)`";
                return Err(self.refuse(name, message));
            }
            ("zip" | "dot" | "sum" | "len" | "enumerate" | "rev", _) => {
                Want { rank: 1, ..Want::REAL }
            }
            _ => Want::REAL,
        };
        let Value { tokens: receiver, kind } = self.value(receiver, own)?;
        let each = match text.as_str() {
            "powi" | "pow" => Want::one(Kind::Integer),
            "min" | "max" => Want::one(kind),
            _ => own,
        };
        let arguments = arguments.iter().map(|argument| Ok(self.value(argument, each)?.tokens));
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        let (dot, kind) = (call.dot_token, if text == "len" { Kind::Integer } else { kind });
        Ok(Value {
            tokens: quote_spanned!(name.span()=> #receiver #dot #name(#(#arguments),*)),
            kind,
        })
    }
}
