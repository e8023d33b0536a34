//! Types as the model spells them, and the arguments of models and functions.

use super::Lower;
use super::scope::{Meaning, Names, Origin};
use super::shape::MOST_ELEMENTS;
use super::value::{Operand, Tensor, Value, node_type};
use crate::check::Outcome;
use crate::syntax::ast::{self, Expr, ExprKind, Type, TypeKind};
use probity_autodiff::graph::{
    self, Argument, Array, ArrayId, Element, Extent, Home, NodeId, Range, Size, Stage,
};
use proc_macro2::Ident;

/// The largest whole number that memory holds exactly.
const EXACT: f64 = 9_007_199_254_740_992.0;

/// An array type, taken apart.
pub struct Layers<'a> {
    pub lengths: Vec<&'a Expr>,
    pub optional: bool,
    pub element: &'a Type,
}

pub fn layers(mut ty: &Type) -> Layers<'_> {
    let mut lengths = Vec::new();
    while let TypeKind::Array(inner, length) = &ty.kind {
        lengths.push(length);
        ty = inner;
    }
    match &ty.kind {
        TypeKind::Option(element) => Layers { lengths, optional: true, element },
        _ => Layers { lengths, optional: false, element: ty },
    }
}

fn range_of(element: Element) -> Range {
    match element {
        Element::F64 => Range::new(f64::MIN, f64::MAX),
        Element::I64 => Range::new(-EXACT, EXACT),
        Element::Bool => Range::UNIT,
        _ => Range::new(0.0, EXACT),
    }
}

impl<'a> Lower<'a> {
    pub(super) fn named_element(&self, name: &Ident) -> Outcome<Element> {
        let advice = match name.to_string().as_str() {
            "f64" => return Ok(Element::F64),
            "i64" => return Ok(Element::I64),
            "u64" => return Ok(Element::U64),
            "usize" => return Ok(Element::Usize),
            "bool" => return Ok(Element::Bool),
            "f32" | "real" | "float" | "double" => "reals are `f64`",
            "int" | "i32" | "u32" | "u8" | "isize" => {
                "counts are `u64`, positions `usize` and signed numbers `i64`"
            }
            "String" | "str" | "Factor" | "Index" => "group labels are `Index<groups>`",
            _ => {
                "the types are `f64`, `i64`, `u64`, `usize`, `bool`, `Index<groups>` and arrays such as `[f64; n]`"
            }
        };
        bail!(self, name, "`{name}` is not a type of the language; {advice}")
    }

    fn element(&mut self, ty: &Type) -> Outcome<Element> {
        match &ty.kind {
            TypeKind::Named(name) => self.named_element(name),
            TypeKind::Index(name) => {
                let size = match self.scope.find(name).map(|binding| binding.meaning.clone()) {
                    Some(Meaning::Value(Value::Tensor(size), _)) => self.size_number(size.node()),
                    _ => None,
                };
                size.map(Element::Index).ok_or_else(|| {
                    self.diagnostics.error(
                        name,
                        format!("`{name}` is not a size that the model's arguments name"),
                    )
                })
            }
            _ => bail!(
                self,
                &ty.source,
                "`{}` cannot be an element; `Option` goes innermost, as in `[Option<f64>; n]`",
                ty.source
            ),
        }
    }

    /// The element type and the shape that a type spells.
    pub(super) fn resolve(&mut self, ty: &'a Type) -> Outcome<(Element, Vec<NodeId>)> {
        let Layers { lengths, element, .. } = layers(ty);
        let shape = lengths
            .into_iter()
            .map(|length| self.fixed_whole(length, "a length"))
            .collect::<Outcome<_>>();
        Ok((self.element(element)?, shape?))
    }

    /// The value as the type that the model states for it.
    pub(super) fn annotated(
        &mut self,
        value: Value<'a>,
        source: &crate::syntax::Source,
        ty: &'a Type,
    ) -> Outcome<Value<'a>> {
        if let (TypeKind::Tuple(types), Value::Tuple(parts)) = (&ty.kind, &value)
            && types.len() == parts.len()
        {
            let parts =
                parts.iter().zip(types).map(|(part, ty)| self.annotated(part.clone(), source, ty));
            return parts.collect::<Outcome<_>>().map(Value::Tuple);
        }
        let operand = self.as_operand(value, source)?;
        let (element, shape) = self.resolve(ty)?;
        let wanted =
            Tensor { optional: layers(ty).optional, ..Tensor::new(operand.node(), element) };
        Ok(self.coerce(&operand, &wanted, &shape, &format!("`{}`", ty.source))?.into())
    }

    /// The operand with the element type of `wanted` and this shape, which are those of `other`.
    pub(super) fn coerce(
        &mut self,
        operand: &Operand,
        wanted: &Tensor,
        shape: &[NodeId],
        other: &str,
    ) -> Outcome<Tensor> {
        let fits = match (operand.element, wanted.element) {
            (found, wanted) if found == wanted => true,
            (Element::Index(_), wanted) => wanted == Element::Usize,
            (Element::Bool, _) | (_, Element::Bool | Element::Index(_)) => false,
            (Element::F64, _) => operand.loose,
            _ => true,
        };
        if !wanted.optional {
            self.require_present(operand)?;
        }
        if !fits || operand.rank() != shape.len() {
            let source = &operand.source;
            bail!(
                self,
                source,
                "`{source}` is of type `{}`, which does not fit {other}",
                self.type_text(operand)
            );
        }
        let tensor = Tensor {
            loose: false,
            optional: wanted.optional,
            ..self.conform(operand, 0, shape, other)?
        };
        Ok(self.converted(&tensor, wanted.element))
    }

    /// The names in a type that stand for sizes not yet known, each with its axis.
    fn new_sizes(&self, ty: &'a Type) -> Vec<(&'a Ident, Option<usize>)> {
        let Layers { lengths, element, .. } = layers(ty);
        let bare = |(axis, length): (usize, &'a Expr)| match &length.kind {
            ExprKind::Name(name) => Some((name, Some(axis))),
            _ => None,
        };
        let mut names: Vec<_> = lengths.into_iter().enumerate().filter_map(bare).collect();
        if let TypeKind::Index(name) = &element.kind {
            names.push((name, None));
        }
        names.retain(|(name, _)| {
            !self.items.constants.iter().any(|constant| constant.name == **name)
        });
        names
    }

    fn input(&mut self, array: Array, number: usize) -> ArrayId {
        self.graph().new_array(array.at(Home::Input(number as u32)))
    }

    pub(super) fn signature(&mut self, arguments: &'a [ast::Argument]) {
        let size_cell = |name: &Ident| Array {
            whole: true,
            range: Range::new(0.0, EXACT),
            ..Array::new(&name.to_string(), Vec::new(), Stage::Data)
        };
        let is_size = |argument: &ast::Argument| matches!(&argument.ty.kind, TypeKind::Named(name) if name == "usize");
        let mut cells = Vec::new();
        for (number, argument) in arguments.iter().enumerate() {
            cells.push(is_size(argument).then(|| self.input(size_cell(&argument.name), number)));
            if let Some(cell) = cells[number] {
                self.bind_size(&argument.name, cell);
            }
        }
        let mut inputs = arguments.len();
        for (name, _) in
            arguments.iter().flat_map(|argument| self.new_sizes(&argument.ty)).collect::<Vec<_>>()
        {
            if self.scope.find(name).is_none()
                && !arguments.iter().any(|argument| argument.name == *name)
            {
                let range = Range::new(0.0, MOST_ELEMENTS as f64);
                let cell = self.input(Array { range, ..size_cell(name) }, inputs);
                self.bind_size(name, cell);
                inputs += 1;
            }
        }
        let sizes = self.scope.clone();
        for (number, argument) in arguments.iter().enumerate() {
            let name = &argument.name;
            if arguments[..number].iter().any(|earlier| earlier.name == *name) {
                self.diagnostics.error(name, format!("there are two arguments called `{name}`"));
            }
            let meaning = match self.in_scope(sizes.clone(), |this| {
                this.argument(argument, arguments, number, cells[number])
            }) {
                Ok(_) if is_size(argument) => continue,
                Ok(tensor) => Meaning::Value(tensor.into(), Origin::Data),
                Err(reported) => Meaning::Poisoned(reported),
            };
            self.bind(name, meaning, Names::from([name.to_string()]));
        }
        // Lengths in the signature are no use of a size by the body.
        self.definitions.iter_mut().for_each(|definition| definition.uses.clear());
    }

    fn bind_size(&mut self, name: &Ident, cell: ArrayId) {
        self.sizes.push(Size { name: name.to_string(), cell });
        let length = self.builder.typed_view(cell, graph::Type::Int);
        self.bind(
            name,
            Meaning::Value(Tensor::new(length, Element::Usize).into(), Origin::Data),
            Names::new(),
        );
    }

    fn argument(
        &mut self,
        argument: &'a ast::Argument,
        all: &[ast::Argument],
        number: usize,
        cell: Option<ArrayId>,
    ) -> Outcome<Tensor> {
        let (name, Layers { lengths, optional, .. }) =
            (argument.name.to_string(), layers(&argument.ty));
        for used in lengths.iter().flat_map(|length| length.source.names()) {
            if let Some(other) =
                all.iter().find(|other| other.name == used && self.scope.find(&used).is_none())
            {
                bail!(
                    self,
                    &used,
                    "a length must be a `usize`, but `{used}` is of type `{}`",
                    other.ty.source
                );
            }
        }
        let (element, shape) = self.resolve(&argument.ty)?;
        let indexes = match element {
            Element::Index(_) if shape.len() != 1 => {
                bail!(
                    self,
                    &argument.ty.source,
                    "group labels come as one column, as in `[Index<groups>; n]`"
                )
            }
            Element::Index(size) => Some(
                self.builder.typed_view(self.sizes[size as usize].cell, graph::Type::Int).element,
            ),
            _ => None,
        };
        let first = self.graph().int(0);
        let extent = |(&length, spelled): (&NodeId, &&Expr)| Extent {
            text: spelled.source.to_string(),
            size: self.size_number(length),
            length,
            first,
        };
        let axes = shape.iter().zip(&lengths).map(extent).collect();
        let whole = node_type(element) != graph::Type::Real && !optional;
        let array = Array {
            whole,
            indexes,
            range: range_of(element),
            ..Array::new(&name, shape, Stage::Data)
        };
        let array = cell.unwrap_or_else(|| self.input(array, number));
        self.arguments.push(Argument { name, element, optional, array, axes });
        let raw = Tensor { optional, ..Tensor::real(self.graph().view(array)) };
        Ok(self.converted(&raw, element))
    }

    /// Binds the sizes that only a function's result names to the lengths that its caller wants.
    pub(super) fn bind_result_sizes(
        &mut self,
        function: &Ident,
        ty: &'a Type,
        wanted: &[NodeId],
    ) -> Outcome<()> {
        for (name, axis) in self.new_sizes(ty) {
            if self.scope.find(name).is_some() {
                continue;
            }
            let Some(&length) = axis.and_then(|axis| wanted.get(axis)) else {
                bail!(
                    self,
                    function,
                    "no argument of `{function}` fixes its size `{name}`; state the type, as in `let x: {} = {function}(..);`",
                    ty.source
                );
            };
            self.bind_length(name, length);
        }
        Ok(())
    }

    fn bind_length(&mut self, name: &Ident, length: NodeId) {
        let size = Tensor::new(length, Element::Usize);
        self.bind(name, Meaning::Value(size.into(), Origin::Local), Names::new());
    }

    /// Binds a function's arguments, and the sizes that their types name, in the current scope.
    pub(super) fn bind_arguments(
        &mut self,
        declared: &'a [ast::Argument],
        given: Vec<(Value<'a>, &crate::syntax::Source, Names)>,
    ) -> Outcome<()> {
        let is_scalar =
            |(argument, _): &(&ast::Argument, _)| matches!(argument.ty.kind, TypeKind::Named(_));
        let (scalars, arrays): (Vec<_>, Vec<_>) = declared.iter().zip(given).partition(is_scalar);
        for (argument, (value, source, parents)) in scalars.into_iter().chain(arrays) {
            for (name, axis) in self.new_sizes(&argument.ty) {
                let Value::Tensor(tensor) = &value else { continue };
                let length = match (axis, tensor.element) {
                    (Some(axis), _) => self.graph().shape(&tensor.view).get(axis).copied(),
                    (None, Element::Index(size)) => Some(
                        self.builder
                            .typed_view(self.sizes[size as usize].cell, graph::Type::Int)
                            .element,
                    ),
                    _ => None,
                };
                let Some(length) = length else {
                    bail!(
                        self,
                        source,
                        "`{source}` is of type `{}`, which does not fit `{}`",
                        self.type_text(tensor),
                        argument.ty.source
                    );
                };
                if self.scope.find(name).is_none() {
                    self.bind_length(name, length);
                }
            }
            let value = self.annotated(value, source, &argument.ty)?;
            let value = self.kept_in_memory(&argument.name.to_string(), value);
            self.bind(&argument.name, Meaning::Value(value, Origin::Local), parents);
        }
        Ok(())
    }
}
