//! The `prob!` macro.
