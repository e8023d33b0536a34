//! From a syntax tree to the graph, with the types worked out on the way.
//!
//! Functions and closures are lowered in place at each use. An `if` lowers both sides, and masks
//! their effects by its condition.

/// Reports an error at a source, and returns.
macro_rules! bail {
    ($lower:expr, $source:expr, $($message:tt)*) => {
        return Err($lower.diagnostics.error($source, format!($($message)*)))
    };
}

mod argument;
mod array;
mod call;
mod centring;
mod coordinates;
mod custom;
mod density;
mod discrete;
mod distribution;
mod draw;
mod expression;
mod flow;
mod generative;
mod hidden_markov;
mod literal;
mod mathematics;
mod matrix;
mod observation;
mod ode;
mod parameter;
mod place;
mod requirement;
mod scope;
mod sequence;
mod shape;
mod signature;
mod simulation;
mod statement;
mod value;
mod variable;

pub use call::Outside;
pub use scope::Definition;

use crate::check::{Diagnostics, Outcome, Reported};
use crate::syntax::Source;
use crate::syntax::ast::{Items, Model};
use flow::{Guard, UserLoop};
use generative::Notes;
use probity_autodiff::graph::{
    Argument, ArrayId, Binder, Builder, Coordinates, Graph, Map, NodeId, Program, Role, Site, Size,
    Statement, Variable, live_arrays,
};
use proc_macro2::Ident;
use scope::{Names, Scope};
use std::collections::BTreeMap;
use value::Value;

/// What a model's text is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// The log density of a position, and the draw that the position stands for.
    Density,
    /// The same, with no prior centred.
    AsWritten,
    /// The position of a draw.
    Inverse,
    /// What a draw says of the observations: their log likelihood, and others in their place.
    Generative,
}

/// A model in the graph, and what its Rust interface needs.
pub struct Lowered {
    pub program: Program,
    pub arguments: Vec<Argument>,
    pub sizes: Vec<Size>,
    pub outside: Vec<Outside>,
    /// The name and attributes of each variable's field in a draw.
    pub fields: Vec<(Ident, proc_macro2::TokenStream)>,
    pub definitions: Vec<Definition>,
    /// For each random or kept value, the arguments and variables that it directly depends on.
    pub parents: BTreeMap<String, (Role, Names)>,
    pub notes: Option<Notes>,
}

/// What a `let mut` turns out to need, from what is assigned to it later.
#[derive(Clone, Copy, Default, PartialEq)]
struct Promotion {
    parametric: bool,
    real: bool,
}

/// Lowers a model, again for as long as that teaches something about its mutable values.
pub fn lower(
    model: &Model,
    items: &Items,
    reading: Reading,
    diagnostics: &Diagnostics,
) -> Outcome<Lowered> {
    let mut promotions = Vec::new();
    loop {
        let found = Diagnostics::default();
        let mut lower = Lower::new(model, items, reading, &found, promotions.clone());
        let status = lower.model(model);
        promotions.resize(lower.promotions.len(), Promotion::default());
        if lower.promotions != promotions {
            promotions = lower.promotions;
            continue;
        }
        let lowered = lower.finish(status);
        if reading == Reading::Generative {
            // What cannot be drawn from is no mistake until someone asks for a simulation.
            return status.map(|()| lowered);
        }
        let status = status.and(found.status());
        diagnostics.absorb(found);
        return status.map(|()| lowered);
    }
}

struct Lower<'a> {
    builder: Builder,
    items: &'a Items,
    reading: Reading,
    diagnostics: &'a Diagnostics,
    scope: Scope<'a>,
    /// The statement that is being lowered.
    statement: Source,
    guard: Guard,
    loops: Vec<UserLoop>,
    /// The positions that a message about this point should mention.
    positions: Vec<(String, NodeId)>,
    /// The functions and constants that are being lowered, outermost first.
    inlining: Vec<String>,
    /// What the parameters of the current function are reported under.
    prefix: String,
    /// The name that the current `let` binds, and whether it is kept.
    binding: Option<(String, bool)>,
    /// Where `~` has no meaning, what this place is called.
    sealed: Option<&'static str>,
    /// Inside a right-hand side, the cell that a failed check makes NaN.
    fault: Option<ArrayId>,
    /// Whether a density is only asked for, so that bad arguments give NaN and reject nothing.
    querying: bool,
    /// The names that the open blocks will declare further on.
    upcoming: Vec<&'a Ident>,
    /// The arguments and variables behind every name looked up since this was last taken.
    mentioned: Names,
    constants: Map<String, Outcome<Value<'a>>>,
    /// The elements of each array that is written as a list of constants.
    literals: Map<ArrayId, Vec<f64>>,
    promotions: Vec<Promotion>,
    mutables: usize,
    solves: u32,
    steps: usize,
    /// How many expressions are being lowered, one inside the other.
    nesting: usize,
    /// Set once the model has been found too large.
    exhausted: Option<Reported>,
    /// Results that have no derivative, and what to say if the density reads one.
    barred: Vec<(ArrayId, Source, &'static str)>,
    /// Parameters with an improper prior.
    flat: Vec<(ArrayId, Ident)>,
    /// The terms of the current side of an `if`.
    terms: Vec<NodeId>,
    arguments: Vec<Argument>,
    sizes: Vec<Size>,
    coordinates: Vec<Coordinates>,
    variables: Vec<Variable>,
    sites: Vec<Site>,
    outside: Vec<Outside>,
    fields: Vec<(Ident, proc_macro2::TokenStream)>,
    definitions: Vec<Definition>,
    parents: BTreeMap<String, (Role, Names)>,
    notes: Option<Notes>,
}

impl<'a> Lower<'a> {
    fn new(
        model: &Model,
        items: &'a Items,
        reading: Reading,
        diagnostics: &'a Diagnostics,
        promotions: Vec<Promotion>,
    ) -> Self {
        let mut builder = Builder::default();
        Self {
            notes: (reading == Reading::Generative).then(|| Notes::new(&mut builder.graph)),
            guard: Guard::always(&mut builder.graph),
            builder,
            items,
            reading,
            diagnostics,
            promotions,
            statement: (&model.name).into(),
            scope: Scope::default(),
            loops: Vec::new(),
            positions: Vec::new(),
            inlining: Vec::new(),
            prefix: String::new(),
            binding: None,
            sealed: None,
            fault: None,
            querying: false,
            upcoming: Vec::new(),
            mentioned: Names::new(),
            constants: Map::default(),
            literals: Map::default(),
            nesting: 0,
            mutables: 0,
            solves: 0,
            steps: 0,
            exhausted: None,
            barred: Vec::new(),
            flat: Vec::new(),
            terms: Vec::new(),
            arguments: Vec::new(),
            sizes: Vec::new(),
            coordinates: Vec::new(),
            variables: Vec::new(),
            sites: Vec::new(),
            outside: Vec::new(),
            fields: Vec::new(),
            definitions: Vec::new(),
            parents: BTreeMap::new(),
        }
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.builder.graph
    }

    fn model(&mut self, model: &'a Model) -> Outcome<()> {
        model.signature?;
        self.signature(&model.arguments);
        let value = self.block(&model.body)?;
        self.warn_of_unused(&model.arguments);
        model.body.tail.as_ref().map_or(Ok(()), |tail| self.discard(&value, &tail.source))
    }

    fn finish(mut self, status: Outcome<()>) -> Lowered {
        let (mut graph, block) = self.builder.finish();
        discrete::put_last(&mut graph, &mut self.coordinates);
        if status.is_ok() && !(self.barred.is_empty() && self.flat.is_empty()) {
            let is_term = |statement: &Statement| matches!(statement, Statement::Term { .. });
            let live = live_arrays(&graph, &block, &is_term);
            let is_live = |array: &ArrayId| live.contains(&Binder::Array(*array));
            for (_, source, message) in self.barred.iter().filter(|(array, ..)| is_live(array)) {
                self.diagnostics.error(source, *message);
            }
            for (_, name) in self.flat.iter().filter(|(array, _)| !is_live(array)) {
                let message = format!(
                    "`{name}` has a `Flat` prior and the density never reads it, so it has no posterior; use it, or give it a proper prior"
                );
                self.diagnostics.error(name, message);
            }
        }
        let Self {
            coordinates,
            variables,
            sites,
            arguments,
            sizes,
            outside,
            fields,
            definitions,
            parents,
            ..
        } = self;
        let program = Program { graph, block, coordinates, variables, sites };
        Lowered {
            program,
            arguments,
            sizes,
            outside,
            fields,
            definitions,
            parents,
            notes: self.notes,
        }
    }
}
