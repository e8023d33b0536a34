//! Pure values.

use crate::{Comparison, Primitive};
use serde::{Deserialize, Serialize};

macro_rules! identifiers {
    ($($name:ident $doc:literal)*) => {$(
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(super) u32);

        impl $name {
            /// The position in the graph's table.
            #[inline]
            pub fn number(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

identifiers! {
    NodeId "A node. Its operands are always smaller than itself."
    LoopId "A loop's index and bounds. Several loops that do not nest may share one."
    ArrayId "An array; one with no axes is a cell."
    VarId "The result of a [`Statement::Read`](super::Statement::Read)."
}

/// An operation and its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    /// What is computed.
    pub op: Op,
    /// What it is computed from.
    pub operands: Vec<NodeId>,
}

/// What a node computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A real constant, as bits.
    Real(u64),
    /// A whole constant.
    Int(i64),
    /// A truth constant.
    Bool(bool),
    /// The index of a loop.
    Index(LoopId),
    /// What a read found.
    Var(VarId),
    /// An element, one operand for each axis, of an array that will not be written again.
    Load(ArrayId),
    /// A primitive of real operands.
    Apply(Primitive),
    /// Arithmetic on two whole numbers.
    Integer(IntOp),
    /// A comparison of two reals or of two whole numbers.
    Compare(Comparison),
    /// Negation of a truth value.
    Not,
    /// Conjunction.
    And,
    /// Disjunction.
    Or,
    /// The second operand where the first holds, and otherwise the third.
    Select,
    /// A whole number as a real.
    ToReal,
    /// A real rounded towards zero, as `as i64` does.
    ToInt,
    /// A real operand reduced over a loop.
    Reduce(Reduction, LoopId),
    /// A function from outside the model: output 0 is its value, and `k + 1` its partial `k`.
    /// Output 1 of a constant says whether its type is a whole one.
    Outside {
        /// Which of the model's outside functions.
        function: u32,
        /// Which of its results.
        output: u32,
    },
}

/// Arithmetic on whole numbers. It wraps, and dividing by zero gives zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
}

impl IntOp {
    /// The result on two numbers.
    #[inline]
    pub fn value(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b).unwrap_or(0),
            Self::Rem => a.checked_rem(b).unwrap_or(0),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// How the iterations of a loop combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reduction {
    /// The sum.
    Sum,
    /// The greatest, with no derivative.
    Ceiling,
}

/// The type of a node. Memory holds only reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Type {
    Real,
    Int,
    Bool,
}

/// The earliest time at which a value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    /// When the model is compiled.
    Constant,
    /// When it is given data.
    Data,
    /// When it is given a position.
    Parameter,
}

/// Something that a statement brings into being, and that a node may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Binder {
    Loop(LoopId),
    Var(VarId),
    Array(ArrayId),
}
