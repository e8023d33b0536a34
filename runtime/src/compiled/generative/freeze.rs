//! Keeps what a model sums over its rows, such as `x.mean()`, at its value on the fitted data.
//!
//! Each such value is computed on the fitted data and becomes one more input. The number of rows,
//! where it is used as a real, is such a sum too.

use super::slice::{filling, loaded, read_by, retain};
use super::task::{generative, rewrite};
use crate::Error;
use crate::compiled::RoutineHost;
use crate::compiled::inputs::Inputs;
use probity_autodiff::graph::{
    Array, ArrayId, Binder, Block, Graph, Home, LoopId, Map, NodeId, Op, Program, Purpose, Routine,
    Rule, Set, Stage, Statement, Type, visit,
};
use std::ops::ControlFlow;

/// The lengths that count a model's rows: those of the first axes of its outcomes.
pub struct RowLengths {
    /// The sizes in them, less those that count groups.
    pub cells: Set<ArrayId>,
    literals: Vec<NodeId>,
}

impl RowLengths {
    pub fn of(fitted: &Inputs) -> Result<Self, Error> {
        let whole = generative(fitted)?;
        let (graph, variables) =
            (&whole.program.graph, whole.program.variables.iter().zip(&whole.remarks));
        let outcomes = variables.filter(|(_, remark)| remark.purpose == Purpose::Seen);
        let mut lengths: Vec<NodeId> =
            outcomes.filter_map(|(v, _)| Some(v.axes.first()?.length)).collect();
        let sizes = (0..fitted.labels.len()).map(|size| Inputs::cell(fitted.blueprint, size));
        let plain = sizes.filter(|&cell| !fitted.counts_groups(cell));
        let plain: Vec<Home> = plain.map(|cell| Home::Input(cell as u32)).collect();
        let mut cells = loaded(graph, &lengths);
        cells.retain(|&cell| plain.contains(&graph.array(cell).home));
        lengths.retain(|&length| graph.constant(length).is_some());
        Ok(Self { cells, literals: lengths })
    }

    /// Whether a length changes with the number of rows.
    pub fn moves(&self, graph: &Graph, length: NodeId) -> bool {
        self.cells.iter().any(|&cell| graph.depends(length, Binder::Array(cell)))
    }

    fn counts(&self, graph: &Graph, length: NodeId) -> bool {
        self.moves(graph, length) || self.literals.contains(&length)
    }

    pub fn runs_over(&self, graph: &Graph, over: LoopId) -> bool {
        self.counts(graph, graph.bounds(over).to)
    }

    pub fn shapes(&self, graph: &Graph, array: ArrayId) -> bool {
        graph.array(array).shape.iter().any(|&length| self.counts(graph, length))
    }
}

pub struct Frozen {
    pub program: Program,
    /// Inputs that stand for sums whose fitted values do not fit the new data.
    pub lost: Set<ArrayId>,
}

struct Freezer<'a> {
    rows: &'a RowLengths,
    sizes: Set<Binder>,
    /// What is there for the whole of a run.
    lasting: Set<Binder>,
    /// The statements that compute the sums, and the array that takes each.
    fills: Block,
    tables: Set<ArrayId>,
    /// For each load that stands for a number of rows, that number.
    counts: Map<NodeId, NodeId>,
    /// What stands for a sum that cannot be kept, unless such sums are left as they are.
    lost: Option<ArrayId>,
}

impl Freezer<'_> {
    /// A load from a table of the node's values, by the loops that it depends on.
    fn tabulated(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        let loops: Vec<LoopId> = graph.loops_of(node).collect();
        let is_fixed = |binder: &Binder| self.lasting.contains(binder);
        let fits = |binder: &Binder| match *binder {
            Binder::Loop(over) => {
                let ends = [graph.bounds(over).from, graph.bounds(over).to];
                !self.rows.runs_over(graph, over)
                    && ends.iter().all(|&end| graph.binders(end).iter().all(is_fixed))
            }
            _ => is_fixed(binder),
        };
        if !graph.binders(node).iter().all(fits) {
            return self.lost.map(|lost| graph.load(lost, Vec::new()));
        }
        let shape = loops.iter().map(|&over| graph.trip_count(over)).collect();
        let index: Vec<NodeId> = loops.iter().map(|&over| graph.iteration(over)).collect();
        let table = graph.new_array(Array::new("fitted", shape, Stage::Data));
        self.fills.extend([
            Statement::Declare(table),
            Statement::set(table, index.clone(), node).inside(&loops),
        ]);
        self.tables.insert(table);
        Some(graph.load(table, index))
    }
}

impl Rule for Freezer<'_> {
    fn before(&mut self, graph: &mut Graph, node: NodeId) -> Option<NodeId> {
        if graph.is_parametric(node) {
            return None;
        }
        let is_count = graph.binders(node).iter().all(|binder| self.sizes.contains(binder));
        match graph.op(node) {
            Op::Reduce(_, over) if self.rows.runs_over(graph, over) => self.tabulated(graph, node),
            _ if !is_count => None,
            _ if graph.ty(node) == Type::Real && self.rows.moves(graph, node) => {
                let load = self.tabulated(graph, node)?;
                self.counts.insert(load, node);
                Some(load)
            }
            _ => Some(node),
        }
    }
}

/// The generative program with its sums over the rows of `fitted` added to `inputs`. Unless
/// `rows_differ`, a sum that cannot be tabulated is left to be computed again.
pub fn freeze(fitted: &Inputs, inputs: &mut Inputs, rows_differ: bool) -> Result<Frozen, Error> {
    let (whole, rows) = (generative(fitted)?, RowLengths::of(fitted)?);
    let (mut program, original) = (whole.program.clone(), &whole.program);
    let input = |number: usize| {
        let mut arrays = original.graph.arrays();
        arrays.find(|(_, array)| array.home == Home::Input(number as u32)).map(|(id, _)| id)
    };
    let cells = (0..fitted.labels.len()).map(|size| Inputs::cell(fitted.blueprint, size));
    let resized = cells.clone().filter(|&cell| fitted.values[cell] != inputs.values[cell]);
    let resized: Set<ArrayId> = resized.filter_map(input).collect();
    let outermost = original.block.iter().filter(|statement| statement.body().is_empty());
    let given = (0..fitted.values.len()).filter_map(input).map(Binder::Array);
    let unkept = program.graph.new_array(Array::new("lost", Vec::new(), Stage::Data));
    let freezer = Freezer {
        rows: &rows,
        sizes: cells.filter_map(input).map(Binder::Array).collect(),
        lasting: outermost.flat_map(Statement::binders).chain(given).collect(),
        fills: Block::new(),
        tables: totals(original, &rows),
        counts: Map::default(),
        lost: rows_differ.then_some(unkept),
    };
    let is_moved = |statement: &Statement| match statement {
        Statement::Declare(array) => freezer.tables.contains(array),
        _ => statement.outputs().iter().any(|array| freezer.tables.contains(array)),
    };
    program.block = retain(&program.block, &|statement| !is_moved(statement));
    let Freezer { fills, tables, counts, .. } = rewrite(&mut program, freezer);
    restore_dimensions(&mut program.block, &counts);

    let host = RoutineHost::new(fitted.blueprint.outside).renumbered(&whole.outside);
    let (block, _) =
        filling(&program.graph, &[original.block.as_slice(), &fills].concat(), &tables);
    let mut interpreter = fitted.interpreter(&program.graph, &host);
    let _ = interpreter.run(&block, &mut |_| ControlFlow::Continue(()));
    let found: Vec<_> =
        tables.iter().map(|&table| (table, interpreter.contents(table).to_vec())).collect();
    let mut lost = Set::from_iter([unkept]);
    for (table, values) in found.into_iter().chain([(unkept, vec![f64::NAN])]) {
        let sizes = loaded(&program.graph, &program.graph.array(table).shape);
        lost.extend((!sizes.is_disjoint(&resized)).then_some(table));
        program.graph.array_mut(table).home = Home::Input(inputs.values.len() as u32);
        inputs.values.push(values);
    }
    Ok(Frozen { program, lost })
}

/// The data arrays that are made from the rows, have none themselves, and are read only once they
/// are complete. One that is read on the way is the state of a recurrence, which starts again.
fn totals(program: &Program, rows: &RowLengths) -> Set<ArrayId> {
    let Program { graph, block, .. } = program;
    let written: Vec<_> = block.iter().map(Statement::written).collect();
    let is_total = |&array: &ArrayId| {
        let end =
            written.iter().rposition(|arrays| arrays.contains(&array)).map_or(0, |last| last + 1);
        let mut is_plain = end > 0;
        visit(&block[..end], &mut |statement| {
            let has_siblings =
                statement.outputs().len() > 1 && statement.outputs().contains(&array);
            is_plain &= !(has_siblings || read_by(statement).contains(&array));
        });
        let has_rows = |binder: &Binder| matches!(*binder, Binder::Array(other) if rows.shapes(graph, other) || rows.cells.contains(&other));
        is_plain && filling(graph, block, &Set::from_iter([array])).1.iter().any(has_rows)
    };
    let declared = |statement: &Statement| match *statement {
        Statement::Declare(array) if graph.array(array).stage != Stage::Parameter => Some(array),
        _ => None,
    };
    block
        .iter()
        .filter_map(declared)
        .filter(|&array| !rows.shapes(graph, array))
        .filter(is_total)
        .collect()
}

/// A routine takes its dimensions as reals, and those must follow the new rows.
fn restore_dimensions(block: &mut Block, counts: &Map<NodeId, NodeId>) {
    for statement in block {
        if let Statement::Call(call) = statement {
            let dimensions = if matches!(call.routine, Routine::Draw(_)) { 2..3 } else { 0..3 };
            for scalar in call.scalars.iter_mut().take(dimensions.end).skip(dimensions.start) {
                *scalar = *counts.get(scalar).unwrap_or(scalar);
            }
        }
        statement.body_mut().into_iter().for_each(|body| restore_dimensions(body, counts));
    }
}
