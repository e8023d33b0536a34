//! Decides which loops run in lanes. At most one loop of a nest does.

use super::function::{Function, Vector};
use probity_autodiff::graph::{
    Array, ArrayId, Binder, Block, Graph, Home, Layout, LoopId, Map, Mode, NodeId, Op, Set, Stage,
    Statement, visit,
};

/// An inner loop this long wastes few lanes, and outweighs the totals that follow each run of it.
const LONG: i64 = 24;
/// An inner loop this long fills enough lanes to beat gathering down the columns of a matrix.
const LONG_ROW: i64 = 6;

pub enum Choice {
    Serial,
    Lanes,
    /// In lanes where the data meets a condition; otherwise an inner loop takes them.
    LanesIf(NodeId),
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Set,
    Add,
}

/// What a loop's body does.
#[derive(Default)]
struct Survey {
    accesses: Vec<(ArrayId, Vec<NodeId>, Use)>,
    inner_loops: Vec<LoopId>,
    shapes: Vec<NodeId>,
    /// Whether it holds something that lanes cannot do.
    is_barred: bool,
}

impl Survey {
    fn of(
        graph: &Graph,
        block: &[Statement],
        mut roots: Vec<NodeId>,
        varying: &Set<Binder>,
    ) -> Self {
        let mut survey = Self::default();
        visit(block, &mut |statement| {
            roots.extend(statement.nodes());
            match statement {
                Statement::Declare(array) => {
                    survey.shapes.extend(&graph.array(*array).shape);
                    survey.is_barred |= graph.array(*array).layout != Layout::Plain;
                }
                Statement::Read { array, index, .. } => {
                    survey.accesses.push((*array, index.clone(), Use::Read))
                }
                Statement::Write { array, index, mode, .. } => {
                    let kind = if *mode == Mode::Set { Use::Set } else { Use::Add };
                    survey.accesses.push((*array, index.clone(), kind));
                }
                Statement::For { over, .. } => survey.inner_loops.push(*over),
                _ => survey.is_barred = true,
            }
        });
        let written: Set<Binder> =
            block.iter().flat_map(Statement::written).map(Binder::Array).collect();
        let stays = |node| {
            graph.is_parametric(node)
                && (graph.depends_on_any(node, varying) || graph.depends_on_any(node, &written))
        };
        for node in graph.reachable(&roots, &stays).into_iter().filter(|&node| stays(node)) {
            match graph.op(node) {
                Op::Load(array) => {
                    survey.accesses.push((array, graph.operands(node).to_vec(), Use::Read))
                }
                Op::Reduce(_, over) => survey.inner_loops.push(over),
                _ => {}
            }
        }
        survey.accesses.retain(|(array, ..)| !varying.contains(&Binder::Array(*array)));
        survey
    }
}

/// A loop whose additions to elements that all lanes share go to partial sums.
pub struct Privatised {
    pub vector: Vector,
    pub partial_sums: Vec<ArrayId>,
    pub body: Block,
    /// Adds them to where they belong.
    pub totals: Block,
}

type Place = (ArrayId, Vec<NodeId>);

fn vector_of(statement: &Statement) -> Option<Vector> {
    let &Statement::For { over, .. } = statement else { return None };
    let mut varying = statement.binders();
    varying.retain(|binder| !matches!(binder, Binder::Loop(inner) if *inner != over));
    Some(Vector { over, varying })
}

impl Function<'_> {
    fn has_free_lanes(&self) -> bool {
        self.shared.vectorise && self.has_lanes() && self.vector().is_none()
    }

    pub fn can_reduce_in_lanes(&mut self, over: LoopId, body: NodeId) -> bool {
        let vector = Vector { over, varying: Set::from_iter([Binder::Loop(over)]) };
        self.has_free_lanes() && {
            let survey = Survey::of(self.graph(), &[], vec![body], &vector.varying);
            self.has_even_lanes(&vector, &survey) && self.along_rows(over, &survey).is_none()
        }
    }

    pub fn choose(&mut self, statement: &Statement) -> Choice {
        let Some(vector) = vector_of(statement).filter(|_| self.has_free_lanes()) else {
            return Choice::Serial;
        };
        let survey = Survey::of(self.graph(), statement.body(), Vec::new(), &vector.varying);
        let is_ordered = matches!(statement, Statement::For { backwards: true, .. });
        if survey.is_barred
            || !self.has_even_lanes(&vector, &survey)
            || !self.are_independent(&vector, &survey, is_ordered)
        {
            return Choice::Serial;
        }
        // An inner loop with costly work of its own could fill the lanes just as well.
        let rival = statement.body().iter().find_map(|inner| {
            let Statement::For { over, body, .. } = inner else { return None };
            let graph = &self.shared.graph;
            let is_work = |node| graph.is_parametric(node) && graph.varies(node, *over);
            let work = graph.reachable(&graph.all_roots(body), &is_work);
            let is_costly = work.into_iter().any(|node| is_work(node) && graph.is_costly(node));
            (is_costly && !matches!(self.choose(inner), Choice::Serial)).then_some(*over)
        });
        let along_rows = self.along_rows(vector.over, &survey).map(|over| (over, LONG_ROW));
        let Some((rival, long)) = along_rows.or(rival.map(|over| (over, LONG))) else {
            return Choice::Lanes;
        };
        let graph = self.graph();
        let (outer, inner) = (graph.trip_count(vector.over), graph.trip_count(rival));
        if graph.loops_of(inner).next().is_some() {
            return Choice::Serial;
        }
        let long = graph.int(long);
        let (is_shorter, is_short) = (graph.less(inner, outer), graph.less(inner, long));
        match graph.and(is_shorter, is_short) {
            condition if graph.is(condition, 0.0) => Choice::Serial,
            condition if graph.is(condition, 1.0) => Choice::Lanes,
            condition => Choice::LanesIf(condition),
        }
    }

    /// Whether inner loops and local arrays are alike in all lanes, and in all runs of the loop.
    fn has_even_lanes(&mut self, vector: &Vector, survey: &Survey) -> bool {
        let (mut outer, graph) = (self.open_loops(), &self.shared.graph);
        outer.push(vector.over);
        let bounds = survey.inner_loops.iter().map(|&over| graph.bounds(over));
        let mut bounds = bounds.flat_map(|bounds| [bounds.from, bounds.to]);
        !bounds.any(|bound| outer.iter().any(|&over| graph.varies(bound, over)))
            && !survey.shapes.iter().any(|&length| graph.varies(length, vector.over))
    }

    /// An inner loop that goes along the rows of a matrix whose columns this loop goes down.
    fn along_rows(&mut self, over: LoopId, survey: &Survey) -> Option<LoopId> {
        let graph = self.graph();
        survey.accesses.iter().find_map(|(array, index, _)| {
            let (&last, others) = index.split_last()?;
            let goes_down = graph.array(*array).stage == Stage::Parameter
                && others.iter().any(|&position| graph.offset_from(position, over).is_some());
            let mut inner = survey.inner_loops.iter().copied();
            inner.find(|&inner| goes_down && graph.offset_from(last, inner).is_some())
        })
    }

    fn are_independent(&mut self, vector: &Vector, survey: &Survey, is_ordered: bool) -> bool {
        let mut by_array: Map<ArrayId, Vec<(&[NodeId], Use)>> = Map::default();
        for (array, index, kind) in &survey.accesses {
            by_array.entry(*array).or_default().push((index, *kind));
        }
        let graph = self.graph();
        by_array.into_iter().all(|(array, accesses)| {
            let all = |kind| accesses.iter().all(|access| access.1 == kind);
            let first = accesses[0].0;
            let has_own_part = (0..first.len()).any(|axis| {
                let is_steady = |graph: &Graph, offset| {
                    !graph.depends_on_any(offset, &vector.varying)
                        && !survey.inner_loops.iter().any(|&inner| graph.varies(offset, inner))
                };
                accesses.iter().all(|access| access.0[axis] == first[axis])
                    && graph
                        .offset_from(first[axis], vector.over)
                        .is_some_and(|offset| is_steady(graph, offset))
            });
            let differ = accesses.iter().all(|access| {
                access.0.iter().any(|&position| graph.depends_on_any(position, &vector.varying))
            });
            let keeps_order = accesses.len() == 1 && survey.inner_loops.is_empty() && !is_ordered;
            let scatters =
                all(Use::Set) && differ && (keeps_order || graph.array(array).write_once);
            all(Use::Read) || all(Use::Add) || has_own_part || scatters
        })
    }

    pub fn privatised(&mut self, statement: &Statement) -> Privatised {
        let vector = vector_of(statement).expect("only a loop runs in lanes");
        let (partial_sums, body, totals) = Default::default();
        let mut result = Privatised { vector, partial_sums, body, totals };
        let mut body = statement.body().to_vec();
        self.privatise(&mut body, &mut Vec::new(), &mut Map::default(), &mut result);
        Privatised { body, ..result }
    }

    fn privatise(
        &mut self,
        block: &mut Block,
        inner: &mut Vec<LoopId>,
        known: &mut Map<Place, Place>,
        result: &mut Privatised,
    ) {
        for statement in block {
            let (graph, varying) = (&mut self.shared.graph, &result.vector.varying);
            match statement {
                Statement::For { over, body, .. } => {
                    inner.push(*over);
                    self.privatise(body, inner, known, result);
                    inner.pop();
                }
                Statement::Write { array, index, mode: Mode::Add, .. }
                    if !varying.contains(&Binder::Array(*array))
                        && !index
                            .iter()
                            .any(|&position| graph.depends_on_any(position, varying)) =>
                {
                    let partial = known.entry((*array, index.clone())).or_insert_with(|| {
                        let (used, mut loops) = (graph.enclosing_loops(index), inner.clone());
                        loops.retain(|over| used.contains(over));
                        let numbering = graph.numbering(&loops, 1, &mut self.shared.staging.block);
                        let (shape, place) = match loops.is_empty() {
                            true => (Vec::new(), Vec::new()),
                            false => (vec![numbering.count], vec![numbering.position]),
                        };
                        let sums =
                            Array::new("partial", shape, Stage::Parameter).zeroed().at(Home::Local);
                        let sums = graph.new_array(sums);
                        let total = graph.load(sums, place.clone());
                        result.partial_sums.push(sums);
                        result
                            .totals
                            .push(Statement::add(*array, index.clone(), total).inside(&loops));
                        (sums, place)
                    });
                    (*array, *index) = partial.clone();
                }
                _ => {}
            }
        }
    }
}
