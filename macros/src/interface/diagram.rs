//! A model's variables as a directed graph, for Graphviz to draw.

use crate::lower::Lowered;
use crate::syntax::ast::Model;
use probity_autodiff::graph::Role;
use std::collections::BTreeSet;

/// Parameters are ellipses, observations are shaded, kept values are boxes, and other data is text.
pub fn dot(model: &Model, lowered: &Lowered) -> String {
    let mut text = format!("digraph \"{}\" {{\n", super::plain(&model.name));
    let all = &lowered.parents;
    let names: BTreeSet<&String> =
        all.values().flat_map(|(_, parents)| parents).chain(all.keys()).collect();
    for name in names {
        let look = match all.get(name).map(|(role, _)| role) {
            Some(Role::Parameter) => "shape=ellipse",
            Some(Role::Observed) => "shape=ellipse, style=filled",
            Some(Role::Kept) => "shape=box",
            None => "shape=plaintext",
        };
        text += &format!("    \"{name}\" [{look}];\n");
    }
    for (name, (_, parents)) in all {
        text.extend(parents.iter().map(|parent| format!("    \"{parent}\" -> \"{name}\";\n")));
    }
    text + "}\n"
}
