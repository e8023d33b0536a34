//! The `prob!` macro.
mod check;
mod lower;
mod syntax;
