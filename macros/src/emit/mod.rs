//! Writes a program as Rust.
