//! One table of made-up columns, from which any model can take its arguments by name.

use probity::prelude::*;
use probity::rand::rngs::Xoshiro256PlusPlus;
use probity::rand::{RngExt, SeedableRng};

/// Empty, shorter than a vector, exactly one, just over, and many.
pub const LENGTHS: [usize; 6] = [0, 1, 7, 8, 9, 1000];

pub fn table(n: usize) -> Table {
    columns(n).unwrap()
}

fn columns(n: usize) -> Result<Table, probity::Error> {
    let (mut table, mut rng) = (Table::new(), Xoshiro256PlusPlus::seed_from_u64(n as u64));
    let mut reals = |count, low, high| -> Vec<f64> {
        (0..count).map(|_| rng.random_range(low..high)).collect()
    };
    for (name, low, high) in
        [("x", -1.5, 1.5), ("y", -2.0, 2.0), ("exposure", 0.2, 3.0), ("share", 0.05, 0.95)]
    {
        table.insert(name, reals(n, low, high))?;
    }
    for (name, width) in [("X", 3), ("Y", 2)] {
        table.insert(name, (0..n).map(|_| reals(width, -1.0, 1.0)).collect::<Vec<_>>())?;
    }
    let gaps = reals(n, -1.0, 1.0).into_iter().enumerate();
    table.insert("gaps", gaps.map(|(i, x)| (i % 3 != 1).then_some(x)).collect::<Vec<_>>())?;
    table.insert("times", (1..=n).map(|i| 8.0 * i as f64 / n as f64).collect::<Vec<_>>())?;
    table.insert("knots", [0.3, 0.9, 1.4, 2.6, 3.1])?.insert("heights", reals(5, -1.0, 1.0))?;

    let mut wholes = |count, range: std::ops::Range<usize>| -> Vec<usize> {
        (0..count).map(|_| rng.random_range(range.clone())).collect()
    };
    table.insert("J", 4_usize)?.insert("K", 3_usize)?.insert("parent", [2_usize, 0, 1, 2])?;
    for (name, range) in [
        ("position", 0..4),
        ("category", 0..3),
        ("count", 0..6),
        ("trials", 5..12),
        ("flag", 0..2),
        ("treated", 0..2),
    ] {
        table.insert(name, wholes(n, range))?;
    }
    table.insert("tallies", (0..n).map(|_| wholes(3, 0..5)).collect::<Vec<_>>())?;
    table.insert("group", &Factor::from_indices(&wholes(n, 0..5), 5)?)?;
    table.insert("item", &Factor::from_indices(&wholes(n, 0..11), 11)?)?;
    Ok(table)
}
