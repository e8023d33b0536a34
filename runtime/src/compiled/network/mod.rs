//! A model's density on its data, with every loop written out: a network of scalar operations.
//!
//! It shows what the emitted code cannot: which terms each coordinate touches. Gibbs updates and
//! sums over discrete parameters are built on that. It is made at run time and only on demand, so
//! it costs no model any compile time.

mod build;
mod conjugate;
mod local;
mod unroll;

pub(super) use build::{Builder, Scalar, Terms};
pub(crate) use conjugate::Conjugate;
pub(crate) use local::{Local, Scratch};
pub(super) use unroll::unroll;

use super::Outside;
use probity_autodiff::graph::IntOp;
use probity_autodiff::{Comparison, Primitive};

/// The number of a node. Its operands have smaller ones.
pub type Id = u32;

/// What a node computes. Whole numbers and truth values are reals too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A leaf or a constant.
    Given,
    Apply(Primitive),
    Integer(IntOp),
    Compare(Comparison),
    /// The first operand says which of the others to take.
    Pick,
    Sum,
    /// The greatest, with no derivative.
    Ceiling,
    LnSumExp,
    Outside(u16),
}

impl Operation {
    /// The operand that a [`Pick`](Self::Pick) with this many takes.
    #[inline(always)]
    fn picked(choice: f64, count: usize) -> usize {
        (choice as usize).min(count - 2) + 1
    }

    #[inline(always)]
    fn value(self, count: usize, operand: impl Fn(usize) -> f64, outside: Outside) -> f64 {
        let all = || (0..count).map(&operand);
        match self {
            Self::Given => unreachable!("it is never computed"),
            Self::Apply(primitive) => primitive.value(&arguments(count, operand)[..count]),
            Self::Integer(op) => op.value(operand(0) as i64, operand(1) as i64) as f64,
            Self::Compare(comparison) => f64::from(comparison.holds(operand(0), operand(1))),
            Self::Pick => operand(Self::picked(operand(0), count)),
            Self::Sum => all().sum(),
            Self::Ceiling => all().fold(f64::NEG_INFINITY, f64::max),
            Self::LnSumExp => {
                // An assignment whose density is NaN is impossible, as it is to a sampler.
                let top = all().fold(f64::MIN, f64::max);
                top + all().map(|x| (x - top).exp().max(0.0)).sum::<f64>().ln()
            }
            Self::Outside(function) => outside(function.into(), 0, &Vec::from_iter(all())),
        }
    }
}

#[inline(always)]
fn arguments(count: usize, operand: impl Fn(usize) -> f64) -> [f64; Primitive::MAX_ARITY] {
    std::array::from_fn(|k| if k < count { operand(k) } else { 0.0 })
}

#[derive(Clone, Copy)]
struct Node {
    operation: Operation,
    /// Where its operands lie among those of all nodes.
    first: u32,
    end: u32,
}

/// The leaves come first, then the constants, then what is computed.
pub struct Network {
    nodes: Vec<Node>,
    operands: Vec<Id>,
    pub(super) leaves: usize,
    /// The value of each leaf and constant.
    given: Vec<f64>,
    /// The log density is the sum of these nodes, each times its weight.
    pub(super) terms: Vec<(Id, f64)>,
    pub(super) outside: Outside,
}

impl Network {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub(super) fn node(&self, id: usize) -> (Operation, &[Id]) {
        let Node { operation, first, end } = self.nodes[id];
        (operation, &self.operands[first as usize..end as usize])
    }

    pub(super) fn constant(&self, id: usize) -> Option<f64> {
        self.given.get(id).copied().filter(|_| id >= self.leaves)
    }

    /// Room for the value of every node, with the constants in place.
    pub fn memory(&self) -> Vec<f64> {
        let mut values = self.given.clone();
        values.resize(self.len(), f64::NAN);
        values
    }

    #[inline(always)]
    fn compute(&self, id: usize, values: &mut [f64]) {
        let (operation, operands) = self.node(id);
        values[id] =
            operation.value(operands.len(), |k| values[operands[k] as usize], self.outside);
    }

    /// Brings every node up to date with the leaves, and returns the log density.
    pub fn evaluate(&self, values: &mut [f64]) -> f64 {
        (self.given.len()..self.len()).for_each(|id| self.compute(id, values));
        total(&self.terms, values)
    }

    /// Overwrites `adjoints` with the derivative of the log density by each node.
    pub fn differentiate(&self, values: &[f64], adjoints: &mut [f64]) {
        adjoints.fill(0.0);
        self.terms.iter().for_each(|&(term, weight)| adjoints[term as usize] += weight);
        for id in (self.given.len()..self.len()).rev() {
            let ((operation, operands), adjoint) = (self.node(id), adjoints[id]);
            // What was not picked may have infinite slopes.
            if adjoint == 0.0 {
                continue;
            }
            let (count, operand) = (operands.len(), |k: usize| values[operands[k] as usize]);
            let mut pass = |k: usize, slope: f64| adjoints[operands[k] as usize] += adjoint * slope;
            let moving = (0..count).filter(|&k| self.constant(operands[k] as usize).is_none());
            match operation {
                Operation::Apply(primitive) => {
                    let arguments = &arguments(count, operand)[..count];
                    moving.for_each(|k| pass(k, primitive.partial(k, arguments, values[id])));
                }
                Operation::Pick => pass(Operation::picked(operand(0), count), 1.0),
                Operation::Sum => (0..count).for_each(|k| pass(k, 1.0)),
                Operation::LnSumExp => {
                    moving.for_each(|k| pass(k, (operand(k) - values[id]).exp().max(0.0)));
                }
                Operation::Outside(function) => {
                    let arguments = Vec::from_iter((0..count).map(operand));
                    let slope = |k| (self.outside)(function.into(), k as u32 + 1, &arguments);
                    moving.for_each(|k| pass(k, slope(k)));
                }
                _ => {}
            }
        }
    }
}

/// The weighted sum of some terms, never NaN.
#[inline]
fn total(terms: &[(Id, f64)], values: &[f64]) -> f64 {
    let sum: f64 = terms.iter().map(|&(term, weight)| weight * values[term as usize]).sum();
    if sum.is_nan() { f64::NEG_INFINITY } else { sum }
}
