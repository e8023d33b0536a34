//! The primitive functions.

/// A function with its own derivative rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Primitive {
    /// `a + b`
    Add,
}
