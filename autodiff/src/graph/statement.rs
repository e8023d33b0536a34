//! Everything that has an order.

use super::{ArrayId, Binder, LoopId, NodeId, Set, VarId};
use serde::{Deserialize, Serialize};

/// Statements in order.
pub type Block = Vec<Statement>;

/// A step with an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Statement {
    /// Starts an array's life, which ends with the block.
    Declare(ArrayId),
    /// Reads an element that may be written later.
    Read { var: VarId, array: ArrayId, index: Vec<NodeId> },
    /// Writes an element.
    Write { array: ArrayId, index: Vec<NodeId>, value: NodeId, mode: Mode },
    /// A loop.
    For { over: LoopId, backwards: bool, body: Block },
    /// A coarse operation on whole arrays.
    Call(Box<Call>),
    /// A term of the log density.
    Term { value: NodeId, note: Note },
    /// A condition: on data it is an error to break it, and on parameters a rejection.
    Check { holds: NodeId, note: Note },
}

/// How a write combines with what is there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    /// Replaces it.
    Set,
    /// Adds to it.
    Add,
    /// Adds the logarithm that the cell's layout names, times this weight, unless the weight is 0.
    AddLog(NodeId),
}

/// What a message about a statement needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Which of the model's sites.
    pub site: u32,
    /// The values that the site's text refers to.
    pub shown: Vec<NodeId>,
}

/// A routine and its operands.
///
/// The reverse of a call takes its inputs, its outputs and the adjoints of its outputs, and adds
/// to one adjoint for each of its inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// What is computed.
    pub routine: Routine,
    /// For the reverse of a call, which of its inputs need an adjoint.
    pub reverse: Option<Vec<bool>>,
    /// Real operands that have no derivative, such as dimensions.
    pub scalars: Vec<NodeId>,
    /// Arrays that are read, and never written afterwards.
    pub inputs: Vec<ArrayId>,
    /// Arrays that are written.
    pub outputs: Vec<ArrayId>,
    /// The right-hand side of an ODE, or in a reverse call its pull-back.
    pub system: Option<System>,
}

/// A function that an ODE solver calls. Of the parameters, it sees only those that it is lent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct System {
    /// Time, state, captured parameters and rate; in a pull-back, time, state, captured
    /// parameters and the adjoints of rate, state and captured parameters.
    pub lent: Vec<ArrayId>,
    /// The function.
    pub body: Block,
}

/// The coarse operations, as `scalars; inputs -> outputs`. Matrices lie row by row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Routine {
    /// `rows, inner, columns; a, b -> a b`
    MatrixProduct,
    /// `n; a -> lower`
    Cholesky,
    /// `n, k; lower, b -> x`
    SolveLower,
    /// `n, k; a, b -> x`
    Solve,
    /// `n; a -> ln |det a|`
    LnDet,
    /// `states, steps; initial, transition, ln_emission -> ln likelihood`, and its partials by each
    HiddenMarkov,
    /// `states, times, captured, t0, relative, absolute, max_steps; z0, captured, times -> z`
    Ode {
        /// Which of the model's solves this is; each keeps its own record of steps.
        record: u32,
        /// Whether it takes the stiff solver.
        stiff: bool,
    },
    /// `rows, widths..; keep? -> count, positions.., keys.., weights..`, in place.
    MergeRows {
        /// The number of position columns.
        positions: u32,
        /// The number of key columns.
        keys: u32,
    },
    /// `rows, widths..; keep? -> count, positions.., grouped.., shared..`, in place.
    FactorRows {
        /// The number of position columns.
        positions: u32,
        /// The number of grouped columns.
        grouped: u32,
    },
    /// `low, high, length, scalar arguments..; array arguments.. -> x`, from the family with
    /// this number.
    Draw(u32),
    /// `low, high, length; x -> coordinates`: the inverse of a transform.
    Unconstrain(Transform),
}

/// The kinds of map from coordinates to a constrained value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Transform {
    Bounded,
    Circular,
    Ordered,
    Simplex,
    ZeroSum,
    CorrelationCholesky,
    Covariance,
}

impl Statement {
    /// A forward loop.
    pub fn each(over: LoopId, body: Block) -> Self {
        Self::For { over, backwards: false, body }
    }

    /// A write that replaces an element.
    pub fn set(array: ArrayId, index: Vec<NodeId>, value: NodeId) -> Self {
        Self::Write { array, index, value, mode: Mode::Set }
    }

    /// A write that adds to an element.
    pub fn add(array: ArrayId, index: Vec<NodeId>, value: NodeId) -> Self {
        Self::Write { array, index, value, mode: Mode::Add }
    }

    /// The statement inside forward loops, outermost first.
    pub fn inside(self, loops: &[LoopId]) -> Self {
        loops.iter().rev().fold(self, |inner, &over| Self::each(over, vec![inner]))
    }

    /// The nodes that the statement itself evaluates, apart from bounds and shapes.
    pub fn nodes(&self) -> Vec<NodeId> {
        match self {
            Self::Declare(_) | Self::For { .. } => Vec::new(),
            Self::Read { index, .. } => index.clone(),
            Self::Write { index, value, mode: Mode::AddLog(weight), .. } => {
                [index.as_slice(), &[*value, *weight]].concat()
            }
            Self::Write { index, value, .. } => [index.as_slice(), &[*value]].concat(),
            Self::Call(call) => call.scalars.clone(),
            Self::Term { value: node, note } | Self::Check { holds: node, note } => {
                [&[*node], note.shown.as_slice()].concat()
            }
        }
    }

    /// The statements of a loop or of an ODE's right-hand side.
    pub fn body(&self) -> &[Statement] {
        match self {
            Self::For { body, .. } => body,
            Self::Call(call) => call.system.as_ref().map_or(&[], |system| &system.body),
            _ => &[],
        }
    }

    /// The same, to change.
    pub fn body_mut(&mut self) -> Option<&mut Block> {
        match self {
            Self::For { body, .. } => Some(body),
            Self::Call(call) => call.system.as_mut().map(|system| &mut system.body),
            _ => None,
        }
    }

    /// The arrays that the statement itself writes.
    pub fn outputs(&self) -> &[ArrayId] {
        match self {
            Self::Write { array, .. } => std::slice::from_ref(array),
            Self::Call(call) => &call.outputs,
            _ => &[],
        }
    }

    /// The arrays that the statement, or any inside it, writes.
    pub fn written(&self) -> Set<ArrayId> {
        let mut written = Set::default();
        visit(std::slice::from_ref(self), &mut |inner| written.extend(inner.outputs()));
        written
    }

    /// The loops, variables and arrays that the statement, or any inside it, brings into being.
    pub fn binders(&self) -> Set<Binder> {
        let mut binders = Set::default();
        visit(std::slice::from_ref(self), &mut |inner| match inner {
            Self::Declare(array) => binders.extend([Binder::Array(*array)]),
            Self::Read { var, .. } => binders.extend([Binder::Var(*var)]),
            Self::For { over, .. } => binders.extend([Binder::Loop(*over)]),
            Self::Call(call) => {
                let lent = call.system.iter().flat_map(|system| &system.lent);
                binders.extend(lent.map(|&array| Binder::Array(array)));
            }
            _ => {}
        });
        binders
    }
}

/// Calls `each` on every statement, however deep, in order.
pub fn visit<'a>(block: &'a [Statement], each: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        each(statement);
        visit(statement.body(), each);
    }
}
