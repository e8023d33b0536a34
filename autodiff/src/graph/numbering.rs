//! Gives each iteration of a nest of loops a place of its own in one array.

use super::{Array, Block, Graph, IntOp, LoopId, NodeId, Stage, Statement};

/// Consecutive numbers for the iterations of nested loops.
#[derive(Clone, Copy, Debug)]
pub struct Numbering {
    /// The number of the current iteration.
    pub position: NodeId,
    /// How many numbers there are.
    pub count: NodeId,
}

impl Graph {
    /// Numbers the iterations of `loops`, outermost first, and of any loop that their bounds use.
    ///
    /// Each run of the innermost loop starts at a multiple of `alignment`. Ragged loops need a
    /// table of where each run starts; the statements that fill it go to `prepare`.
    pub fn numbering(
        &mut self,
        loops: &[LoopId],
        alignment: i64,
        prepare: &mut Block,
    ) -> Numbering {
        let indices: Vec<NodeId> = loops.iter().map(|&over| self.index(over)).collect();
        let mut nest = self.enclosing_loops(&indices);
        nest.retain(|over| !loops.contains(over));
        nest.extend(loops);
        let (mut position, mut count) = (self.int(0), self.int(1));
        for (depth, &over) in nest.iter().enumerate() {
            let mut trips = self.trip_count(over);
            if depth + 1 == nest.len() {
                let (unit, padded) = (self.int(alignment), self.shift(trips, alignment - 1));
                let units = self.integer(IntOp::Div, padded, unit);
                trips = self.integer(IntOp::Mul, units, unit);
            }
            let start;
            if self.loops_of(trips).next().is_none() {
                start = self.integer(IntOp::Mul, position, trips);
                count = self.integer(IntOp::Mul, count, trips);
            } else {
                let counting = |name, shape| Array {
                    whole: true,
                    range: super::Range::NON_NEGATIVE,
                    ..Array::new(name, shape, Stage::Data).zeroed()
                };
                let starts = self.new_array(counting("starts", vec![count]));
                let total = self.new_array(counting("iterations", Vec::new()));
                let ((read, so_far), trips) = (self.read(total, Vec::new()), self.as_real(trips));
                let body = vec![
                    read,
                    Statement::set(starts, vec![position], so_far),
                    Statement::add(total, Vec::new(), trips),
                ];
                let fill = Statement::each(nest[depth - 1], body).inside(&nest[..depth - 1]);
                prepare.extend([Statement::Declare(starts), Statement::Declare(total), fill]);
                let (first, total) =
                    (self.load(starts, vec![position]), self.load(total, Vec::new()));
                (start, count) = (self.as_int(first), self.as_int(total));
            }
            let iteration = self.iteration(over);
            position = self.integer(IntOp::Add, start, iteration);
        }
        Numbering { position, count }
    }
}
