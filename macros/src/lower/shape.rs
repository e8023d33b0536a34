//! Lengths: how they are named and compared, and how arrays combine element by element.

use super::Lower;
use super::requirement::Message;
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use crate::syntax::Source;
use probity_autodiff::graph::{Graph, NodeId, View};

/// The most elements in one array; vector code holds positions in 32 bits.
pub const MOST_ELEMENTS: i64 = 2_000_000_000;

/// The array of `element(index)`, which must write no statements.
pub fn formula(
    graph: &mut Graph,
    shape: &[NodeId],
    element: impl FnOnce(&mut Graph, &[NodeId]) -> NodeId,
) -> View {
    let (axes, index) = graph.axes(shape);
    View { axes, element: element(graph, &index) }
}

impl Lower<'_> {
    /// The number of the size that a length is.
    pub(super) fn size_number(&self, length: NodeId) -> Option<u32> {
        use probity_autodiff::graph::Op;
        let graph = &self.builder.graph;
        let cell = graph.operands(length).first().filter(|_| graph.op(length) == Op::ToInt)?;
        self.sizes
            .iter()
            .position(|size| graph.op(*cell) == Op::Load(size.cell))
            .map(|number| number as u32)
    }

    /// A length in terms of the sizes, if it is affine in them.
    fn declared_text(&self, length: NodeId) -> Option<String> {
        let affine = self.builder.graph.affine(length);
        let mut parts = Vec::new();
        for (&atom, &factor) in &affine.terms {
            let name = &self.sizes[self.size_number(atom)? as usize].name;
            parts.push((
                factor < 0,
                if factor.abs() == 1 { name.clone() } else { format!("{} * {name}", factor.abs()) },
            ));
        }
        if affine.constant != 0 || parts.is_empty() {
            parts.push((affine.constant < 0, affine.constant.unsigned_abs().to_string()));
        }
        parts.sort_by_key(|(negative, _)| *negative);
        let signed = |(negative, text): (bool, String)| {
            format!(" {} {text}", if negative { '-' } else { '+' })
        };
        let text: String = parts.into_iter().map(signed).collect();
        Some(text.strip_prefix(" + ").map_or_else(|| text.replacen(" - ", "-", 1), str::to_owned))
    }

    pub(super) fn length_text(&self, length: NodeId) -> String {
        self.declared_text(length).unwrap_or_else(|| "_".to_owned())
    }

    /// Whether two lengths are known to differ.
    pub(super) fn differ(&self, a: NodeId, b: NodeId) -> bool {
        a != b && self.declared_text(a).is_some() && self.declared_text(b).is_some()
    }

    /// The operand with these lengths on its axes from `first` on. `other` says whose they are.
    pub(super) fn conform(
        &mut self,
        operand: &Operand,
        first: usize,
        lengths: &[NodeId],
        other: &str,
    ) -> Outcome<Tensor> {
        let (source, own) = (&operand.source, self.builder.graph.shape(&operand.view));
        let mut shape = own.clone();
        for (length, &wanted) in shape[first..].iter_mut().zip(lengths) {
            if self.differ(*length, wanted) {
                let (found, wanted) = (self.length_text(*length), self.length_text(wanted));
                bail!(
                    self,
                    source,
                    "the sizes differ: `{source}`, of type `{}`, has length `{found}` where {other} has length `{wanted}`",
                    self.type_text(operand)
                );
            }
            let (found, equal) = (*length, self.builder.graph.equal(*length, wanted));
            self.require(equal, source, |_| {
                Message::new(format!("`{source}` has length "))
                    .number(found)
                    .text(format!(" where {other} has length "))
                    .number(wanted)
            })?;
            *length = wanted;
        }
        if shape == own {
            return Ok(operand.tensor.clone());
        }
        let view = formula(self.graph(), &shape, |graph, index| {
            let index: Vec<NodeId> = index
                .iter()
                .zip(own)
                .map(|(&position, length)| graph.clamped(position, length))
                .collect();
            graph.at(&operand.view, &index)
        });
        Ok(operand.narrowed(view))
    }

    /// Fails unless two arrays have the same number of axes.
    pub(super) fn require_same_rank(&self, a: &Operand, b: &Operand, advice: &str) -> Outcome<()> {
        if a.rank() != b.rank() {
            let (first, second) = (self.type_text(a), self.type_text(b));
            bail!(
                self,
                &b.source,
                "the shapes differ: `{}` is of type `{first}` and `{}` of type `{second}`{advice}",
                a.source,
                b.source
            );
        }
        Ok(())
    }

    /// Combines operands element by element. A scalar stands for every element.
    pub(super) fn zip(
        &mut self,
        operands: &[&Operand],
        combine: impl FnOnce(&mut Graph, &[NodeId]) -> NodeId,
    ) -> Outcome<View> {
        let leader = operands.iter().find(|operand| operand.rank() > 0).unwrap_or(&operands[0]);
        let shape = self.graph().shape(&leader.view);
        let (axes, index) = self.graph().axes(&shape);
        let mut elements = Vec::new();
        for operand in operands {
            if operand.rank() > 0 {
                self.require_same_rank(
                    leader,
                    operand,
                    "; only a single value stands for every element",
                )?;
            }
            let tensor = self.conform(operand, 0, &shape, &format!("`{}`", leader.source))?;
            elements.push(self.graph().at(&tensor.view, &index));
        }
        Ok(View { axes, element: combine(self.graph(), &elements) })
    }

    /// Requires that an array of this shape can be made.
    pub(super) fn require_allocatable(&mut self, shape: &[NodeId], source: &Source) -> Outcome<()> {
        let (zero, mut count) = (self.graph().int(0), self.graph().real(1.0));
        for &length in shape {
            let holds = self.graph().at_most(zero, length);
            self.require(holds, source, |_| {
                Message::new(format!("`{source}` cannot have the length ")).number(length)
            })?;
            let length = self.graph().as_real(length);
            count = self.graph().mul(count, length);
        }
        let most = self.graph().real(MOST_ELEMENTS as f64 + 0.5);
        let fits = self.graph().at_most(count, most);
        self.require(fits, source, |_| {
            Message::new(format!("`{source}` would have "))
                .number(count)
                .text(format!(" elements, and the limit is {MOST_ELEMENTS}"))
        })
    }
}
