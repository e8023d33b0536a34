//! Memory.

use super::{NodeId, Range, Stage};
use serde::{Deserialize, Serialize};

/// A block of reals. Whole numbers and truth values are stored as reals too, and a missing value
/// as NaN. Position 0 can be read even when there are no elements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    /// For printing.
    pub name: String,
    /// The length of each axis.
    pub shape: Vec<NodeId>,
    /// When the contents are known.
    pub stage: Stage,
    /// Where the storage comes from.
    pub home: Home,
    /// How the elements lie in it.
    pub layout: Layout,
    /// Whether declaring the array fills it with zeros.
    pub zeroed: bool,
    /// Whether each element is written once, and before it is read.
    pub write_once: bool,
    /// Whether every element is a whole number.
    pub whole: bool,
    /// Bounds on every element that is not NaN.
    pub range: Range,
    /// A length that every element is a position in.
    pub indexes: Option<NodeId>,
}

impl Array {
    /// A local array about which nothing is known.
    pub fn new(name: &str, shape: Vec<NodeId>, stage: Stage) -> Self {
        Self {
            name: name.to_owned(),
            shape,
            stage: stage.max(Stage::Data),
            home: Home::Local,
            layout: Layout::Plain,
            zeroed: false,
            write_once: false,
            whole: false,
            range: Range::ANY,
            indexes: None,
        }
    }

    /// The same array, starting from zeros.
    pub fn zeroed(self) -> Self {
        Self { zeroed: true, ..self }
    }

    /// The same array, stored elsewhere.
    pub fn at(self, home: Home) -> Self {
        Self { home, ..self }
    }
}

/// Where an array's storage comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Home {
    /// A `Declare` statement.
    Local,
    /// A `Declare` statement, as one axis that grows as it is written.
    Growing,
    /// The model's input with this number.
    Input(u32),
    /// The span with this number in one of the caller's slices.
    Port(Port, u32),
    /// The ODE solver, which lends it to a right-hand side.
    Solver,
}

/// A slice that the caller of a compiled function passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Port {
    /// The unconstrained position.
    Position,
    /// The centring of each coordinate.
    Centring,
    /// The value that each centred coordinate is measured from.
    Anchor,
    /// The gradient.
    Gradient,
    /// Each centred coordinate less its location, over its scale.
    Standard,
    /// The location of each centred coordinate.
    Location,
    /// The log scale of each centred coordinate.
    LnScale,
    /// The least value of each discrete coordinate.
    Lower,
    /// The greatest value of each discrete coordinate.
    Upper,
    /// The elements of a draw. Its spans are variables; those of the others are coordinates.
    Values,
}

/// How the elements of an array lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// Last axis fastest.
    Plain,
    /// Two axes, in tiles of eight rows, so that a vector holds one column of a tile.
    Tiled,
    /// A cell that holds a sum of logarithms as a product.
    LnSum,
    /// A cell that holds a sum of `ln(1 + x)` as a product.
    Ln1pSum,
}
