//! Computes the elements of an array where they are loaded, if that does not repeat costly work.

use probity_autodiff::graph::{
    ArrayId, Binder, Block, Graph, LoopId, Map, Mode, NodeId, Op, Rewriter, Set, Statement, visit,
};

/// A formula with more operations than this is not repeated.
const CHEAP_NODES: usize = 12;
/// The longest chain of arrays that one call fuses.
const LONGEST_CHAIN: usize = 64;

/// The formula that one nest of loops fills a whole array with.
struct Definition {
    axes: Vec<LoopId>,
    element: NodeId,
}

pub fn fuse(graph: &mut Graph, mut block: Block) -> Block {
    for _ in 0..LONGEST_CHAIN {
        let mut survey = Survey::default();
        visit(&block, &mut |statement| {
            for &array in statement.outputs() {
                *survey.writes.entry(array).or_default() += 1;
            }
        });
        survey.block(graph, &block, &mut Vec::new());
        let Survey { mut definitions, uses, .. } = survey;
        definitions.retain(|array, definition| {
            uses.get(array).is_some_and(|uses| pays(graph, definition, uses))
        });
        // Fusing one array changes the uses of those that it loads, so it waits for them.
        let chosen: Set<Binder> = definitions.keys().copied().map(Binder::Array).collect();
        definitions.retain(|_, definition| !graph.depends_on_any(definition.element, &chosen));
        if definitions.is_empty() {
            break;
        }
        let rule = |graph: &mut Graph, node: NodeId| {
            let Op::Load(array) = graph.op(node) else { return node };
            definitions.get(&array).map_or(node, |Definition { axes, element }| {
                let indices: Vec<_> =
                    axes.iter().copied().zip(graph.operands(node).to_vec()).collect();
                graph.substitute(*element, &indices)
            })
        };
        block = Rewriter::new(rule).block(graph, &block);
    }
    block
}

#[derive(Default)]
struct Uses {
    loads: Set<NodeId>,
    /// Whether an element may be loaded many times over, or by a routine.
    repeated: bool,
}

fn pays(graph: &Graph, definition: &Definition, uses: &Uses) -> bool {
    let element = definition.element;
    let is_work = |node| {
        graph.is_parametric(node) && definition.axes.iter().any(|&axis| graph.varies(node, axis))
    };
    let mut work = graph.reachable(&[element], &is_work);
    work.retain(|&node| is_work(node) && !matches!(graph.op(node), Op::Load(_)));
    let is_cheap = work.len() <= CHEAP_NODES && !work.iter().any(|&node| graph.is_costly(node));
    !uses.loads.is_empty()
        && (work.is_empty() || !uses.repeated && (is_cheap || uses.loads.len() == 1))
}

#[derive(Default)]
struct Survey {
    writes: Map<ArrayId, usize>,
    /// The number of loops around each array's declaration.
    depths: Map<ArrayId, usize>,
    definitions: Map<ArrayId, Definition>,
    uses: Map<ArrayId, Uses>,
    seen: Set<(NodeId, Vec<LoopId>)>,
}

impl Survey {
    /// `open` holds the enclosing loops, each with what its statement brings into being.
    fn block(
        &mut self,
        graph: &mut Graph,
        block: &[Statement],
        open: &mut Vec<(LoopId, Set<Binder>)>,
    ) {
        for statement in block {
            let mut loops: Vec<LoopId> = open.iter().map(|(over, _)| *over).collect();
            for node in statement.nodes() {
                self.node(graph, node, &mut loops);
            }
            match statement {
                Statement::Declare(array) => drop(self.depths.insert(*array, open.len())),
                Statement::Write { array, index, value, mode: Mode::Set } => {
                    let nest = self.depths.get(array).map(|&depth| &open[depth..]);
                    let definition = nest
                        .filter(|_| self.writes[array] == 1)
                        .and_then(|nest| definition(graph, *array, index, *value, nest));
                    self.definitions.extend(definition.map(|definition| (*array, definition)));
                }
                Statement::For { over, body, .. } => {
                    open.push((*over, statement.binders()));
                    self.block(graph, body, open);
                    open.pop();
                }
                Statement::Call(call) => {
                    for input in &call.inputs {
                        self.uses.entry(*input).or_default().repeated = true;
                    }
                    self.block(graph, statement.body(), open);
                }
                _ => {}
            }
        }
    }

    fn node(&mut self, graph: &mut Graph, node: NodeId, loops: &mut Vec<LoopId>) {
        if !graph.is_parametric(node) || !self.seen.insert((node, loops.clone())) {
            return;
        }
        let operands = graph.operands(node).to_vec();
        match graph.op(node) {
            Op::Load(array) if let Some(&depth) = self.depths.get(&array) => {
                let mut steps_through = |&over: &LoopId| {
                    operands.iter().any(|&position| graph.offset_from(position, over).is_some())
                };
                let once = loops.iter().skip(depth).all(&mut steps_through);
                let uses = self.uses.entry(array).or_default();
                uses.loads.insert(node);
                uses.repeated |= !once;
            }
            Op::Reduce(_, over) => {
                // A sum is computed outside the loops that it does not depend on.
                let needed = loops.iter().rposition(|&outer| graph.varies(node, outer));
                let mut inner = loops[..needed.map_or(0, |last| last + 1)].to_vec();
                let is_local = |binder: &Binder| match binder {
                    Binder::Array(array) => self.depths.get(array).is_some_and(|&depth| depth > 0),
                    binder => matches!(binder, Binder::Var(_)),
                };
                if graph.binders(node).iter().any(is_local) {
                    inner.clone_from(loops);
                }
                inner.push(over);
                return self.node(graph, operands[0], &mut inner);
            }
            _ => {}
        }
        operands.into_iter().for_each(|operand| self.node(graph, operand, loops));
    }
}

fn definition(
    graph: &mut Graph,
    array: ArrayId,
    index: &[NodeId],
    element: NodeId,
    nest: &[(LoopId, Set<Binder>)],
) -> Option<Definition> {
    let mut axes = Vec::new();
    for (&position, &length) in index.iter().zip(&graph.array(array).shape.clone()) {
        let Op::Index(axis) = graph.op(position) else { return None };
        let bounds = graph.bounds(axis);
        let covers =
            graph.is(bounds.from, 0.0) && (bounds.to == length || graph.trip_count(axis) == length);
        axes.extend(covers.then_some(axis));
    }
    let local = &nest.first()?.1;
    let is_lost = |binder: &Binder| {
        *binder == Binder::Array(array)
            || !matches!(binder, Binder::Loop(_)) && local.contains(binder)
    };
    let is_whole = axes.len() == index.len()
        && axes.len() == nest.len()
        && nest.iter().all(|(over, _)| axes.contains(over));
    (is_whole && !graph.binders(element).iter().any(is_lost))
        .then_some(Definition { axes, element })
}
