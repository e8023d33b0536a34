//! The language, through compiled models. `judge` holds the comparisons that all topics share.

mod data;
mod distributions;
mod expressions;
mod faults;
mod gallery;
mod judge;
mod oracle;
mod passes;
mod random;
mod statements;
