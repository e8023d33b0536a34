//! Replaces the rows of a sum of squares by a triangular factor for each group and one for all.

use super::triangle::Reducer;
use super::{Column, Field, Padding, fields, pick, rewrite, same_bits, sorted_rows};

/// Shrinks a table whose kernel sums `(grouped · p(positions) + shared · q)^2` over its rows, for
/// any `p` and `q`, and returns the new number of rows.
///
/// Rows where `keep` is zero are dropped. Each group of equal positions leaves at most as many
/// rows as `grouped` has numbers in a row. After them come at most as many as `shared` has, which
/// are zero in `grouped`. If that is no fewer, or an entry is not finite, the rows are only sorted.
pub fn factor_rows(
    rows: usize,
    keep: Option<&[f64]>,
    positions: &mut [Column],
    grouped: &mut [Column],
    shared: &mut [Column],
) -> usize {
    let position_fields = fields(positions);
    let order = sorted_rows(rows, keep, &position_fields);
    let groups: Vec<&[usize]> =
        order.chunk_by(|&a, &b| same_bits(&position_fields, a, b)).collect();
    let leading = fields(grouped).len();
    let all = [fields(grouped), fields(shared)].concat();
    let width = all.len();
    let most = groups.iter().map(|group| group.len().min(leading)).sum::<usize>() + width - leading;
    if most < order.len()
        && let Some(Factor { sources, entries }) = Factor::new(&groups, &all, leading)
    {
        pick(positions, &sources, Padding::Repeat);
        let field = |k: usize| entries.iter().skip(k).step_by(width);
        rewrite(grouped, Padding::Zero, |k, _, new| new.extend(field(k)));
        rewrite(shared, Padding::Zero, |k, _, new| new.extend(field(leading + k)));
        return sources.len();
    }
    pick(positions, &order, Padding::Repeat);
    pick(grouped, &order, Padding::Zero);
    pick(shared, &order, Padding::Zero);
    order.len()
}

#[derive(Default)]
struct Factor {
    /// For each new row, an old one with its positions.
    sources: Vec<usize>,
    /// The new rows, one after another.
    entries: Vec<f64>,
}

impl Factor {
    /// The first `leading` fields are the grouped ones. `None` if anything is not finite.
    fn new(groups: &[&[usize]], fields: &[Field], leading: usize) -> Option<Self> {
        let rows = groups.iter().map(|group| group.len()).sum();
        let mut within = Reducer::new(fields.len(), rows);
        let mut pooled = Reducer::new(fields.len() - leading, rows);
        let mut factor = Self::default();
        for group in groups {
            for &row in *group {
                within.push(|k| fields[k].get(row));
            }
            let (block, rank) = within.finish(leading)?;
            for row in 0..rank {
                factor.sources.push(group[0]);
                factor.entries.extend((0..fields.len()).map(|k| block.get(row, k)));
            }
            for row in rank..block.rows() {
                pooled.push(|k| block.get(row, leading + k));
            }
            within.clear();
        }
        let (block, rank) = pooled.finish(fields.len() - leading)?;
        for row in 0..rank {
            factor.sources.push(groups.last()?[0]);
            factor.entries.extend(std::iter::repeat_n(0.0, leading));
            factor.entries.extend((0..fields.len() - leading).map(|k| block.get(row, k)));
        }
        Some(factor)
    }
}
