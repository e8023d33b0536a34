//! The values that every draw reports.

use super::scope::Names;
use super::{Lower, Reading};
use crate::check::Outcome;
use crate::syntax::ast::Let;
use probity_autodiff::Primitive;
use probity_autodiff::graph::{
    Array, ArrayId, Element, Extent, Home, LoopId, NodeId, Port, Range, Role, Stage, Statement,
    Variable, View,
};
use proc_macro2::Ident;

/// The part of a variable that the current iteration of the enclosing loops fills.
pub struct Reported {
    pub name: String,
    array: ArrayId,
    pub prefix: Vec<NodeId>,
}

impl Lower<'_> {
    pub(super) fn variable(
        &mut self,
        declaration: &Let,
        name: &Ident,
        role: Role,
        element: Element,
        shape: &[NodeId],
    ) -> Outcome<Reported> {
        self.require_unsealed(
            &name.into(),
            if role == Role::Kept { "`pub let`" } else { "a parameter" },
        )?;
        let full = format!("{}{}", self.prefix, name.to_string().trim_start_matches("r#"));
        let field = if self.prefix.is_empty() {
            name.clone()
        } else {
            Ident::new(&full.replace('.', "_"), name.span())
        };
        if name == "_" || self.fields.iter().any(|(other, _)| *other == field) {
            let advice = if self.prefix.is_empty() {
                "give this one another name"
            } else {
                "bind each call of its function to a name of its own"
            };
            bail!(
                self,
                name,
                "each value in a draw needs a name of its own, and `{full}` is taken; {advice}"
            );
        }
        self.fields.push((field, declaration.attributes.clone()));
        Ok(self.new_variable(full, role, element, &self.loops.clone(), shape))
    }

    /// A variable with an axis for each of these open loops, and then this shape.
    pub(super) fn new_variable(
        &mut self,
        full: String,
        role: Role,
        element: Element,
        loops: &[LoopId],
        shape: &[NodeId],
    ) -> Reported {
        let zero = self.graph().int(0);
        let (mut axes, mut prefix) = (Vec::new(), Vec::new());
        for &over in loops {
            let (first, count) = (self.graph().bounds(over).from, self.graph().trip_count(over));
            axes.push(
                self.extent(count, if self.builder.depth_of(&[first]) == 0 { first } else { zero }),
            );
            prefix.push(self.graph().iteration(over));
        }
        axes.extend(shape.iter().map(|&length| self.extent(length, zero)).collect::<Vec<_>>());
        let lengths = axes.iter().map(|axis| axis.length).collect();
        let home = Home::Port(Port::Values, self.variables.len() as u32);
        let array = self.graph().new_array(Array::new(&full, lengths, Stage::Parameter).at(home));
        self.variables.push(Variable { name: full.clone(), element, role, array, axes });
        Reported { name: full, array, prefix }
    }

    /// An axis that is long enough for every iteration.
    fn extent(&mut self, mut length: NodeId, first: NodeId) -> Extent {
        if self.builder.depth_of(&[length]) > 0 {
            let longest = self.counter("longest");
            let (so_far, length_now) =
                (self.builder.read(longest, Vec::new()), self.graph().as_real(length));
            let greater = self.graph().apply(Primitive::Max, &[so_far, length_now]);
            self.builder.push(Statement::set(longest, Vec::new(), greater));
            length = self.final_count(longest);
        }
        Extent { text: self.length_text(length), size: self.size_number(length), length, first }
    }

    /// A count that starts from zero before any loop.
    pub(super) fn counter(&mut self, name: &str) -> ArrayId {
        let cell = Array {
            whole: true,
            range: Range::NON_NEGATIVE,
            ..Array::new(name, Vec::new(), Stage::Data).zeroed()
        };
        self.builder.at_depth(0, |builder| builder.declare(cell))
    }

    /// What a counter holds when the data has been gone through.
    pub(super) fn final_count(&mut self, counter: ArrayId) -> NodeId {
        let total = self.graph().load(counter, Vec::new());
        self.graph().as_int(total)
    }

    /// Puts a value into the draw. Where the statement does not run, the draw holds NaN.
    pub(super) fn record(&mut self, variable: &Reported, view: &View) {
        if self.reading != Reading::Inverse {
            let graph = &mut self.builder.graph;
            let (real, absent) = (graph.as_real(view.element), graph.real(f64::NAN));
            let view = View {
                element: graph.select(self.guard.full, real, absent),
                axes: view.axes.clone(),
            };
            let copy = self.builder.copying(variable.array, &variable.prefix, &view);
            self.builder.push(copy);
        }
    }

    /// The part of a variable in a draw that is being read back.
    pub(super) fn recorded(&mut self, variable: &Reported) -> View {
        let whole = self.graph().view(variable.array);
        self.graph().part(&whole, &variable.prefix)
    }

    /// Notes what a variable depends on, and returns it as the only parent of whatever reads it.
    pub(super) fn note_parents(&mut self, name: &str, role: Role, mut parents: Names) -> Names {
        parents.remove(name);
        self.parents.entry(name.to_owned()).or_insert((role, Names::new())).1.extend(parents);
        self.mentioned.insert(name.to_owned());
        Names::from([name.to_owned()])
    }
}
