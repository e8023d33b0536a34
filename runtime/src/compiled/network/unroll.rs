//! Runs a program on its data with the parameters left unknown, which writes its network out.

use super::{Builder, Id, Network, Operation, Scalar, Terms};
use crate::compiled::RoutineHost;
use crate::compiled::inputs::Inputs;
use crate::compiled::layout::Layout;
use Scalar::{Known, Opaque};
use probity_autodiff::Primitive::{Div, Max, Min, Mul, Sub, Trunc};
use probity_autodiff::graph::{
    ArrayId, Binder, Call, Graph, Home, Host, LoopId, Mode, NodeId, Op, Port, Program, Reduction,
    Routine, Statement,
};
use std::ops::Range;

/// The network of a program, and the nodes of these columns of a draw. `None` if it would have more
/// than `room` operands, or if the density goes through a routine that has no scalar form.
///
/// The leaves are the position, and then the centring if the program has one.
pub fn unroll(
    program: &Program,
    inputs: &Inputs,
    layout: &Layout,
    columns: &[usize],
    room: usize,
) -> Option<(Network, Vec<Id>)> {
    let (graph, dim, outside) = (&program.graph, layout.dim(), inputs.blueprint.outside);
    let is_centred = program.coordinates.iter().any(|span| span.centring.is_some());
    let leaves = |start: usize, span: u32| {
        layout.coordinates[span as usize].clone().map(|k| Scalar::Node((start + k) as Id)).collect()
    };
    let contents = |home| match home {
        Home::Input(number) => inputs.values[number as usize].iter().map(|&x| Known(x)).collect(),
        Home::Port(Port::Position, span) => leaves(0, span),
        Home::Port(Port::Centring, span) => leaves(dim, span),
        Home::Port(Port::Anchor, span) => leaves(2 * dim, span),
        Home::Port(Port::Values, span) => {
            vec![Known(f64::NAN); layout.columns[span as usize].len()]
        }
        _ => Vec::new(),
    };
    let (loops, vars, arrays) = graph.table_sizes();
    let mut unroller = Unroller {
        graph,
        host: RoutineHost::new(outside),
        builder: Builder::new(if is_centred { 3 * dim } else { dim }, outside, room),
        terms: Terms::default(),
        memory: graph.arrays().map(|(_, array)| contents(array.home)).collect(),
        cache: vec![(Opaque, 0); graph.node_count()],
        indices: vec![(Opaque, 0); loops],
        vars: vec![(Opaque, 0); vars],
        writes: vec![0; arrays],
        clock: 1,
    };
    for (node, &value) in program.measures().into_iter().zip(&layout.measures) {
        unroller.cache[node.number()] = (Known(value), u64::MAX);
    }
    unroller.run(&program.block);
    let Unroller { builder, terms, memory, .. } = unroller;
    let draw = program.variables.iter().zip(&layout.columns);
    let draw = draw.flat_map(|(variable, span)| &memory[variable.array.number()][..span.len()]);
    let draw: Vec<Scalar> = draw.copied().collect();
    let kept: Vec<Scalar> = columns.iter().map(|&column| draw[column]).collect();
    if builder.is_full() { None } else { builder.finish(terms, &kept) }
}

/// Like the graph's interpreter, it computes a node again once something under it has changed.
struct Unroller<'a> {
    graph: &'a Graph,
    host: RoutineHost<'a>,
    builder: Builder,
    terms: Terms,
    memory: Vec<Vec<Scalar>>,
    /// Each node, index and variable, and when it was last set.
    cache: Vec<(Scalar, u64)>,
    indices: Vec<(Scalar, u64)>,
    vars: Vec<(Scalar, u64)>,
    writes: Vec<u64>,
    clock: u64,
}

impl Unroller<'_> {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn value(&mut self, id: NodeId) -> Scalar {
        let (graph, (cached, when)) = (self.graph, self.cache[id.number()]);
        let changed = |binder: &Binder| match *binder {
            Binder::Loop(over) => self.indices[over.number()].1,
            Binder::Var(var) => self.vars[var.number()].1,
            Binder::Array(array) => self.writes[array.number()],
        };
        if when > 0 && graph.binders(id).iter().all(|binder| changed(binder) <= when) {
            return cached;
        }
        let operands = graph.operands(id);
        let value = match graph.op(id) {
            Op::Real(_) | Op::Int(_) | Op::Bool(_) => graph.constant(id).map_or(Opaque, Known),
            Op::Index(over) => self.indices[over.number()].0,
            Op::Var(var) => self.vars[var.number()].0,
            Op::Load(array) => self.fetch(array, operands, 0),
            Op::Apply(primitive) => self.node(Operation::Apply(primitive), operands),
            Op::Integer(op) => self.node(Operation::Integer(op), operands),
            Op::Compare(comparison) => self.node(Operation::Compare(comparison), operands),
            Op::Not => {
                let truth = self.value(operands[0]);
                self.builder.apply(Sub, &[Known(1.0), truth])
            }
            Op::And => self.connect(Min, 0.0, operands),
            Op::Or => self.connect(Max, 1.0, operands),
            Op::Select => match self.value(operands[0]) {
                Known(mask) => self.value(operands[if mask == 0.0 { 2 } else { 1 }]),
                _ => self.node(Operation::Pick, &[operands[0], operands[2], operands[1]]),
            },
            Op::ToReal => self.value(operands[0]),
            Op::ToInt if graph.is_whole(operands[0]) => self.value(operands[0]),
            Op::ToInt => self.node(Operation::Apply(Trunc), operands),
            Op::Reduce(reduction, over) => self.reduce(reduction, over, operands[0]),
            Op::Outside { function, .. } => match function.try_into() {
                Ok(function) => self.node(Operation::Outside(function), operands),
                Err(_) => Opaque,
            },
        };
        self.cache[id.number()] = (value, self.clock);
        value
    }

    fn node(&mut self, operation: Operation, operands: &[NodeId]) -> Scalar {
        let operands: Vec<Scalar> = operands.iter().map(|&operand| self.value(operand)).collect();
        self.builder.node(operation, &operands)
    }

    /// Joins two truth values, of which one that is `decisive` leaves the other unread.
    fn connect(
        &mut self,
        join: probity_autodiff::Primitive,
        decisive: f64,
        sides: &[NodeId],
    ) -> Scalar {
        match [self.value(sides[0]), self.value(sides[1])] {
            [Known(truth), _] | [_, Known(truth)] if truth == decisive => Known(decisive),
            [Known(_), other] | [other, Known(_)] => other,
            both => self.builder.apply(join, &both),
        }
    }

    /// A length or a bound, which the data fixes.
    fn whole(&mut self, id: NodeId) -> i64 {
        if let Known(value) = self.value(id) { value as i64 } else { 0 }
    }

    fn range(&mut self, over: LoopId) -> Range<i64> {
        let bounds = self.graph.bounds(over);
        self.whole(bounds.from)..self.whole(bounds.to)
    }

    fn reduce(&mut self, reduction: Reduction, over: LoopId, body: NodeId) -> Scalar {
        let (outer, _) = self.indices[over.number()];
        let each = self.range(over).map(|index| {
            self.indices[over.number()] = (Known(index as f64), self.tick());
            self.value(body)
        });
        let parts: Vec<Scalar> = each.collect();
        self.indices[over.number()] = (outer, self.tick());
        let is_sum = reduction == Reduction::Sum;
        self.builder.node(if is_sum { Operation::Sum } else { Operation::Ceiling }, &parts)
    }

    /// The length of the first of an array's last `axes`.
    fn length(&mut self, array: ArrayId, axes: usize) -> usize {
        let shape = &self.graph.array(array).shape;
        self.whole(shape[shape.len() - axes]).max(0) as usize
    }

    /// An element by its last positions, where the earlier ones come to `row`.
    fn fetch(&mut self, array: ArrayId, index: &[NodeId], row: usize) -> Scalar {
        let Some((&first, rest)) = index.split_first() else {
            return self.memory[array.number()].get(row).copied().unwrap_or(Known(0.0));
        };
        let length = self.length(array, index.len());
        match self.value(first) {
            Known(position) => self.fetch(array, rest, row * length + position as usize),
            _ if self.builder.is_full() => Opaque,
            choice => {
                let each = (0..length.max(1)).map(|k| self.fetch(array, rest, row * length + k));
                let operands: Vec<Scalar> = [choice].into_iter().chain(each).collect();
                self.builder.node(Operation::Pick, &operands)
            }
        }
    }

    fn write(&mut self, array: ArrayId, index: &[NodeId], value: NodeId, mode: Mode) {
        let (mut address, mut value) = (Some(0), self.value(value));
        for (k, &position) in index.iter().enumerate() {
            let length = self.length(array, index.len() - k);
            address = match self.value(position) {
                Known(position) => address.map(|row| row * length + position as usize),
                _ => None,
            };
        }
        self.writes[array.number()] = self.tick();
        let memory = &mut self.memory[array.number()];
        let Some(address) = address else { return memory.fill(Opaque) };
        memory.resize(memory.len().max(address + 1), Known(0.0));
        if mode != Mode::Set {
            value = self.builder.apply(probity_autodiff::Primitive::Add, &[memory[address], value]);
        }
        memory[address] = value;
    }

    fn run(&mut self, block: &[Statement]) {
        for statement in block {
            match statement {
                &Statement::Declare(array) => {
                    let axes = 1..=self.graph.array(array).shape.len();
                    let size = axes.map(|axes| self.length(array, axes)).product();
                    self.memory[array.number()] = vec![Known(0.0); size];
                    self.writes[array.number()] = self.tick();
                }
                Statement::Read { var, array, index } => {
                    self.vars[var.number()] = (self.fetch(*array, index, 0), self.tick());
                }
                Statement::Write { array, index, value, mode } => {
                    self.write(*array, index, *value, *mode)
                }
                Statement::For { over, backwards, body } => {
                    let mut range = self.range(*over);
                    while let Some(index) =
                        if *backwards { range.next_back() } else { range.next() }
                        && !self.builder.is_full()
                    {
                        self.indices[over.number()] = (Known(index as f64), self.tick());
                        self.run(body);
                    }
                }
                Statement::Call(call) => self.call(call),
                Statement::Term { value, .. } => {
                    let term = self.value(*value);
                    self.builder.add(&mut self.terms, term, 1.0);
                }
                Statement::Check { holds, .. } if self.graph.is_parametric(*holds) => {
                    let sides = [self.value(*holds), Known(f64::NEG_INFINITY), Known(0.0)];
                    let term = self.builder.node(Operation::Pick, &sides);
                    self.builder.add(&mut self.terms, term, 1.0);
                }
                Statement::Check { .. } => {}
            }
        }
    }

    fn call(&mut self, call: &Call) {
        let scalars: Vec<Scalar> = call.scalars.iter().map(|&scalar| self.value(scalar)).collect();
        let inputs: Vec<_> =
            call.inputs.iter().map(|array| self.memory[array.number()].clone()).collect();
        let sizes: Vec<usize> =
            call.outputs.iter().map(|array| self.memory[array.number()].len()).collect();
        let known = |values: &Vec<Scalar>| -> Option<Vec<f64>> {
            values.iter().map(|&value| if let Known(x) = value { Some(x) } else { None }).collect()
        };
        let numbers: Option<Vec<_>> = [&scalars].into_iter().chain(&inputs).map(known).collect();
        let outputs = match (call.routine, numbers, known(&scalars).as_deref()) {
            (_, Some(numbers), _) if call.system.is_none() => {
                let mut outputs: Vec<_> = sizes.iter().map(|&size| vec![0.0; size]).collect();
                let inputs: Vec<&[f64]> = numbers[1..].iter().map(Vec::as_slice).collect();
                let mut slices: Vec<&mut [f64]> =
                    outputs.iter_mut().map(Vec::as_mut_slice).collect();
                self.host.call(call, &numbers[0], &inputs, &mut slices, &mut |_, _| {});
                outputs.into_iter().map(|output| output.into_iter().map(Known).collect()).collect()
            }
            (Routine::MatrixProduct, _, Some(&[_, inner, columns])) => {
                let (inner, columns) = (inner as usize, columns as usize);
                let element = |at| {
                    self.dot(
                        &inputs[0][at / columns * inner..][..inner],
                        &inputs[1],
                        at % columns,
                        columns,
                    )
                };
                vec![(0..sizes[0]).map(element).collect()]
            }
            (Routine::SolveLower, _, Some(&[n, columns])) => {
                vec![self.solve_lower(&inputs[0], &inputs[1], n as usize, columns as usize)]
            }
            _ => sizes.iter().map(|&size| vec![Opaque; size]).collect::<Vec<_>>(),
        };
        for (array, output) in call.outputs.iter().zip(outputs) {
            (self.memory[array.number()], self.writes[array.number()]) = (output, self.tick());
        }
    }

    /// A row times the top of one column of a matrix that is `width` wide.
    fn dot(&mut self, row: &[Scalar], matrix: &[Scalar], column: usize, width: usize) -> Scalar {
        let pairs = row.iter().zip(matrix.iter().skip(column).step_by(width));
        let products: Vec<Scalar> =
            pairs.map(|(&a, &b)| self.builder.apply(Mul, &[a, b])).collect();
        self.builder.node(Operation::Sum, &products)
    }

    fn solve_lower(
        &mut self,
        lower: &[Scalar],
        right: &[Scalar],
        n: usize,
        width: usize,
    ) -> Vec<Scalar> {
        let mut solution = Vec::new();
        for at in 0..n * width {
            let row = &lower[at / width * n..][..=at / width];
            let earlier = self.dot(&row[..at / width], &solution, at % width, width);
            let rest = self.builder.apply(Sub, &[right[at], earlier]);
            solution.push(self.builder.apply(Div, &[rest, row[at / width]]));
        }
        solution
    }
}
