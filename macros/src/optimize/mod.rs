//! From a model's density, as it was written, to the blocks that are emitted.
//!
//! The work that the data decides is split off first. In what remains, a node that is not
//! parametric is a pure function of loop indices and of finished data, so it can be computed ahead.

mod cost;
mod fuse;
mod hoist;
mod logarithms;
mod loops;
mod memory;
mod passes;
mod prune;
mod recurrence;
mod rows;
mod separate;
mod sums;
mod terms;

pub use hoist::hoist;
pub use passes::Passes;
pub use prune::prune;

use loops::SharedLoops;
use probity_autodiff::graph::{
    Array, ArrayId, Block, Graph, Home, Map, NodeId, Port, Program, Rewriter, Stage, Statement,
    reverse, simplify,
};

/// How often the passes that feed each other run, at most.
const ROUNDS: usize = 6;

/// The blocks of a compiled model.
pub struct Plan {
    pub graph: Graph,
    /// Runs once, on the data.
    pub prepare: Block,
    /// Adds the log density to `target`, and its derivatives to the gradient's port.
    pub gradient: Block,
    /// Adds only the log density.
    pub density: Block,
    pub target: ArrayId,
    /// The gradients of the prior and of its Jacobian, each with its own target, on plain numbers.
    pub parts: [(Block, ArrayId); 2],
    pub values: Block,
    pub standardise: Block,
    /// A rough time for one gradient, in nanoseconds.
    pub cost: NodeId,
}

pub fn plan(program: &Program, passes: Passes) -> Plan {
    let mut graph = program.graph.clone();
    let [target, parts @ ..] = ["target", "prior", "jacobian"]
        .map(|name| graph.new_array(Array::new(name, Vec::new(), Stage::Parameter).zeroed()));
    let (prepare, block) =
        separate::separate(&mut graph, &program.block, &program.sites, target, parts);
    let loops = SharedLoops::default();
    let mut optimiser = Optimiser { graph, prepare, target, passes, loops };
    let (density, gradient) = optimiser.densities(program, block.clone());
    let values = optimiser.filling(&[Port::Values], block.clone());
    let standardise =
        optimiser.filling(&[Port::Standard, Port::Location, Port::LnScale], block.clone());
    // Few programs call these, so they get only the passes that cost little to compile.
    optimiser.passes =
        Passes { unroll: false, recurrences: false, rows: false, logarithms: false, ..passes };
    let parts = parts.map(|part| {
        optimiser.target = part;
        (optimiser.densities(program, block.clone()).1, part)
    });
    let Optimiser { mut graph, prepare, .. } = optimiser;
    let cost = cost::nanoseconds(&mut graph, &gradient);
    Plan { graph, prepare, gradient, density, target, parts, values, standardise, cost }
}

struct Optimiser {
    graph: Graph,
    prepare: Block,
    target: ArrayId,
    passes: Passes,
    loops: SharedLoops,
}

impl Optimiser {
    /// Only what the target and these ports need.
    fn pruned(&self, block: Block, ports: &[Port]) -> Block {
        let is_result = |&array: &ArrayId| match self.graph.array(array).home {
            Home::Port(port, _) => ports.contains(&port),
            _ => array == self.target && ports == [Port::Gradient],
        };
        prune(&self.graph, block, &|statement| statement.outputs().iter().any(is_result))
    }

    /// Turns memory into pure values for as long as that gets anywhere.
    fn purified(&mut self, block: Block, ports: &[Port]) -> Block {
        let (passes, target) = (self.passes, self.target);
        let mut block = self.pruned(block, ports);
        for round in 0..ROUNDS {
            let (before, graph) = (block.clone(), &mut self.graph);
            // An array that is filled by a loop written out can no longer be fused.
            if passes.unroll && round > 0 {
                block = loops::unroll(graph, block);
            }
            block = self.loops.share(graph, block, 0);
            if passes.forward {
                block = memory::forward(graph, &block);
            }
            if passes.recurrences {
                block = recurrence::carry(graph, block);
            }
            if passes.sums {
                block = loops::accumulate(graph, block, target);
            }
            block = self.pruned(block, ports);
            if passes.fuse {
                block = fuse::fuse(&mut self.graph, block);
            }
            if passes.simplify {
                block = Rewriter::new(simplify::simplified).block(&mut self.graph, &block);
            }
            block = self.pruned(block, ports);
            if round > 0 && block == before {
                break;
            }
        }
        block
    }

    fn hoisted(&mut self, block: Block) -> Block {
        match self.passes.hoist {
            true => hoist(&mut self.graph, block, Stage::Parameter, &mut self.prepare),
            false => block,
        }
    }

    fn filling(&mut self, ports: &[Port], block: Block) -> Block {
        let block = self.purified(block, ports);
        let block = self.hoisted(block);
        Rewriter::new(simplify::expanded).block(&mut self.graph, &block)
    }

    /// The log density alone, and with its gradient.
    fn densities(&mut self, program: &Program, block: Block) -> (Block, Block) {
        let (passes, target, ports) = (self.passes, self.target, [Port::Gradient]);
        let mut block = self.purified(block, &ports);
        if passes.recurrences {
            block = recurrence::split(&mut self.graph, block, target);
            block = self.purified(block, &ports);
        }
        if passes.sums {
            block = self.regrouped(block);
        }
        block = loops::open_sums(&mut self.graph, block, target);
        block = self.hoisted(block);
        let gradient = self.differentiated(program, &block);
        (self.finished(block), self.finished(gradient))
    }

    fn finished(&mut self, mut block: Block) -> Block {
        let (passes, target, ports) = (self.passes, self.target, [Port::Gradient]);
        if passes.forward {
            block = memory::forward(&mut self.graph, &block);
        }
        block = self.pruned(block, &ports);
        if passes.simplify {
            block = Rewriter::new(simplify::simplified).block(&mut self.graph, &block);
        }
        block = Rewriter::new(simplify::expanded).block(&mut self.graph, &block);
        if passes.logarithms {
            block = logarithms::as_products(&mut self.graph, block);
        }
        [vec![Statement::Declare(target)], block].concat()
    }

    fn differentiated(&mut self, program: &Program, block: &[Statement]) -> Block {
        let graph = &mut self.graph;
        let mut adjoints = Map::default();
        for (span, coordinates) in (0..).zip(&program.coordinates) {
            let shape = graph.array(coordinates.position).shape.clone();
            let adjoint = Array::new(&format!("d_{}", coordinates.name), shape, Stage::Parameter);
            let adjoint = graph.new_array(adjoint.at(Home::Port(Port::Gradient, span)));
            adjoints.insert(coordinates.position, adjoint);
        }
        let derivatives = reverse(graph, block, Some(self.target), adjoints);
        self.prepare.extend(derivatives.prepare);
        loops::rename_locals(graph, derivatives.block)
    }
}
