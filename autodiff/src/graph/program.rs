//! A model as the compiler hands it to the runtime, beside the code that it emits.

use super::{ArrayId, Block, Generative, Graph, NodeId};
use serde::{Deserialize, Serialize};

/// Everything about a model that is not its compiled code.
#[derive(Serialize, Deserialize)]
pub struct Description {
    /// The model's name.
    pub name: String,
    /// Its arguments, which are the first inputs.
    pub arguments: Vec<Argument>,
    /// The sizes that its arguments name.
    pub sizes: Vec<Size>,
    /// The log density as it was written, before any pass.
    pub density: Program,
    /// The same with no centring, if that has any: here a coordinate touches only its own terms.
    pub as_written: Option<Program>,
    /// Finds the coordinates of the parameters whose values are not NaN.
    pub inverse: Program,
    /// Scores and simulates the observations. A model may be too large to have one.
    pub generative: Option<Generative>,
}

impl Description {
    /// The description as bytes. They are read only by the same version of the library.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every part has a known length")
    }

    /// The description that gave these bytes.
    ///
    /// # Panics
    /// If none did.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).expect("the bytes come from `to_bytes`")
    }
}

/// One reading of a model's text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// The nodes.
    pub graph: Graph,
    /// The statements.
    pub block: Block,
    /// The spans of the position, in order.
    pub coordinates: Vec<Coordinates>,
    /// The spans of a draw, in order.
    pub variables: Vec<Variable>,
    /// What each term and check stands for.
    pub sites: Vec<Site>,
}

impl Program {
    /// The nodes whose values fix the layout of a position and of a draw: the count of each span
    /// of coordinates, then the length and first position of each axis of each variable.
    pub fn measures(&self) -> Vec<NodeId> {
        let axes = self.variables.iter().flat_map(|variable| &variable.axes);
        let counts = self.coordinates.iter().map(|span| span.count);
        counts.chain(axes.flat_map(|axis| [axis.length, axis.first])).collect()
    }
}

/// The type of a number in the model's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Element {
    F64,
    I64,
    U64,
    Usize,
    Bool,
    /// A group label; holds the number of the size that counts the groups.
    Index(u32),
}

/// One of a model's arguments.
#[derive(Clone, Serialize, Deserialize)]
pub struct Argument {
    /// Its name.
    pub name: String,
    /// The type of its elements.
    pub element: Element,
    /// Whether elements may be missing.
    pub optional: bool,
    /// The input that holds it.
    pub array: ArrayId,
    /// Its axes.
    pub axes: Vec<Extent>,
}

/// A length that the data fixes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Size {
    /// Its name.
    pub name: String,
    /// The input that holds it, which may be an argument's.
    pub cell: ArrayId,
}

/// One axis of an argument or a variable.
#[derive(Clone, Serialize, Deserialize)]
pub struct Extent {
    /// The length as the model spells it.
    pub text: String,
    /// The number of the size, if the length is just that.
    pub size: Option<u32>,
    /// The length.
    pub length: NodeId,
    /// What the model calls the first position: where its loop starts.
    pub first: NodeId,
}

/// The coordinates of one `~` statement.
#[derive(Clone, Serialize, Deserialize)]
pub struct Coordinates {
    /// Their part of the position.
    pub position: ArrayId,
    /// Their part of the centring, if they have any.
    pub centring: Option<ArrayId>,
    /// How many there are.
    pub count: NodeId,
    /// The parameter that they belong to.
    pub name: String,
    /// What they stand for.
    pub space: Space,
}

/// The kinds of coordinates that a Gibbs update tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// Any continuous ones but the next.
    Real,
    /// Those of points on a simplex.
    Simplex,
    /// Whole numbers, which are the parameter's values. They come after all others.
    Whole,
}

/// A named value in every draw.
#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// The type of its elements.
    pub element: Element,
    /// What it is to the model.
    pub role: Role,
    /// Its part of the draw.
    pub array: ArrayId,
    /// Its axes.
    pub axes: Vec<Extent>,
}

/// What a variable is to its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Role {
    Parameter,
    Kept,
    Observed,
}

/// The origin of a term or a check.
#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    /// The statement's text, file and line.
    pub statement: String,
    /// Whether it is a check that the data alone decides.
    pub on_data: bool,
    /// What to say when it fails. Each piece but text takes the next of the shown values.
    pub message: Vec<Piece>,
    /// For a term of a parameter's prior: the log density of its coordinates, and the log Jacobian
    /// within that at centring 1. They are valid where the term stands, until it is rewritten.
    pub parts: Option<[NodeId; 2]>,
}

/// A part of a message.
#[derive(Clone, Serialize, Deserialize)]
pub enum Piece {
    /// Words.
    Text(String),
    /// A number that the data fixes.
    Number,
    /// A number that depends on the parameters.
    Parametric,
    /// The name of an element, given by its position, of the argument with this number.
    Element(u32),
}
