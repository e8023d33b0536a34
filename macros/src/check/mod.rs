//! The rules that a model must keep, and how a broken one is reported.
//!
//! A size is a node of the graph, so types are worked out as the model is lowered. `lower` asks
//! the questions; what needs more than a line to answer is here.

mod diagnostics;
mod jump;
mod proof;
mod suggest;

pub use diagnostics::{Diagnostics, Outcome, Reported};
pub use jump::{Unknown, jumps};
pub use proof::{essential, may_break};
pub use suggest::{Wanted, unknown};
