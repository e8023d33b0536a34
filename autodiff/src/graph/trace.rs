//! Graph nodes as [`Scalar`]s, so that calling a formula writes it into the graph.
//!
//! `Scalar::constant` has no receiver to carry a graph, so [`Builder::trace`] lends its builder to
//! the thread for the length of the call.

use super::{Builder, Graph, NodeId, Op, Reduction, Routine, Stage, Type, View};
use crate::{Arrays, Comparison, Primitive, Scalar};
use std::cell::RefCell;
use std::mem;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// Matrices up to this size multiply faster as plain sums than through a routine.
const TINY: f64 = 3.0;

thread_local! {
    static LENT: RefCell<Builder> = RefCell::default();
}

fn with<R>(act: impl FnOnce(&mut Builder) -> R) -> R {
    LENT.with_borrow_mut(act)
}

impl Builder {
    /// Runs a formula on [`Traced`] values, which must all belong to this builder's graph.
    pub fn trace<R>(&mut self, formula: impl FnOnce() -> R) -> R {
        with(|lent| mem::swap(lent, self));
        let result = formula();
        with(|lent| mem::swap(lent, self));
        result
    }
}

impl Graph {
    /// Runs a formula of scalars on [`Traced`] values, which must all belong to this graph.
    pub fn trace<R>(&mut self, formula: impl FnOnce() -> R) -> R {
        with(|lent| mem::swap(&mut lent.graph, self));
        let result = formula();
        with(|lent| mem::swap(&mut lent.graph, self));
        result
    }
}

/// A real node of the graph that is being traced.
#[derive(Clone, Copy, Debug)]
pub struct Traced(pub NodeId);

/// A truth node of the graph that is being traced.
#[derive(Clone, Copy, Debug)]
pub struct TracedMask(pub NodeId);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Traced {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self::apply(Primitive::$name, &[self, other])
            }
        }

        impl $name<f64> for Traced {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                Self::apply(Primitive::$name, &[self, Self::constant(other)])
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Traced {
    type Output = Self;
    fn neg(self) -> Self {
        Self::apply(Primitive::Neg, &[self])
    }
}

impl BitAnd for TracedMask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(with(|lent| lent.graph.and(self.0, other.0)))
    }
}

impl BitOr for TracedMask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(with(|lent| lent.graph.or(self.0, other.0)))
    }
}

impl Not for TracedMask {
    type Output = Self;
    fn not(self) -> Self {
        Self(with(|lent| lent.graph.not(self.0)))
    }
}

impl Scalar for Traced {
    type Mask = TracedMask;

    fn constant(value: f64) -> Self {
        Self(with(|lent| lent.graph.real(value)))
    }

    fn apply(primitive: Primitive, arguments: &[Self]) -> Self {
        let operands: Vec<NodeId> = arguments.iter().map(|argument| argument.0).collect();
        Self(with(|lent| lent.graph.apply(primitive, &operands)))
    }

    fn compare(comparison: Comparison, a: Self, b: Self) -> TracedMask {
        TracedMask(with(|lent| lent.graph.compare(comparison, a.0, b.0)))
    }

    fn branch(
        mask: TracedMask,
        then: impl FnOnce() -> Self,
        otherwise: impl FnOnce() -> Self,
    ) -> Self {
        match with(|lent| lent.graph.constant(mask.0)) {
            Some(0.0) => otherwise(),
            Some(_) => then(),
            None => {
                let (then, otherwise) = (then(), otherwise());
                Self(with(|lent| lent.graph.select(mask.0, then.0, otherwise.0)))
            }
        }
    }

    fn refine(
        extreme: TracedMask,
        careful: impl FnOnce() -> Self,
        plain: impl FnOnce() -> Self,
    ) -> Self {
        let stage = |node| with(|lent| lent.graph.stage(node));
        let plain = plain();
        // Care is free when it is settled before sampling starts.
        let free = stage(extreme.0) == Stage::Constant
            || stage(extreme.0).max(stage(plain.0)) == Stage::Data;
        if free || with(|lent| asks_for_stated_infinity(&lent.graph, extreme.0)) {
            Self::branch(extreme, careful, || plain)
        } else {
            plain
        }
    }
}

/// Whether a mask asks if a value is infinite, and data or a choice may make it so. A plain formula
/// would then be wrong and not just rough.
fn asks_for_stated_infinity(graph: &Graph, mask: NodeId) -> bool {
    let is_choice = |node| graph.op(node) == Op::Select;
    let is_infinite_data = |node| {
        let range = graph.range(node);
        graph.ty(node) == Type::Real
            && !graph.is_parametric(node)
            && (range.low.is_infinite() || range.high.is_infinite())
    };
    graph.op(mask) == Op::Compare(Comparison::Equal)
        && (graph.operands(mask).iter())
            .all(|&side| graph.reachable(&[side], &is_choice).into_iter().any(is_infinite_data))
}

fn reduce(
    reduction: Reduction,
    from: Traced,
    to: Traced,
    term: impl Fn(Traced) -> Traced,
) -> Traced {
    let (over, index) = open(from, to);
    let term = term(index);
    Traced(with(|lent| lent.close_into_reduction(reduction, over, term.0)))
}

fn open(from: Traced, to: Traced) -> (super::LoopId, Traced) {
    with(|lent| {
        let (from, to) = (lent.graph.as_int(from.0), lent.graph.as_int(to.0));
        let over = lent.graph.new_loop(from, to);
        lent.open(Some(over), &[]);
        let index = lent.graph.index(over);
        (over, Traced(lent.graph.as_real(index)))
    })
}

fn tabulate(length: Traced, part: impl Fn(Traced) -> View) -> View {
    let (over, index) = open(Traced::constant(0.0), length);
    let part = part(index);
    with(|lent| lent.close_into_view(over, &part))
}

fn element(view: &View, positions: &[Traced]) -> Traced {
    with(|Builder { graph, .. }| {
        let lengths = graph.shape(view);
        let clamped = |(position, length): (&Traced, NodeId)| {
            let position = graph.as_int(position.0);
            graph.clamped(position, length)
        };
        let index: Vec<NodeId> = positions.iter().zip(lengths).map(clamped).collect();
        let element = graph.at(view, &index);
        Traced(graph.as_real(element))
    })
}

impl Builder {
    /// The lower Cholesky factor of a square matrix.
    pub fn cholesky(&mut self, matrix: &View) -> View {
        let shape = self.graph.shape(matrix);
        self.call(Routine::Cholesky, &[shape[0]], &[matrix], &[shape]).remove(0)
    }

    /// The `x` with `matrix x = right`, by one of the solving routines.
    pub fn solve(&mut self, routine: Routine, matrix: &View, right: &View) -> View {
        let shape = self.graph.shape(right);
        let depth = self.depth_of_view(matrix);
        if let [rows] = shape[..]
            && depth < self.depth_of_view(right)
        {
            // One inverse outside the loop leaves plain sums inside it, which run in vectors.
            let (axes, index) = self.graph.axes(&[rows, rows]);
            let on_diagonal = self.graph.equal(index[0], index[1]);
            let identity = View { axes, element: self.graph.as_real(on_diagonal) };
            let inverse = self.solve(routine, matrix, &identity);
            let product = self.product(&inverse, right);
            return self.stored("solution", &product);
        }
        let columns = self.graph.size(&shape[1..]);
        self.call(routine, &[shape[0], columns], &[matrix, right], &[shape]).remove(0)
    }

    /// The product of two real vectors or matrices, over the last axis of `a` and the first of `b`.
    pub fn product(&mut self, a: &View, b: &View) -> View {
        let (left, right) = (self.graph.shape(a), self.graph.shape(b));
        let is_tiny = |&length: &NodeId| self.graph.constant(length).is_some_and(|n| n <= TINY);
        if let (&[rows, inner], &[_, columns]) = (left.as_slice(), right.as_slice())
            && ![rows, inner, columns].iter().all(is_tiny)
        {
            let shapes = [vec![rows, columns]];
            return self
                .call(Routine::MatrixProduct, &[rows, inner, columns], &[a, b], &shapes)
                .remove(0);
        }
        // An element is used once for every row or column of the other matrix.
        let a = if right.len() == 2 { self.stored("operand", a) } else { a.clone() };
        let b = if left.len() == 2 { self.stored("operand", b) } else { b.clone() };
        let (axes, outer) = self.graph.axes(&[&left[..left.len() - 1], &right[1..]].concat());
        let (over, inner) = self.graph.axes(&right[..1]);
        let a = self.graph.at(&a, &[&outer[..left.len() - 1], &inner].concat());
        let b = self.graph.at(&b, &[&inner, &outer[left.len() - 1..]].concat());
        let term = self.graph.mul(a, b);
        View { axes, element: self.graph.reduce(Reduction::Sum, over[0], term) }
    }
}

impl Arrays for Traced {
    type Vector = View;
    type Matrix = View;

    fn vector(length: Self, element: impl Fn(Self) -> Self) -> View {
        let view = tabulate(length, |position| element(position).0.into());
        with(|lent| lent.stored("vector", &view))
    }

    fn matrix(rows: Self, columns: Self, entry: impl Fn(Self, Self) -> Self) -> View {
        let view = tabulate(rows, |row| tabulate(columns, |column| entry(row, column).0.into()));
        with(|lent| lent.stored("matrix", &view))
    }

    fn length(vector: &View) -> Self {
        Self(with(|Builder { graph, .. }| graph.as_real(graph.shape(vector)[0])))
    }

    fn rows(matrix: &View) -> Self {
        Self::length(matrix)
    }

    fn element(vector: &View, position: Self) -> Self {
        element(vector, &[position])
    }

    fn entry(matrix: &View, row: Self, column: Self) -> Self {
        element(matrix, &[row, column])
    }

    fn sum(from: Self, to: Self, term: impl Fn(Self) -> Self) -> Self {
        reduce(Reduction::Sum, from, to, term)
    }

    fn ceiling(from: Self, to: Self, term: impl Fn(Self) -> Self) -> Self {
        reduce(Reduction::Ceiling, from, to, term)
    }

    fn cumulative_sum(vector: &View) -> View {
        with(|lent| lent.cumulative_sum(vector))
    }

    fn cholesky(matrix: &View) -> View {
        with(|lent| lent.cholesky(matrix))
    }

    fn solve_lower(lower: &View, vector: &View) -> View {
        with(|lent| lent.solve(Routine::SolveLower, lower, vector))
    }

    fn solve_lower_matrix(lower: &View, matrix: &View) -> View {
        Self::solve_lower(lower, matrix)
    }
}
