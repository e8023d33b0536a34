//! Conditions that must hold, and the messages for when they do not.
//!
//! One that is false for all data is a compile error; one on data alone is checked in `new`; one on
//! parameters rejects the position.

use super::Lower;
use super::literal::Iteration;
use crate::check::{Outcome, essential};
use crate::syntax::Source;
use probity_autodiff::graph::{Home, NodeId, Note, Op, Piece, Site, Statement};

/// Text with values in it.
#[derive(Clone, Default)]
pub struct Message(Vec<Part>);

#[derive(Clone)]
enum Part {
    Text(String),
    Number(NodeId),
    /// An argument's element, by the argument's number and the element's position.
    Element(u32, NodeId),
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Part::Text(text.into()));
        self
    }

    pub fn number(mut self, node: NodeId) -> Self {
        self.0.push(Part::Number(node));
        self
    }

    pub fn and(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }
}

impl Lower<'_> {
    /// The element of an argument that a node loads.
    fn element_loaded(&mut self, node: NodeId) -> Option<Part> {
        let graph = self.graph();
        let Op::Load(array) = graph.op(node) else { return None };
        let Home::Input(input) = graph.array(array).home else { return None };
        let (index, shape) = (graph.operands(node).to_vec(), graph.array(array).shape.clone());
        let position = graph.flatten(&index, &shape);
        ((input as usize) < self.arguments.len()).then_some(Part::Element(input, position))
    }

    /// "`x` is 3", naming the row of the data that the value comes from.
    pub(super) fn stating(&mut self, source: &Source, node: NodeId) -> Message {
        let real = self.graph().as_real(node);
        if let Some(element) = self.element_loaded(real) {
            return Message(vec![element]).text(" is ").number(node);
        }
        let graph = &self.builder.graph;
        if graph.constant(node).is_some() && source.names().is_empty() {
            return Message::new("it is ").number(node);
        }
        if matches!(graph.op(node), Op::Load(array) if self.literals.contains_key(&array)) {
            return Message::new(format!("`{source}` gives ")).number(node);
        }
        let mut message = Message::new(format!("`{source}` is ")).number(node);
        if !graph.is_parametric(node) {
            let mut loads =
                graph.reachable(&[node], &|node| !matches!(graph.op(node), Op::Reduce(..)));
            loads.retain(|&load| !graph.operands(load).is_empty());
            if let Some(element) = loads.into_iter().find_map(|load| self.element_loaded(load)) {
                message = message.text(", from ").and(Message(vec![element]));
            }
        }
        message
    }

    /// Whether one of the open loops is empty whatever the data, as `1..K` is if `K` is the constant 1.
    pub(super) fn never_runs(&mut self) -> bool {
        self.builder.loops_below(0).into_iter().any(|over| {
            let count = self.graph().trip_count(over);
            self.graph().is(count, 0.0)
        })
    }

    /// Requires `holds` wherever the enclosing conditions do.
    pub(super) fn require(
        &mut self,
        holds: NodeId,
        source: &Source,
        message: impl FnOnce(&mut Self) -> Message,
    ) -> Outcome<()> {
        let (guard, graph) = (self.guard, &mut self.builder.graph);
        let holds = essential(graph, holds);
        // Data is judged whichever way a branch on the parameters goes.
        let exempt = graph.not(if graph.is_parametric(holds) { guard.full } else { guard.of_data });
        let holds = graph.or(exempt, holds);
        if graph.is(holds, 1.0) || self.never_runs() {
            return Ok(());
        }
        let parametric = self.graph().is_parametric(holds);
        let message = message(self);
        if let Some(iteration) = self.counterexample(holds) {
            let text = self.spelled_now(&message, &iteration);
            bail!(self, source, "{text}");
        }
        let statement = match self.fault.filter(|_| parametric) {
            Some(fault) => {
                let (zero, nan) = (self.graph().real(0.0), self.graph().real(f64::NAN));
                Statement::add(fault, Vec::new(), self.graph().select(holds, zero, nan))
            }
            None => Statement::Check { holds, note: self.note(message, !parametric) },
        };
        self.builder.push(statement);
        Ok(())
    }

    /// Adds a term to the log density wherever the enclosing conditions hold.
    pub(super) fn add_term(&mut self, term: NodeId, message: Message) {
        self.terms.push(term);
        let value = self.builder.graph.masked(self.guard.full, term);
        let note = self.note(message, false);
        self.builder.push(Statement::Term { value, note });
    }

    /// Says what the latest term holds of the prior and of its Jacobian.
    pub(super) fn note_parts(&mut self, parts: [NodeId; 2]) {
        let parts = parts.map(|part| self.builder.graph.masked(self.guard.full, part));
        self.sites.last_mut().expect("a term has a site").parts = Some(parts);
    }

    fn spelled_now(&mut self, message: &Message, iteration: &Iteration) -> String {
        let spell = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Number(node) => {
                let node = self.graph().substitute(*node, iteration);
                self.literal_value(node).map_or_else(|| self.length_text(node), |x| x.to_string())
            }
            Part::Element(argument, _) => format!("`{}`", self.arguments[*argument as usize].name),
        };
        message.0.iter().map(spell).collect()
    }

    fn note(&mut self, mut message: Message, on_data: bool) -> Note {
        for (k, (name, position)) in self.positions.iter().enumerate() {
            message = message
                .text(format!("{}{name} ", if k == 0 { " (" } else { ", " }))
                .number(*position);
        }
        if !self.positions.is_empty() {
            message = message.text(")");
        }
        let mut shown = Vec::new();
        let piece = |part: Part| match part {
            Part::Text(text) => Piece::Text(text),
            Part::Number(node) => {
                shown.push(node);
                if self.builder.graph.is_parametric(node) {
                    Piece::Parametric
                } else {
                    Piece::Number
                }
            }
            Part::Element(argument, position) => {
                shown.push(position);
                Piece::Element(argument)
            }
        };
        let message = message.0.into_iter().map(piece).collect();
        self.sites.push(Site {
            statement: self.statement.located(),
            on_data,
            message,
            parts: None,
        });
        Note { site: self.sites.len() as u32 - 1, shown }
    }
}
