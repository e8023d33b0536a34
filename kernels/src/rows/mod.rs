//! Shrinks the table of rows that a kernel loops over, without changing what the loop sums to.
//!
//! Both routines work in place and leave the rows sorted by their positions. In the rest of the
//! last tile they repeat the last positions and keys, and put zero in the other columns.

mod factor;
mod merge;
mod triangle;

pub use factor::factor_rows;
pub use merge::merge_rows;

/// `width` numbers a row, in tiles of eight rows: entry `(row, k)` lies at
/// `(row & !7) * width + k * 8 + (row & 7)`.
#[derive(Debug)]
pub struct Column<'a> {
    /// The tiles.
    pub values: &'a mut [f64],
    /// The numbers in one row, which may be none.
    pub width: usize,
}

/// The `k`th number of every row of a column.
#[derive(Clone, Copy)]
struct Field<'a> {
    values: &'a [f64],
    width: usize,
    k: usize,
}

#[inline(always)]
fn place(width: usize, row: usize, k: usize) -> usize {
    (row & !7) * width + k * 8 + (row & 7)
}

impl Field<'_> {
    #[inline(always)]
    fn get(&self, row: usize) -> f64 {
        self.values[place(self.width, row, self.k)]
    }
}

fn fields<'a>(columns: &'a [Column]) -> Vec<Field<'a>> {
    let of = |Column { values, width }: &'a Column| {
        (0..*width).map(move |k| Field { values, width: *width, k })
    };
    columns.iter().flat_map(of).collect()
}

fn same_bits(fields: &[Field], a: usize, b: usize) -> bool {
    fields.iter().all(|field| field.get(a).to_bits() == field.get(b).to_bits())
}

/// The rows to keep, stably sorted by their positions, the first field foremost.
fn sorted_rows(rows: usize, keep: Option<&[f64]>, positions: &[Field]) -> Vec<usize> {
    let mut order: Vec<usize> =
        (0..rows).filter(|&row| keep.is_none_or(|keep| keep[row] != 0.0)).collect();
    for field in positions.iter().rev() {
        if !order.is_sorted_by_key(|&row| field.get(row)) {
            match counting_sort(&order, field) {
                Some(sorted) => order = sorted,
                None => order.sort_by(|&a, &b| field.get(a).total_cmp(&field.get(b))),
            }
        }
    }
    order
}

/// Sorts in linear time, if the field holds whole numbers that are not far above the row count.
fn counting_sort(order: &[usize], field: &Field) -> Option<Vec<usize>> {
    let bucket = |&row: &usize| {
        let position = field.get(row) as usize;
        (position as f64 == field.get(row) && position < 8 * order.len()).then_some(position)
    };
    let buckets: Vec<usize> = order.iter().map(bucket).collect::<Option<_>>()?;
    let mut next = vec![0; buckets.iter().max()? + 2];
    for &bucket in &buckets {
        next[bucket + 1] += 1;
    }
    for bucket in 1..next.len() {
        next[bucket] += next[bucket - 1];
    }
    let mut sorted = vec![0; order.len()];
    for (&row, &bucket) in order.iter().zip(&buckets) {
        sorted[next[bucket]] = row;
        next[bucket] += 1;
    }
    Some(sorted)
}

#[derive(Clone, Copy)]
enum Padding {
    Repeat,
    Zero,
}

/// Replaces each field by what `fill(field's number, field, new values)` makes of it.
fn rewrite(
    columns: &mut [Column],
    padding: Padding,
    mut fill: impl FnMut(usize, Field, &mut Vec<f64>),
) {
    let (mut number, mut new) = (0, Vec::new());
    for Column { values, width } in columns {
        for k in 0..*width {
            new.clear();
            fill(number, Field { values, width: *width, k }, &mut new);
            number += 1;
            let filler = match padding {
                Padding::Repeat => new.last().copied().unwrap_or(0.0),
                Padding::Zero => 0.0,
            };
            new.resize(new.len().next_multiple_of(8), filler);
            for (row, &value) in new.iter().enumerate() {
                // The caller's last tile may stop at its last row.
                if let Some(entry) = values.get_mut(place(*width, row, k)) {
                    *entry = value;
                }
            }
        }
    }
}

/// Keeps the given rows, in the given order.
fn pick(columns: &mut [Column], rows: &[usize], padding: Padding) {
    rewrite(columns, padding, |_, field, new| new.extend(rows.iter().map(|&row| field.get(row))));
}
