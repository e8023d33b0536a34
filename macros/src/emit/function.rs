//! The blocks that are open while a function is written, and where each value belongs among them.

use super::memory::Storage;
use super::staging::Staging;
use probity_autodiff::graph::{ArrayId, Binder, Graph, LoopId, Map, NodeId, Set, Statement};

/// What all of a model's functions have in common.
pub struct Shared {
    pub graph: Graph,
    pub staging: Staging,
    /// Where each span of coordinates starts in a position, and each variable in a draw.
    pub coordinates: Vec<NodeId>,
    pub variables: Vec<NodeId>,
    /// How many of the workspace's buffers are taken.
    pub buffers: usize,
    pub vectorise: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Computes values on data; the other styles look them up.
    Preparing,
    /// On plain numbers.
    Plain,
    /// Generic over the lanes `_L`, whose token is `_k`.
    Lanes,
}

/// A loop whose iterations run in lanes. In it, `_live` masks the `_left` that exist.
#[derive(Clone)]
pub struct Vector {
    pub over: LoopId,
    /// A value that depends on any of these differs between the lanes.
    pub varying: Set<Binder>,
}

#[derive(Default)]
pub struct Scope {
    pub code: String,
    /// A value that depends on any of these cannot be computed further out.
    pub binders: Set<Binder>,
    /// The names of values, as they are and spread over the lanes.
    pub names: Map<(NodeId, bool), String>,
    pub over: Option<LoopId>,
    pub vector: Option<Vector>,
    /// Whether this is a closure that a solver calls, and so is compiled without vector instructions.
    pub is_system: bool,
}

pub struct Function<'a> {
    pub shared: &'a mut Shared,
    pub style: Style,
    pub scopes: Vec<Scope>,
    pub storage: Map<ArrayId, Storage>,
    /// Bindings that need nothing but the arguments.
    pub opening: String,
    first_buffer: usize,
    names: usize,
}

impl<'a> Function<'a> {
    pub fn new(shared: &'a mut Shared, style: Style) -> Self {
        let (first_buffer, scopes) = (shared.buffers, vec![Scope::default()]);
        let (storage, opening) = Default::default();
        Self { shared, style, scopes, storage, opening, first_buffer, names: 0 }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.shared.graph
    }

    pub fn body(mut self, block: &[Statement]) -> String {
        self.block(block);
        self.finish()
    }

    pub fn finish(self) -> String {
        let (first, end) = (self.first_buffer, self.shared.buffers);
        let (count, mut start) = (end - first, String::new());
        if count > 0 {
            let names: String = (first..end).map(|k| format!("_w{k},")).collect();
            start += &format!(
                "let [{names}] = __p::access::buffers::<{count}>(&mut _work.arrays, {first});\n"
            );
        }
        if self.style != Style::Preparing {
            start += &format!(
                "let _numbers = &_data.numbers[..{}];\n",
                self.shared.staging.numbers.len()
            );
        }
        [start.as_str(), &self.opening, &self.scopes[0].code].concat()
    }

    pub fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the outermost scope is never closed")
    }

    pub fn line(&mut self, line: &str) {
        self.scope().code.extend([line, "\n"]);
    }

    /// Gives the value of an expression a name.
    pub fn bind(&mut self, expression: &str) -> String {
        self.names += 1;
        let name = format!("_v{}", self.names);
        self.line(&format!("let {name} = {expression};"));
        name
    }

    /// The code that `write` makes in a new scope. It may add to the scopes around it too.
    pub fn within(&mut self, scope: Scope, write: impl FnOnce(&mut Self)) -> String {
        self.scopes.push(scope);
        write(self);
        self.scopes.pop().map(|scope| scope.code).unwrap_or_default()
    }

    /// The outermost scope in which a node can be computed.
    pub fn depth_of(&self, node: NodeId) -> usize {
        let binds = |scope: &Scope| self.shared.graph.depends_on_any(node, &scope.binders);
        self.scopes.iter().rposition(binds).unwrap_or(0)
    }

    /// The name of a value, which `expression` spells in its own scope the first time.
    pub fn placed(
        &mut self,
        key: (NodeId, bool),
        expression: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let depth = self.depth_of(key.0);
        if let Some(name) = self.scopes[depth].names.get(&key) {
            return name.clone();
        }
        let inner = self.scopes.split_off(depth + 1);
        let expression = expression(self);
        let name = self.bind(&expression);
        self.scope().names.insert(key, name.clone());
        self.scopes.extend(inner);
        name
    }

    pub fn vector(&self) -> Option<&Vector> {
        self.scopes.iter().find_map(|scope| scope.vector.as_ref())
    }

    /// Whether a node differs between the lanes.
    pub fn is_wide(&self, node: NodeId) -> bool {
        self.vector().is_some_and(|vector| self.shared.graph.depends_on_any(node, &vector.varying))
    }

    pub fn is_in_system(&self) -> bool {
        self.scopes.iter().any(|scope| scope.is_system)
    }

    pub fn has_lanes(&self) -> bool {
        self.style == Style::Lanes && !self.is_in_system()
    }

    pub fn open_loops(&self) -> Vec<LoopId> {
        self.scopes.iter().filter_map(|scope| scope.over).collect()
    }
}
