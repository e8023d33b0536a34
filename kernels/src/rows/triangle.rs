//! Reduces a stream of rows to a triangle by Householder reflections.
//!
//! Blocks that fit the cache are reduced separately and their triangles again, as a tree, so that
//! rounding errors grow with the logarithm of the number of rows.

use crate::Buffer;
use crate::lanes::{Lanes, dispatch};
use crate::slices::{add_multiple, dot};

/// What is left of a column is rounding noise if it is this small beside what was taken from it.
const NEGLIGIBLE: f64 = 32.0 * f64::EPSILON;

pub struct Reducer {
    width: usize,
    capacity: usize,
    /// Each block collects the triangles of the one before it.
    levels: Vec<Block>,
    finite: bool,
}

impl Reducer {
    /// A reducer for at most `rows` rows of `width` numbers.
    pub fn new(width: usize, rows: usize) -> Self {
        let capacity = (4 * width).max(248).min(rows + 1).next_multiple_of(8);
        Self { width, capacity, levels: vec![Block::new(width, capacity)], finite: true }
    }

    /// Adds the row whose `k`th number is `entry(k)`.
    pub fn push(&mut self, entry: impl Fn(usize) -> f64) {
        self.finite &= self.levels[0].push(entry);
        if self.levels[0].rows == self.capacity {
            self.promote(0);
        }
    }

    /// Empties a level into the next, as a triangle.
    fn promote(&mut self, level: usize) {
        let rank = self.levels[level].eliminate(self.width);
        if level + 1 == self.levels.len() {
            self.levels.push(Block::new(self.width, self.capacity));
        }
        if self.levels[level + 1].rows + rank > self.capacity {
            self.promote(level + 1);
        }
        let (lower, upper) = self.levels.split_at_mut(level + 1);
        for row in 0..rank {
            self.finite &= upper[0].push(|k| lower[level].get(row, k));
        }
        lower[level].rows = 0;
    }

    /// Returns equivalent rows and the rank of their first `columns` columns, which are zero from
    /// that row on. `None` if an entry was not finite or has overflowed.
    pub fn finish(&mut self, columns: usize) -> Option<(&Block, usize)> {
        let mut level = 0;
        while self.levels[level + 1..].iter().any(|block| block.rows > 0) {
            self.promote(level);
            level += 1;
        }
        let block = &mut self.levels[level];
        let rank = block.eliminate(columns);
        let finite = (0..rank).all(|row| (0..self.width).all(|k| block.get(row, k).is_finite()));
        (self.finite && finite).then_some((block, rank))
    }

    pub fn clear(&mut self) {
        self.levels.iter_mut().for_each(|block| block.rows = 0);
    }
}

/// A matrix stored by columns.
pub struct Block {
    rows: usize,
    capacity: usize,
    entries: Buffer,
    reflector: Buffer,
    /// For each column, a bound on what reflections have subtracted from its remaining entries.
    subtracted: Vec<f64>,
}

impl Block {
    fn new(width: usize, capacity: usize) -> Self {
        let (entries, reflector) = (Buffer::new(width * capacity), Buffer::new(capacity));
        Self { rows: 0, capacity, entries, reflector, subtracted: vec![0.0; width] }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn get(&self, row: usize, k: usize) -> f64 {
        self.entries[k * self.capacity + row]
    }

    /// Appends a row and returns whether it is finite.
    fn push(&mut self, entry: impl Fn(usize) -> f64) -> bool {
        let (entries, mut finite) = (&mut *self.entries, true);
        for k in 0..self.subtracted.len() {
            let value = entry(k);
            entries[k * self.capacity + self.rows] = value;
            finite &= value.is_finite();
        }
        self.rows += 1;
        finite
    }

    /// Brings the first `columns` columns to echelon form and returns their rank.
    fn eliminate(&mut self, columns: usize) -> usize {
        dispatch!(eliminate(self, columns))
    }
}

#[inline(always)]
fn eliminate<L: Lanes>(token: L::Token, block: &mut Block, columns: usize) -> usize {
    let Block { rows, capacity, ref mut subtracted, .. } = *block;
    let (entries, width) = (&mut *block.entries, subtracted.len());
    subtracted.fill(0.0);
    let mut rank = 0;
    for k in 0..columns {
        let column = &mut entries[k * capacity..][..rows];
        // Pivoting on the largest entry keeps light rows accurate beside heavy ones, and dividing
        // by it keeps the squares in range.
        let size = |row: &usize| column[*row].abs().to_bits();
        let Some(pivot_row) = (rank..rows).max_by_key(size) else { break };
        let pivot = column[pivot_row];
        if pivot.is_finite() && pivot.abs() <= NEGLIGIBLE * subtracted[k].min(f64::MAX) {
            column[rank..].fill(0.0);
            continue;
        }
        column[pivot_row] = column[rank];
        let (start, end) = (rank & !7, rows.next_multiple_of(8));
        block.reflector[start..end].fill(0.0);
        for (scaled, entry) in block.reflector[rank + 1..].iter_mut().zip(&mut column[rank + 1..]) {
            *scaled = std::mem::take(entry) / pivot;
        }
        let reflector = &block.reflector[start..end];
        let below = dot::<L>(token, reflector, reflector);
        let norm = (1.0 + below).sqrt();
        column[rank] = -norm * pivot;
        // The reflection's vector is `1 + norm` at the pivot, then `reflector`.
        let (scale, reach) = (1.0 / (norm * (1.0 + norm)), below.min(1.0).sqrt());
        for later in k + 1..width {
            let column = &mut entries[later * capacity..][..end];
            let top = column[pivot_row];
            column[pivot_row] = column[rank];
            let amount =
                (top * (1.0 + norm) + dot::<L>(token, reflector, &column[start..])) * scale;
            add_multiple::<L>(token, &mut column[start..], -amount, reflector);
            column[rank] = top - amount * (1.0 + norm);
            subtracted[later] += amount.abs() * reach;
        }
        rank += 1;
    }
    rank
}
