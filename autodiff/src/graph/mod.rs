//! The typed graph that a model is lowered to.
//!
//! Values are pure, shared [`Node`]s that stand nowhere in particular: whoever runs the graph
//! computes each one in the outermost loop that it depends on. Everything with an order (loops,
//! writes, reads of memory that may still change) is a [`Statement`]. There are no branches: a
//! condition becomes a `select`, so every index must be in range on both sides.

mod adjoint;
mod affine;
mod arena;
mod array;
mod build;
mod builder;
mod forward;
mod generative;
mod interpret;
mod linearise;
mod node;
mod numbering;
mod print;
mod program;
mod range;
mod reverse;
mod rewrite;
pub mod simplify;
mod statement;
mod tame;
mod tape;
mod trace;
mod usage;

pub use affine::Affine;
pub use arena::{Graph, Loop};
pub use array::{Array, Home, Layout, Port};
pub use builder::{Builder, View};
pub use forward::forward;
pub use generative::{Generative, Purpose, Remark};
pub use interpret::{Event, Host, Interpreter, SystemFunction};
pub use node::{ArrayId, Binder, IntOp, LoopId, Node, NodeId, Op, Reduction, Stage, Type, VarId};
pub use numbering::Numbering;
pub use print::print;
pub use program::{
    Argument, Coordinates, Description, Element, Extent, Piece, Program, Role, Site, Size, Space,
    Variable,
};
pub use range::Range;
pub use reverse::{Derivatives, reverse};
pub use rewrite::{Rewriter, Rule};
pub use statement::{Block, Call, Mode, Note, Routine, Statement, System, Transform, visit};
pub use trace::{Traced, TracedMask};
pub use usage::{live_arrays, without_dead};

/// A hash map whose order of iteration is the same in every build.
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
/// A hash set whose order of iteration is the same in every build.
pub type Set<K> = rustc_hash::FxHashSet<K>;
