//! Data: files and Rust values, and how they become a model's arguments.
//!
//! A file's cells stay text until an argument asks for them, so a column that no model reads can
//! hold anything. Files and Rust values both become a `Column`, and one function checks them all.

pub mod binding;
mod column;
mod factor;
mod json;
mod layout;
mod number;
mod sheet;
mod table;
mod values;

pub use factor::Factor;
pub(crate) use factor::canonical_label;
pub use table::Table;
pub use values::Data;
pub(crate) use values::Flattened;
