//! Functions of numbers, which work element by element.

use super::Lower;
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use crate::syntax::ast::Expr;
use probity_autodiff::Primitive;
use probity_autodiff::graph::{Element, Graph, IntOp, NodeId};
use proc_macro2::Ident;

/// What `f64` has no method for.
pub const FUNCTIONS: &[&str] = &[
    "logistic",
    "ln_logistic",
    "logit",
    "softplus",
    "ln_1m_exp",
    "ln_add_exp",
    "x_ln_y",
    "x_ln_1p_y",
    "ln_gamma",
    "digamma",
    "ln_beta",
    "erf",
    "erfc",
    "normal_cdf",
    "ln_normal_cdf",
    "normal_quantile",
];

/// The names of the functions that a model may use.
pub fn names() -> impl Iterator<Item = &'static str> {
    use Primitive::*;
    let is_internal = |primitive: &&Primitive| {
        matches!(
            primitive,
            Add | Sub
                | Mul
                | Div
                | Rem
                | Neg
                | Detach
                | Square
                | Polygamma
                | LnScaledRising
                | NormalHazard
                | LnGammaLower
                | LnGammaUpper
                | LnBetaLower
                | LnSkewNormalCdf
                | LnScaledBesselI0
        )
    };
    Primitive::ALL
        .iter()
        .filter(move |primitive| !is_internal(primitive))
        .map(|primitive| primitive.name())
        .chain(["powi", "pow"])
}

pub fn primitive(name: &str) -> Option<Primitive> {
    names().any(|known| known == name).then(|| Primitive::from_name(name).unwrap_or(Primitive::Pow))
}

/// A power, by multiplication where the exponent is a small whole constant.
pub fn power(graph: &mut Graph, base: NodeId, exponent: NodeId) -> NodeId {
    fn by_squaring(graph: &mut Graph, base: NodeId, exponent: u32) -> NodeId {
        match exponent {
            0 => graph.real(1.0),
            1 => base,
            _ if exponent % 2 == 1 => {
                let rest = by_squaring(graph, base, exponent - 1);
                graph.mul(base, rest)
            }
            _ => {
                let root = by_squaring(graph, base, exponent / 2);
                graph.apply(Primitive::Square, &[root])
            }
        }
    }
    match graph.constant(exponent) {
        Some(0.5) => graph.apply(Primitive::Sqrt, &[base]),
        Some(whole) if whole.fract() == 0.0 && whole.abs() <= 64.0 => {
            let product = by_squaring(graph, base, whole.abs() as u32);
            if whole < 0.0 { graph.apply(Primitive::Recip, &[product]) } else { product }
        }
        _ => graph.apply(Primitive::Pow, &[base, exponent]),
    }
}

impl<'a> Lower<'a> {
    pub(super) fn mathematics(
        &mut self,
        primitive: Primitive,
        receiver: Operand,
        name: &Ident,
        arguments: &'a [Expr],
        is_function: bool,
    ) -> Outcome<Tensor> {
        let (arity, source) = (primitive.arity(), &receiver.source);
        if arguments.len() + 1 != arity {
            let letters = ["x", "y", "z"][..arity].join(", ");
            match primitive {
                Primitive::Log if arguments.is_empty() => bail!(
                    self,
                    name,
                    "the natural logarithm is `{source}.ln()`; `log` takes a base"
                ),
                Primitive::Min | Primitive::Max if arguments.is_empty() => {
                    bail!(
                        self,
                        name,
                        "`{name}` compares two values; for the extreme of an array write `{source}.{name}_element()`"
                    )
                }
                _ if is_function => self.require_count(
                    name,
                    arguments.len() + 1,
                    arity,
                    &format!("{name}({letters})"),
                )?,
                _ => self.require_count(
                    name,
                    arguments.len(),
                    arity - 1,
                    &format!("x.{name}({})", ["y", "z"][..arity - 1].join(", ")),
                )?,
            }
        }
        self.require_numbers(&receiver)?;
        let rest = self.all(arguments, Self::numbers)?;
        let operands: Vec<&Operand> = [&receiver].into_iter().chain(&rest).collect();
        let keeps_whole = matches!(
            primitive,
            Primitive::Min | Primitive::Max | Primitive::Abs | Primitive::Clamp
        ) || name == "pow";
        let stays_whole = keeps_whole && operands.iter().all(|operand| operand.is_whole());
        let view = self.zip(&operands, |graph, x| match primitive {
            Primitive::Min if stays_whole => graph.integer(IntOp::Min, x[0], x[1]),
            Primitive::Max if stays_whole => graph.integer(IntOp::Max, x[0], x[1]),
            _ => {
                let x: Vec<NodeId> = x.iter().map(|&element| graph.as_real(element)).collect();
                let result = if primitive == Primitive::Pow {
                    power(graph, x[0], x[1])
                } else {
                    graph.apply(primitive, &x)
                };
                if stays_whole { graph.as_int(result) } else { result }
            }
        })?;
        Ok(Tensor::new(view, if stays_whole { receiver.element } else { Element::F64 }))
    }
}
