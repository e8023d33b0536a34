//! Tabulates costly values that an outer loop would only repeat, or that a recurrence would have to
//! compute one at a time although they do not depend on it.

use probity_autodiff::graph::{
    Array, Binder, Block, Graph, LoopId, Map, Mode, NodeId, Op, Set, Stage, Statement,
};

/// Hoists the values of one stage. Statements that number ragged loops go to `prepare`, unless the
/// block is on data itself.
pub fn hoist(graph: &mut Graph, block: Block, stage: Stage, prepare: &mut Block) -> Block {
    let mut result = Block::new();
    for mut statement in block {
        let mut changing = statement.binders();
        changing.retain(|binder| !matches!(binder, Binder::Loop(_)));
        changing.extend(statement.written().into_iter().map(Binder::Array));
        let is_serial = stage == Stage::Parameter && super::loops::is_serial(graph, &statement);
        let (tables, done) = (Map::default(), Map::default());
        let mut hoister = Hoister {
            graph,
            stage,
            changing,
            is_serial,
            tables,
            done,
            before: &mut result,
            prepare,
        };
        hoister.statement(&mut statement, &mut Vec::new());
        result.push(statement);
    }
    result
}

struct Hoister<'a> {
    graph: &'a mut Graph,
    stage: Stage,
    /// The memory that is not final before the current outermost statement.
    changing: Set<Binder>,
    is_serial: bool,
    tables: Map<NodeId, NodeId>,
    done: Map<(NodeId, Vec<LoopId>, bool), NodeId>,
    before: &'a mut Block,
    prepare: &'a mut Block,
}

impl Hoister<'_> {
    fn statement(&mut self, statement: &mut Statement, open: &mut Vec<LoopId>) {
        match statement {
            Statement::Write { value: node, mode: Mode::Set | Mode::Add, .. }
            | Statement::Check { holds: node, .. } => *node = self.node(*node, open),
            Statement::For { over, body, .. } => {
                open.push(*over);
                body.iter_mut().for_each(|inner| self.statement(inner, open));
                open.pop();
            }
            _ => {}
        }
    }

    fn is_worth_a_table(&self, node: NodeId) -> bool {
        match self.stage {
            Stage::Parameter => self.graph.is_costly(node),
            // Work on data is done once, so only a change in its order of growth counts.
            _ => matches!(self.graph.op(node), Op::Reduce(..)),
        }
    }

    fn node(&mut self, node: NodeId, open: &[LoopId]) -> NodeId {
        if self.graph.stage(node) != self.stage {
            return node;
        }
        let last = open.iter().rposition(|&over| self.graph.varies(node, over));
        let is_placed = self.graph.depends_on_any(node, &self.changing);
        let open = if is_placed { open } else { &open[..last.map_or(0, |last| last + 1)] };
        if let Some(&known) = self.done.get(&(node, open.to_vec(), self.is_serial)) {
            return known;
        }
        let used = self.graph.enclosing_loops(&[node]);
        let own: Vec<LoopId> = open.iter().copied().filter(|over| used.contains(over)).collect();
        let bounds = own.iter().map(|&over| self.graph.bounds(over));
        let has_final_bounds = bounds
            .flat_map(|bounds| [bounds.from, bounds.to])
            .all(|bound| !self.graph.depends_on_any(bound, &self.changing));
        let result = match (self.graph.op(node), self.graph.operands(node).to_vec()) {
            _ if (own.len() < open.len() || self.is_serial && !open.is_empty())
                && !is_placed
                && has_final_bounds
                && self.is_worth_a_table(node) =>
            {
                self.table(node, &own)
            }
            (Op::Reduce(reduction, over), operands) => {
                let (over, body) = match open.contains(&over) {
                    true => self.graph.rebound(over, operands[0]),
                    false => (over, operands[0]),
                };
                let body = self.node(body, &[open, &[over]].concat());
                self.graph.reduce(reduction, over, body)
            }
            (op, operands) => {
                let operands =
                    operands.into_iter().map(|operand| self.node(operand, open)).collect();
                self.graph.node(op, operands)
            }
        };
        self.done.insert((node, open.to_vec(), self.is_serial), result);
        result
    }

    fn table(&mut self, node: NodeId, loops: &[LoopId]) -> NodeId {
        if let Some(&known) = self.tables.get(&node) {
            return known;
        }
        let is_serial = std::mem::take(&mut self.is_serial);
        let value = self.node(node, loops);
        self.is_serial = is_serial;
        let numbers =
            if self.stage == Stage::Parameter { &mut *self.prepare } else { &mut *self.before };
        let numbering = self.graph.numbering(loops, 1, numbers);
        let table = Array::new("table", vec![numbering.count], self.stage);
        let table = Array { write_once: true, range: self.graph.range(node), ..table };
        let table = self.graph.new_array(table);
        let fill = Statement::set(table, vec![numbering.position], value).inside(loops);
        self.before.extend([Statement::Declare(table), fill]);
        let load = self.graph.load(table, vec![numbering.position]);
        self.tables.insert(node, load);
        load
    }
}
