//! Runs a graph as it stands, with no planning, so that it can judge the passes and the emitter.
//!
//! A node is computed when a statement asks for it, and again whenever something that it depends on
//! has changed. Only the side of a `select` that is taken is computed.

use super::{
    ArrayId, Binder, Call, Graph, Layout, LoopId, Mode, NodeId, Note, Op, Reduction, Statement,
    System,
};
use std::mem;
use std::ops::ControlFlow;

/// A term or a check, as it is run.
pub struct Event<'a> {
    /// The site that it comes from.
    pub site: u32,
    /// The term; for a check, 0 if it holds and minus infinity if not.
    pub value: f64,
    /// Computes the values that the site's text refers to.
    pub shown: &'a mut dyn FnMut() -> Vec<f64>,
}

/// A right-hand side: fills or adds to the last slices from the first.
pub type SystemFunction<'a> = &'a mut dyn FnMut(&[&[f64]], &mut [&mut [f64]]);

/// What the interpreter leaves to its caller.
pub trait Host {
    /// Runs a routine.
    fn call(
        &self,
        call: &Call,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
        system: SystemFunction<'_>,
    );

    /// One output of an outside function.
    fn outside(&self, function: u32, output: u32, arguments: &[f64]) -> f64;
}

/// The state of a run.
pub struct Interpreter<'a> {
    graph: &'a Graph,
    host: &'a dyn Host,
    /// The contents of each array. Those that no statement declares are the caller's to fill.
    memory: Vec<std::borrow::Cow<'a, [f64]>>,
    /// Each node's value, and when it was computed.
    cache: Vec<(f64, u64)>,
    /// Each index and variable, and when it changed.
    indices: Vec<(f64, u64)>,
    vars: Vec<(f64, u64)>,
    array_changes: Vec<u64>,
    clock: u64,
}

type Listener<'a> = &'a mut dyn FnMut(Event<'_>) -> ControlFlow<()>;

impl<'a> Interpreter<'a> {
    /// An interpreter with empty arrays.
    pub fn new(graph: &'a Graph, host: &'a dyn Host) -> Self {
        let (loops, vars, arrays) = graph.table_sizes();
        Self {
            graph,
            host,
            memory: vec![Default::default(); arrays],
            cache: vec![(0.0, 0); graph.node_count()],
            indices: vec![(0.0, 0); loops],
            vars: vec![(0.0, 0); vars],
            array_changes: vec![0; arrays],
            clock: 1,
        }
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Replaces the contents of an array.
    pub fn fill(&mut self, array: ArrayId, values: impl Into<std::borrow::Cow<'a, [f64]>>) {
        self.memory[array.number()] = values.into();
        self.array_changes[array.number()] = self.tick();
    }

    /// Fixes the value of a node, before anything has been computed from it.
    pub fn pin(&mut self, node: NodeId, value: f64) {
        self.cache[node.number()] = (value, u64::MAX);
    }

    /// The contents of an array.
    pub fn contents(&self, array: ArrayId) -> &[f64] {
        &self.memory[array.number()]
    }

    /// The value of a node; truth values are 0 and 1.
    pub fn value(&mut self, id: NodeId) -> f64 {
        let graph = self.graph;
        let (cached, when) = self.cache[id.number()];
        let changed = |binder: &Binder| match *binder {
            Binder::Loop(over) => self.indices[over.number()].1,
            Binder::Var(var) => self.vars[var.number()].1,
            Binder::Array(array) => self.array_changes[array.number()],
        };
        if when > 0 && graph.binders(id).iter().all(|binder| changed(binder) <= when) {
            return cached;
        }
        let operands = graph.operands(id);
        let mut operand = |k: usize| self.value(operands[k]);
        let value = match graph.op(id) {
            Op::Real(_) | Op::Int(_) | Op::Bool(_) => graph.constant(id).unwrap_or(f64::NAN),
            Op::Index(over) => self.indices[over.number()].0,
            Op::Var(var) => self.vars[var.number()].0,
            Op::Load(array) => self.fetch(array, operands),
            Op::Apply(primitive) => {
                let mut arguments = [0.0; 6];
                (0..operands.len()).for_each(|k| arguments[k] = operand(k));
                primitive.value(&arguments[..operands.len()])
            }
            Op::Integer(op) => op.value(operand(0) as i64, operand(1) as i64) as f64,
            Op::Compare(comparison) => f64::from(comparison.holds(operand(0), operand(1))),
            Op::Not => 1.0 - operand(0),
            Op::And => f64::from(operand(0) != 0.0 && operand(1) != 0.0),
            Op::Or => f64::from(operand(0) != 0.0 || operand(1) != 0.0),
            Op::Select => {
                let side = if operand(0) == 0.0 { 2 } else { 1 };
                operand(side)
            }
            Op::ToReal => operand(0),
            Op::ToInt => operand(0) as i64 as f64,
            Op::Reduce(reduction, over) => self.reduce(reduction, over, operands[0]),
            Op::Outside { function, output } => {
                let arguments = self.values(operands);
                self.host.outside(function, output, &arguments)
            }
        };
        self.cache[id.number()] = (value, self.clock);
        value
    }

    /// The values of several nodes.
    pub fn values(&mut self, nodes: &[NodeId]) -> Vec<f64> {
        nodes.iter().map(|&node| self.value(node)).collect()
    }

    fn range(&mut self, over: LoopId) -> std::ops::Range<i64> {
        let bounds = self.graph.bounds(over);
        self.value(bounds.from) as i64..self.value(bounds.to) as i64
    }

    fn reduce(&mut self, reduction: Reduction, over: LoopId, body: NodeId) -> f64 {
        let (outer, _) = self.indices[over.number()];
        let terms = self.range(over).map(|index| {
            self.indices[over.number()] = (index as f64, self.tick());
            self.value(body)
        });
        let result = match reduction {
            Reduction::Sum => terms.fold(0.0, |sum, term| sum + term),
            Reduction::Ceiling => terms.fold(f64::NEG_INFINITY, f64::max),
        };
        self.indices[over.number()] = (outer, self.tick());
        result
    }

    fn address(&mut self, array: ArrayId, index: &[NodeId]) -> usize {
        let array = self.graph.array(array);
        let mut address = index.first().map_or(0, |&first| self.value(first) as usize);
        for (&position, &length) in index.iter().zip(&array.shape).skip(1) {
            let (position, length) = (self.value(position) as usize, self.value(length) as usize);
            address = match array.layout {
                Layout::Tiled => (address & !7) * length + position * 8 + (address & 7),
                _ => address * length + position,
            };
        }
        address
    }

    fn fetch(&mut self, array: ArrayId, index: &[NodeId]) -> f64 {
        let address = self.address(array, index);
        self.memory[array.number()].get(address).copied().unwrap_or(0.0)
    }

    /// Runs statements, telling `listener` of every term and check, until it says to stop.
    pub fn run(&mut self, block: &[Statement], listener: Listener<'_>) -> ControlFlow<()> {
        for statement in block {
            match statement {
                Statement::Declare(array) => {
                    let described = self.graph.array(*array);
                    let mut lengths = self.values(&described.shape);
                    if described.layout == Layout::Tiled {
                        lengths[0] += 8.0;
                    }
                    // Reading what was never written should show.
                    let blank = if described.zeroed { 0.0 } else { f64::NAN };
                    let mut memory = mem::take(&mut self.memory[array.number()]).into_owned();
                    memory.clear();
                    memory.resize(lengths.iter().map(|&length| length as usize).product(), blank);
                    self.fill(*array, memory);
                }
                Statement::Read { var, array, index } => {
                    self.vars[var.number()] = (self.fetch(*array, index), self.tick());
                }
                Statement::Write { array, index, value, mode } => {
                    self.write(*array, index, *value, *mode)
                }
                Statement::For { over, backwards, body } => {
                    let mut range = self.range(*over);
                    while let Some(index) =
                        if *backwards { range.next_back() } else { range.next() }
                    {
                        self.indices[over.number()] = (index as f64, self.tick());
                        self.run(body, listener)?;
                    }
                }
                Statement::Call(call) => self.call(call),
                Statement::Term { value, note } => {
                    let value = self.value(*value);
                    self.tell(value, note, listener)?;
                }
                Statement::Check { holds, note } => {
                    let value = self.value(*holds).ln();
                    self.tell(value, note, listener)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn tell(&mut self, value: f64, note: &Note, listener: Listener<'_>) -> ControlFlow<()> {
        listener(Event { site: note.site, value, shown: &mut || self.values(&note.shown) })
    }

    fn write(&mut self, array: ArrayId, index: &[NodeId], value: NodeId, mode: Mode) {
        let (address, value) = (self.address(array, index), self.value(value));
        let value = match mode {
            Mode::AddLog(weight) => match (self.value(weight), self.graph.array(array).layout) {
                (0.0, _) => 0.0,
                (weight, Layout::LnSum) => weight * value.ln(),
                (weight, _) => weight * value.ln_1p(),
            },
            _ => value,
        };
        let memory = self.memory[array.number()].to_mut();
        if address >= memory.len() {
            memory.resize(address + 1, 0.0);
        }
        memory[address] = if mode == Mode::Set { value } else { memory[address] + value };
        self.array_changes[array.number()] = self.tick();
    }

    fn call(&mut self, call: &Call) {
        let scalars = self.values(&call.scalars);
        let inputs: Vec<_> =
            call.inputs.iter().map(|array| self.memory[array.number()].clone()).collect();
        let mut outputs: Vec<_> = call
            .outputs
            .iter()
            .map(|array| mem::take(&mut self.memory[array.number()]).into_owned())
            .collect();
        let input_slices: Vec<&[f64]> = inputs.iter().map(AsRef::as_ref).collect();
        let mut output_slices: Vec<&mut [f64]> =
            outputs.iter_mut().map(Vec::as_mut_slice).collect();
        let host = self.host;
        host.call(call, &scalars, &input_slices, &mut output_slices, &mut |given, results| {
            if let Some(system) = &call.system {
                self.system(system, given, results);
            }
        });
        for (&array, values) in call.outputs.iter().zip(outputs) {
            self.fill(array, values);
        }
    }

    fn system(&mut self, system: &System, given: &[&[f64]], results: &mut [&mut [f64]]) {
        let slices = given.iter().copied().chain(results.iter().map(|result| &**result));
        for (&array, values) in system.lent.iter().zip(slices) {
            self.fill(array, values.to_vec());
        }
        let _ = self.run(&system.body, &mut |_| ControlFlow::Continue(()));
        for (&array, result) in system.lent[given.len()..].iter().zip(results) {
            result.copy_from_slice(&self.contents(array)[..result.len()]);
        }
    }
}
