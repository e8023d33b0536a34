//! A model read as a recipe for its observations.

use super::{NodeId, Program};
use serde::{Deserialize, Serialize};

/// A program that reads the parameters from a draw, and writes what is asked after a fit.
///
/// It loads each parameter from its variable's `Port::Values`. Writes to that port go to the caller
/// and are never read back; writing NaN stands for writing nothing. Whoever runs the program keeps
/// the writes that it wants and drops the rest. Its only terms that are not zero are `factor`s.
#[derive(Serialize, Deserialize)]
pub struct Generative {
    /// The program.
    pub program: Program,
    /// One for each of its variables.
    pub remarks: Vec<Remark>,
    /// A real that must be replaced before a run: by 1 to draw the parameters that are NaN from
    /// their priors, and otherwise by 0.
    pub fresh: NodeId,
    /// For each of its outside functions, the number that the density knows it by.
    pub outside: Vec<u32>,
}

/// What the caller must know of a variable.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Remark {
    /// What is written to it.
    pub purpose: Purpose,
    /// For an outcome that is an argument as it stands, the number of that argument.
    pub argument: Option<u32>,
    /// For a parameter, how many of its last axes are drawn together.
    pub joint_axes: usize,
    /// The statement that keeps it from being drawn, if any does.
    pub obstacle: Option<String>,
}

/// What is written to a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Purpose {
    /// A parameter or a kept value, as in a draw.
    #[default]
    Draw,
    /// The outcomes in the data.
    Seen,
    /// Random outcomes in their place.
    Simulated,
    /// The log likelihood of each observation, to which every write adds.
    Likelihood,
}
