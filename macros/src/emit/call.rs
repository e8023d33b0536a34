//! Calls of the routines that are compiled once for all models.

use super::function::{Function, Scope};
use probity_autodiff::graph::{Binder, Call, Routine, System};

impl Function<'_> {
    pub fn call(&mut self, call: &Call) {
        let closure =
            call.system.as_ref().map(|system| self.closure(system, call.reverse.is_some()));
        let scalars: Vec<String> = call.scalars.iter().map(|&scalar| self.value(scalar)).collect();
        let inputs: Vec<String> =
            call.inputs.iter().map(|&array| self.slice(array, false)).collect();
        let outputs: Vec<String> =
            call.outputs.iter().map(|&array| self.slice(array, true)).collect();
        let [scalars, inputs, outputs] = [scalars, inputs, outputs].map(|list| list.join(", "));
        let operands = format!("&[{scalars}], &[{inputs}], &mut [{outputs}]");
        let text = match (call.routine, &call.reverse) {
            (Routine::Ode { record, stiff }, reverse) => {
                let method = if reverse.is_some() { "pull_back" } else { "solve" };
                let states = self.graph().constant(call.scalars[0]).unwrap_or(0.0);
                format!(
                    "{method}::<{states}, {stiff}>({record}, {operands}, {})",
                    closure.unwrap_or_default()
                )
            }
            (Routine::Draw(family), _) => format!("draw({family}, {operands}, _rng)"),
            (routine, Some(needed)) => {
                format!("reverse({}, &{needed:?}, {operands})", spelled(routine))
            }
            (routine, None) => format!("call({}, {operands})", spelled(routine)),
        };
        let routines = if self.is_in_system() { "inner_routines" } else { "routines" };
        self.line(&format!("_work.{routines}.{text};"));
    }

    /// A right-hand side or its pull-back.
    fn closure(&mut self, system: &System, is_reverse: bool) -> String {
        let types: &[&str] = match is_reverse {
            true => &["f64", "&[f64]", "&[f64]", "&[f64]", "&mut [f64]", "&mut [f64]"],
            false => &["f64", "&[f64]", "&[f64]", "&mut [f64]"],
        };
        let lent = system.lent.iter().zip(types);
        let parameters: String =
            lent.map(|(array, ty)| format!("_a{}: {ty}, ", array.number())).collect();
        let written = system.body.iter().flat_map(|statement| statement.written());
        let binders = system.lent.iter().copied().chain(written).map(Binder::Array).collect();
        let scope = Scope { binders, is_system: true, ..Scope::default() };
        let body = self.within(scope, |this| this.block(&system.body));
        format!("#[inline(always)] |{parameters}| {{\n{body}}}")
    }
}

fn spelled(routine: Routine) -> String {
    format!("__p::Routine::{routine:?}")
}
