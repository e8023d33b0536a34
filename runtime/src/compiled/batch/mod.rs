//! Interprets a generative program for many draws at once, which spreads the cost of interpreting.
//!
//! Each draw has a lane. A value is held once until it differs between lanes, so work on the data
//! alone is not repeated for each of them. Terms and checks are passed over.

mod call;
mod cells;
mod node;

use super::generative::Task;
use cells::Cells;
use probity_autodiff::graph::{ArrayId, Graph, Home, Host, LoopId, Mode, NodeId, Port, Statement};
use std::mem;
use std::ops::Range;

/// Stands for an outcome that has been neither given nor simulated. Arithmetic never makes this NaN.
pub const UNKNOWN: f64 = f64::from_bits(0x7ff8_0000_dead_beef);

pub fn is_unknown(value: f64) -> bool {
    value.to_bits() == UNKNOWN.to_bits()
}

/// Takes what a program writes to the variables of its result.
pub trait Sink {
    /// Whether the values of a column are worth computing.
    fn wants(&mut self, _column: usize) -> bool {
        true
    }

    /// Takes a column's value in each lane. NaN stands for no write.
    fn put(&mut self, column: usize, values: &[f64]);
}

/// What lasts from one batch to the next.
pub struct State {
    nodes: Vec<Cells>,
    vars: Vec<Cells>,
    arrays: Vec<Cells>,
    /// Each loop's index, and when it changed.
    indices: Vec<(f64, u64)>,
    clock: u64,
    /// How many reductions have run.
    reductions: u64,
}

impl State {
    pub fn new(graph: &Graph) -> Self {
        let (loops, vars, arrays) = graph.table_sizes();
        let [nodes, vars, arrays] =
            [graph.node_count(), vars, arrays].map(|count| vec![Cells::default(); count]);
        Self { nodes, vars, arrays, indices: vec![(0.0, 0); loops], clock: 1, reductions: 0 }
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}

/// A task on some draws.
pub struct Batch<'a> {
    task: &'a Task,
    graph: &'a Graph,
    host: &'a dyn Host,
    state: &'a mut State,
    draws: &'a [&'a [f64]],
    /// The first input of which an [`UNKNOWN`] element was read.
    pub unknown: Option<u32>,
}

impl<'a> Batch<'a> {
    /// There must be at least one draw. What earlier ones left in `state` is not used again.
    pub fn new(
        task: &'a Task,
        host: &'a dyn Host,
        state: &'a mut State,
        draws: &'a [&'a [f64]],
    ) -> Self {
        let (graph, now) = (&task.program.graph, state.tick());
        for variable in &task.program.variables {
            state.arrays[variable.array.number()].changed = now;
        }
        Self { task, graph, host, state, draws, unknown: None }
    }

    pub fn run(&mut self, block: &[Statement], sink: &mut dyn Sink) {
        for statement in block {
            match statement {
                Statement::Declare(array) => {
                    let described = self.graph.array(*array);
                    let size = described.shape.iter().map(|&length| self.single(length) as usize);
                    let (size, blank) =
                        (size.product(), if described.zeroed { 0.0 } else { f64::NAN });
                    let now = self.state.tick();
                    self.state.arrays[array.number()].reset(size, blank, now);
                }
                Statement::Read { var, array, index } => {
                    let mut found = mem::take(&mut self.state.vars[var.number()]);
                    self.fetch(*array, index, &mut found);
                    found.changed = self.state.tick();
                    self.state.vars[var.number()] = found;
                }
                Statement::Write { array, index, value, mode } => {
                    match self.graph.array(*array).home {
                        Home::Port(Port::Values, number) => {
                            self.report(number as usize, index, *value, sink)
                        }
                        _ => self.write(*array, index, *value, *mode == Mode::Add),
                    }
                }
                Statement::For { over, backwards, body } => {
                    let mut range = self.range(*over);
                    while let Some(index) =
                        if *backwards { range.next_back() } else { range.next() }
                    {
                        self.enter(*over, index);
                        self.run(body, sink);
                    }
                }
                Statement::Call(call) => self.call(call, sink),
                Statement::Term { .. } | Statement::Check { .. } => {}
            }
        }
    }

    pub fn range(&mut self, over: LoopId) -> Range<i64> {
        let bounds = self.graph.bounds(over);
        self.single(bounds.from) as i64..self.single(bounds.to) as i64
    }

    /// Sets the index of a loop.
    pub fn enter(&mut self, over: LoopId, index: i64) {
        self.state.indices[over.number()] = (index as f64, self.state.tick());
    }

    /// The position of an element in an array's memory, in one lane. `index` must be up to date.
    fn address(&mut self, array: ArrayId, index: &[NodeId], lane: usize) -> usize {
        let (described, mut address) = (self.graph.array(array), 0_usize);
        for (axis, position) in index.iter().enumerate() {
            let length = match described.home {
                _ if axis == 0 => 0,
                // The shape of a ragged variable is a count that the task no longer makes.
                Home::Port(_, number) => {
                    self.task.layout.variables[number as usize].axes[axis].length
                }
                _ => self.single(described.shape[axis]) as usize,
            };
            let position = self.state.nodes[position.number()].get(0, lane) as usize;
            address = address.saturating_mul(length).saturating_add(position);
        }
        address
    }

    /// The address, unless it differs between lanes.
    fn shared_address(&mut self, array: ArrayId, index: &[NodeId]) -> Option<usize> {
        let is_wide = self.update_all(index);
        (!is_wide).then(|| self.address(array, index, 0))
    }

    /// The elements of an input that nothing has been written to.
    fn untouched(&self, array: ArrayId) -> Option<&'a [f64]> {
        match self.graph.array(array).home {
            Home::Input(number) if self.state.arrays[array.number()].changed == 0 => {
                Some(&self.task.inputs.values[number as usize])
            }
            _ => None,
        }
    }

    fn element(&self, array: ArrayId, address: usize, lane: usize) -> f64 {
        match (self.graph.array(array).home, self.untouched(array)) {
            (Home::Port(_, number), _) => {
                let column = self.task.source(number as usize, address);
                column.map_or(f64::NAN, |column| self.draws[lane][column])
            }
            (_, Some(input)) => input.get(address).copied().unwrap_or(0.0),
            (_, None) => self.state.arrays[array.number()].get(address, lane),
        }
    }

    fn fetch(&mut self, array: ArrayId, index: &[NodeId], found: &mut Cells) {
        let (lanes, home) = (self.draws.len(), self.graph.array(array).home);
        match (self.shared_address(array, index), home) {
            (Some(address), Home::Port(_, number)) => {
                let column = self.task.source(number as usize, address);
                found.set_lanes(self.draws.iter().map(|draw| column.map_or(f64::NAN, |k| draw[k])));
            }
            (Some(address), _) => match self.state.arrays[array.number()].lanes(address) {
                Some(values) => found.set_lanes(values.iter().copied()),
                None => found.set(self.element(array, address, 0)),
            },
            (None, _) => found.set_lanes((0..lanes).map(|lane| {
                let address = self.address(array, index, lane);
                self.element(array, address, lane)
            })),
        }
        self.watch(home, found.values());
    }

    fn watch(&mut self, home: Home, read: &[f64]) {
        if let (Home::Input(number), None) = (home, self.unknown) {
            self.unknown = read.iter().any(|&value| is_unknown(value)).then_some(number);
        }
    }

    fn write(&mut self, array: ArrayId, index: &[NodeId], value: NodeId, adds: bool) {
        let (lanes, is_wide) = (self.draws.len(), self.update(value));
        let shared = self.shared_address(array, index);
        // A reduction in the index may have run over a loop that the value depends on.
        self.update(value);
        let combine = |old: &mut f64, new: f64| *old = if adds { *old + new } else { new };
        let mut memory = mem::take(&mut self.state.arrays[array.number()]);
        if is_wide || shared.is_none() {
            memory.widen(lanes);
        }
        match shared {
            Some(address) => {
                let (olds, new) = (memory.element_mut(address), &self.state.nodes[value.number()]);
                match new.lanes(0) {
                    Some(news) => {
                        olds.iter_mut().zip(news).for_each(|(old, &new)| combine(old, new))
                    }
                    None => olds.iter_mut().for_each(|old| combine(old, new.get(0, 0))),
                }
            }
            None => (0..lanes).for_each(|lane| {
                if let Some(old) =
                    memory.element_mut(self.address(array, index, lane)).get_mut(lane)
                {
                    combine(old, self.state.nodes[value.number()].get(0, lane));
                }
            }),
        }
        memory.changed = self.state.tick();
        self.state.arrays[array.number()] = memory;
    }

    /// Hands a write to the caller. A simulated outcome also takes the place of an unknown one.
    fn report(&mut self, variable: usize, index: &[NodeId], value: NodeId, sink: &mut dyn Sink) {
        let (task, lanes) = (self.task, self.draws.len());
        self.update_all(index);
        let address = self.address(task.program.variables[variable].array, index, 0);
        let Some(column) = task.target(variable, address).filter(|&column| sink.wants(column))
        else {
            return;
        };
        self.update(value);
        sink.put(column, self.state.nodes[value.number()].spread(lanes));
        let Some(array) = task.feeds[variable] else { return };
        let (untouched, now) = (self.untouched(array), self.state.tick());
        let memory = &mut self.state.arrays[array.number()];
        if let Some(input) = untouched {
            memory.assign(input, now);
        }
        memory.widen(lanes);
        memory.changed = now;
        let simulated = self.state.nodes[value.number()].spread(lanes);
        for (old, &new) in memory.element_mut(address).iter_mut().zip(simulated) {
            if is_unknown(*old) && !new.is_nan() {
                *old = new;
            }
        }
    }
}
