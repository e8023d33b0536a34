//! Moves values on data out of the functions that sample, into numbers and tables made beforehand.

use super::function::{Function, Style};
use probity_autodiff::graph::{
    Array, ArrayId, Block, Graph, Layout, LoopId, Map, NodeId, Op, Stage, Statement, Type,
};

/// What the preparation has to make.
#[derive(Default)]
pub struct Staging {
    pub block: Block,
    pub numbers: Vec<NodeId>,
    pub arrays: Vec<ArrayId>,
    /// The arrays that become columns of positions, and their lengths.
    pub columns: Vec<(ArrayId, NodeId)>,
    tables: Map<(NodeId, Nest), Table>,
}

/// The loops that number a table's rows, and those that number the entries of a row.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Nest {
    rows: Vec<LoopId>,
    across: Vec<LoopId>,
    /// Whether the last loop over rows runs in lanes.
    in_lanes: bool,
}

#[derive(Clone)]
struct Table {
    array: ArrayId,
    index: Vec<NodeId>,
    rows: NodeId,
}

/// The place of an item in a list, which gains it if need be.
pub fn slot<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// An array of these values.
pub fn list(graph: &mut Graph, nodes: &[NodeId], block: &mut Block) -> ArrayId {
    let length = graph.int(nodes.len() as i64);
    let array = graph.new_array(Array::new("list", vec![length], Stage::Data));
    block.push(Statement::Declare(array));
    for (k, &node) in (0..).zip(nodes) {
        block.push(Statement::set(array, vec![graph.int(k)], graph.as_real(node)));
    }
    array
}

impl Staging {
    pub fn after(block: Block) -> Self {
        Self { block, ..Self::default() }
    }

    fn table(&mut self, graph: &mut Graph, node: NodeId, nest: Nest) -> Table {
        if let Some(known) = self.tables.get(&(node, nest.clone())) {
            return known.clone();
        }
        let alignment = if nest.in_lanes && nest.rows.len() > 1 { 8 } else { 1 };
        let rows = graph.numbering(&nest.rows, alignment, &mut self.block);
        let (mut shape, mut index, mut layout) =
            (vec![rows.count], vec![rows.position], Layout::Plain);
        if !nest.across.is_empty() {
            let across = graph.numbering(&nest.across, 1, &mut self.block);
            shape.push(across.count);
            index.push(across.position);
            layout = Layout::Tiled;
        }
        let whole = graph.ty(node) != Type::Real;
        let array = Array { layout, whole, ..Array::new("table", shape, Stage::Data) };
        let (array, value) = (graph.new_array(array), graph.as_real(node));
        let fill =
            Statement::set(array, index.clone(), value).inside(&nest.across).inside(&nest.rows);
        self.block.extend([Statement::Declare(array), fill]);
        let table = Table { array, index, rows: rows.count };
        self.tables.insert((node, nest), table.clone());
        table
    }
}

impl Function<'_> {
    /// The expression that looks a value on data up, unless it is better computed in place.
    pub fn staged(&mut self, node: NodeId) -> Option<String> {
        let graph = &self.shared.graph;
        if self.style == Style::Preparing || graph.is_parametric(node) {
            return None;
        }
        let ty = graph.ty(node);
        if graph.loops_of(node).next().is_none() {
            let number = format!("_numbers[{}]", slot(&mut self.shared.staging.numbers, node));
            return Some(match ty {
                Type::Real => number,
                Type::Int => format!("{number} as i64"),
                Type::Bool => format!("{number} != 0.0"),
            });
        }
        self.deserves_table(node).then(|| {
            let Table { array, index, .. } = self.table(node);
            let entry = self.graph().load(array, index);
            let typed = self.graph().as_type(ty, entry);
            self.value(typed)
        })
    }

    fn deserves_table(&mut self, node: NodeId) -> bool {
        let (is_wide, graph) = (self.is_wide(node), &self.shared.graph);
        let operands = graph.operands(node).to_vec();
        match graph.op(node) {
            Op::Index(_) | Op::ToInt | Op::ToReal | Op::Not => false,
            Op::Load(array) => is_wide && self.run(array, &operands).is_none(),
            Op::Integer(_) if !is_wide => false,
            Op::Compare(_) if operands.iter().any(|&side| graph.constant(side).is_some()) => false,
            _ => {
                // A table must not be larger than the data that it is made from.
                let loops = graph.loops_of(node).count();
                let is_as_large = |&part: &NodeId| {
                    matches!(graph.op(part), Op::Load(_)) && graph.loops_of(part).count() >= loops
                };
                loops == 1
                    || graph.is_costly(node)
                    || graph.reachable(&[node], &|_| true).iter().any(is_as_large)
            }
        }
    }

    fn nest(&self, node: NodeId) -> Nest {
        let (used, mut rows) = (self.shared.graph.enclosing_loops(&[node]), self.open_loops());
        rows.retain(|over| used.contains(over));
        let vector =
            self.vector().and_then(|vector| rows.iter().position(|&over| over == vector.over));
        let across = rows.split_off(vector.map_or(rows.len(), |place| place + 1));
        Nest { rows, across, in_lanes: vector.is_some() }
    }

    fn table(&mut self, node: NodeId) -> Table {
        let nest = self.nest(node);
        self.shared.staging.table(&mut self.shared.graph, node, nest)
    }

    /// A column of these positions and the current row in it, if no inner loop changes them.
    pub fn column(&mut self, positions: NodeId) -> Option<(String, String)> {
        if self.graph().is_parametric(positions) || !self.nest(positions).across.is_empty() {
            return None;
        }
        let Table { array, index, rows } = self.table(positions);
        let slot = slot(&mut self.shared.staging.columns, (array, rows));
        self.opening += &format!("let _c{slot} = &_data.positions[{slot}];\n");
        Some((format!("_c{slot}"), self.first_lane(index[0])?))
    }
}
