//! Items and types.

use super::ast::{Argument, Block, Constant, Function, Items, Model, Type, TypeKind};
use super::cursor::Cursor;
use crate::check::{Diagnostics, Outcome};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Parses the contents of a `prob!` block, as far as that can be done.
pub fn parse(tokens: TokenStream, diagnostics: &Diagnostics) -> Items {
    let mut cursor = Cursor::new(&Group::new(Delimiter::Brace, tokens), 0, diagnostics);
    let mut items = Items::default();
    while !cursor.is_done() {
        let start = cursor.position;
        if cursor.item(&mut items).is_err() {
            cursor.position = cursor.position.max(start + 1);
            while !cursor.is_done()
                && !matches!(cursor.word().as_deref(), Some("model" | "fn" | "const"))
            {
                cursor.position += 1;
            }
        }
    }
    items
}

/// The text of the doc comments among some attributes.
fn docs(attributes: TokenStream) -> String {
    let line = |token| {
        let TokenTree::Group(group) = token else { return None };
        let text: syn::LitStr = syn::parse2(group.stream().into_iter().skip(2).collect()).ok()?;
        Some(text.value().trim().to_owned())
    };
    attributes.into_iter().filter_map(line).collect::<Vec<_>>().join(" ")
}

impl Cursor<'_> {
    fn item(&mut self, items: &mut Items) -> Outcome<()> {
        let attributes = self.attributes();
        let (start, mut visibility) = (self.position, TokenStream::new());
        if self.eat_word("pub") {
            self.enter(Delimiter::Parenthesis);
            visibility = self.since(start).tokens();
        }
        if self.eat_word("model") {
            let name = self.name("the model's name")?;
            let arguments = self.signature();
            let body = self.body()?;
            if let Some(tail) = body.tail.as_ref().filter(|tail| !tail.ends_in_block()) {
                self.diagnostics
                    .error(&tail.source, format!("expected `;` after `{}`", tail.source));
            }
            let signature = arguments.as_ref().map(drop).map_err(|&reported| reported);
            let arguments = arguments.unwrap_or_default();
            items.models.push(Model { attributes, visibility, name, arguments, body, signature });
        } else if self.eat_word("fn") {
            let name = self.name("the function's name")?;
            if self.eat("<") {
                self.generic_sizes()?;
            }
            let arguments = self.signature();
            let result = if self.eat("->") { Some(self.ty()?) } else { None };
            let (body, signature) =
                (self.body()?, arguments.as_ref().map(drop).map_err(|&reported| reported));
            let arguments = arguments.unwrap_or_default();
            items.functions.push(Function { name, arguments, result, body, signature });
        } else if self.eat_word("const") {
            let name = self.name("the constant's name")?;
            let ty = if self.eat(":") { Some(self.ty()?) } else { None };
            self.expect("=")?;
            items.constants.push(Constant { name, ty, value: self.expression()? });
            self.expect(";")?;
        } else {
            let message = format!(
                "expected `model`, `fn` or `const` but found `{}`; statements go inside `model Name(data) {{ .. }}`",
                self.here()
            );
            return self.fail(self.here(), message);
        }
        Ok(())
    }

    /// Steps over `const n: usize, ..>`, which says nothing new: a name used as a length is a size.
    fn generic_sizes(&mut self) -> Outcome<()> {
        while !self.eat(">") {
            if !self.eat_word("const") {
                let message = "a function in a `prob!` block is written on `f64`, and is generic only in its sizes, which need no declaration";
                return self.fail(self.here(), message);
            }
            self.name("the name of a size")?;
            self.expect(":")?;
            self.ty()?;
            self.eat(",");
        }
        Ok(())
    }

    fn signature(&mut self) -> Outcome<Vec<Argument>> {
        let Some(mut inner) = self.enter(Delimiter::Parenthesis) else {
            return self.fail(
                self.here(),
                "expected the arguments in parentheses; write `()` if there are none",
            );
        };
        inner.list(|inner| {
            let docs = docs(inner.attributes());
            let name = inner.name("an argument's name")?;
            if !inner.eat(":") {
                return inner.fail(
                    (&name).into(),
                    format!("`{name}` needs a type, as in `{name}: [f64; n]`"),
                );
            }
            Ok(Argument { docs, name, ty: inner.ty()? })
        })
    }

    pub fn body(&mut self) -> Outcome<Block> {
        match self.enter(Delimiter::Brace) {
            Some(mut inner) => inner.block(),
            None => self.expected("`{`"),
        }
    }

    pub fn ty(&mut self) -> Outcome<Type> {
        let (start, depth) = (self.position, self.depth);
        self.descend()?;
        self.eat("&");
        let kind = if let Some(mut inner) = self.enter(Delimiter::Bracket) {
            let element = inner.ty()?;
            if inner.is_done() {
                let message = format!(
                    "an array needs a length; write `[{}; n]`, and the data will fix `n`",
                    element.source
                );
                return self.fail(self.since(start), message);
            }
            inner.expect(";")?;
            let length = inner.expression()?;
            inner.finish("`]`")?;
            TypeKind::Array(Box::new(element), length)
        } else if let Some(mut inner) = self.enter(Delimiter::Parenthesis) {
            TypeKind::Tuple(inner.list(Self::ty)?)
        } else if let Some(mut inner) = self.enter(Delimiter::None) {
            inner.ty()?.kind
        } else {
            let name = self.name("a type")?;
            if self.eat("<") {
                let kind = match name.to_string().as_str() {
                    "Index" => TypeKind::Index(self.name("the name of a size")?),
                    "Option" => TypeKind::Option(Box::new(self.ty()?)),
                    _ => {
                        let message = format!(
                            "`{name}<..>` is not a type of the language; an array is written `[f64; n]`"
                        );
                        return self.fail((&name).into(), message);
                    }
                };
                self.expect(">")?;
                kind
            } else {
                TypeKind::Named(name)
            }
        };
        self.depth = depth;
        Ok(Type { kind, source: self.since(start) })
    }
}
