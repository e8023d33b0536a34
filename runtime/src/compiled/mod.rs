//! What a `prob!` model runs on. Only generated code should name anything here.

mod code;
mod routines;

pub use code::*;
pub use routines::Routines;
