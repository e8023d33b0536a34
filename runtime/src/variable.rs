//! Names and shapes of the values in a draw.
//!
//! Saved draws hold these types as JSON, so renaming a field changes the file format.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A named scalar or array in every draw. Its elements lie together, last axis fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableInfo {
    /// The name in the model.
    pub name: String,
    /// No axes for a scalar.
    pub axes: Vec<Axis>,
    /// The type of an element. Every element is stored as `f64`.
    pub kind: Kind,
    /// What the variable is to the model.
    pub role: Role,
}

impl VariableInfo {
    /// The number of elements.
    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.length).product()
    }
}

/// One dimension of an array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// The name of the size in the model, if it has one.
    pub name: Option<String>,
    /// The number of positions.
    pub length: usize,
    /// One label for each position, where the size comes from an `Index`.
    pub labels: Option<Arc<[String]>>,
}

/// The type of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A real number.
    Real,
    /// A whole number.
    Integer,
    /// Zero or one.
    Bool,
}

/// What a variable is to its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Sampled. An element may be constant by construction, as in a Cholesky factor.
    Parameter,
    /// Computed from the parameters by `pub let`.
    Kept,
    /// Observed, or simulated in place of what was observed.
    Observed,
}

/// The position along each axis of element `index`, last axis fastest.
pub(crate) fn unravel(
    mut index: usize,
    lengths: impl DoubleEndedIterator<Item = usize>,
) -> Vec<usize> {
    let mut path = Vec::new();
    for length in lengths.rev() {
        path.push(index % length);
        index /= length;
    }
    path.reverse();
    path
}
