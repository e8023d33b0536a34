//! Merges rows that differ only in their weights.

use super::{Column, Field, Padding, fields, pick, rewrite, same_bits, sorted_rows};
use rustc_hash::FxHashMap;

/// Weights slow a kernel down, so rows with keys merge only if at most this share remains.
const WORTHWHILE_SHARE: f64 = 0.6;

/// Shrinks a table whose kernel sums `weight[j] * f[j](positions, keys)` over rows and `j`, and
/// returns the new number of rows.
///
/// Rows where `keep` is zero are dropped. Rows whose positions and keys have the same bits become
/// one, with the sum of their weights; if there are keys, only when that removes 40% of the rows.
pub fn merge_rows(
    rows: usize,
    keep: Option<&[f64]>,
    positions: &mut [Column],
    keys: &mut [Column],
    weights: &mut [Column],
) -> usize {
    let (position_fields, key_fields) = (fields(positions), fields(keys));
    let order = sorted_rows(rows, keep, &position_fields);
    let classes = if key_fields.is_empty() {
        Some(Classes::of_neighbours(&order, &position_fields))
    } else {
        Classes::by_hashing(rows, &order, &[position_fields, key_fields].concat())
    };
    match &classes {
        Some(classes) => {
            rewrite(weights, Padding::Zero, |_, field, new| classes.sum(&order, field, new));
        }
        None => pick(weights, &order, Padding::Zero),
    }
    let kept = classes.as_ref().map_or(&order, |classes| &classes.first_rows);
    pick(positions, kept, Padding::Repeat);
    pick(keys, kept, Padding::Repeat);
    kept.len()
}

/// Sets of equal rows, numbered as they first appear in the sorted order.
#[derive(Default)]
struct Classes {
    first_rows: Vec<usize>,
    /// The class of each row, in the sorted order.
    members: Vec<usize>,
}

impl Classes {
    /// Puts `row` in the class `candidate` if it belongs there, and otherwise in a new one.
    fn assign(&mut self, row: usize, candidate: usize, fields: &[Field]) {
        if self.first_rows.get(candidate).is_some_and(|&first| same_bits(fields, first, row)) {
            self.members.push(candidate);
        } else {
            self.members.push(self.first_rows.len());
            self.first_rows.push(row);
        }
    }

    fn of_neighbours(order: &[usize], fields: &[Field]) -> Self {
        let mut classes = Self::default();
        for &row in order {
            classes.assign(row, classes.first_rows.len().saturating_sub(1), fields);
        }
        classes
    }

    /// `None` if merging is not worthwhile.
    fn by_hashing(rows: usize, order: &[usize], fields: &[Field]) -> Option<Self> {
        let hashes: Vec<u64> = (0..rows).map(|row| hash(fields, row)).collect();
        let hashes: Vec<u64> = order.iter().map(|&row| hashes[row]).collect();
        let most = WORTHWHILE_SHARE * order.len() as f64;
        // The margin is about five standard errors of the estimate.
        if estimate_distinct(&hashes) > 1.1 * most {
            return None;
        }
        let (mut classes, mut seen) = (Self::default(), FxHashMap::default());
        for (&row, hash) in order.iter().zip(hashes) {
            let candidate = *seen.entry(hash).or_insert(classes.first_rows.len());
            classes.assign(row, candidate, fields);
        }
        (classes.first_rows.len() as f64 <= most).then_some(classes)
    }

    /// The sum of `field` over each class, with the rounding errors carried along (Knuth).
    fn sum(&self, order: &[usize], field: Field, totals: &mut Vec<f64>) {
        let mut sums = vec![(0.0, 0.0); self.first_rows.len()];
        for (&row, &class) in order.iter().zip(&self.members) {
            let ((sum, error), term) = (sums[class], field.get(row));
            let next = sum + term;
            let added = next - sum;
            sums[class] = (next, error + ((sum - (next - added)) + (term - added)));
        }
        totals.extend(
            sums.iter().map(|&(sum, error)| if sum.is_finite() { sum + error } else { sum }),
        );
    }
}

/// Round numbers differ only in their leading bits, so each product's halves are folded together.
fn hash(fields: &[Field], row: usize) -> u64 {
    let mix = |bits: u64| {
        let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    mix(fields.iter().fold(0, |hash, field| mix(hash ^ field.get(row).to_bits())))
}

/// Counts the distinct hashes in a slice of their range that some 4,000 of them would fall in.
fn estimate_distinct(hashes: &[u64]) -> f64 {
    let slices = (hashes.len() as u64 / 4096).max(1);
    let bound = u64::MAX / slices;
    let mut sample: Vec<u64> = hashes.iter().copied().filter(|&hash| hash <= bound).collect();
    sample.sort_unstable();
    sample.dedup();
    sample.len() as f64 * slices as f64
}
