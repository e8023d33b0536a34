//! A shrunken table must sum to what the whole one does.

use crate::support::{Random, assert_close};
use probity_kernels::{Column, factor_rows, merge_rows};

/// Fields, each with one number a row.
type Fields = Vec<Vec<f64>>;
type Shrink = fn(usize, Option<&[f64]>, &mut [Column], &mut [Column], &mut [Column]) -> usize;

/// Passes each part as one tiled column, with NaN as padding.
fn shrunk(shrink: Shrink, keep: Option<&[f64]>, table: &[Fields; 3]) -> [Fields; 3] {
    let rows = table.iter().flatten().next().unwrap().len();
    let place = |width: usize, row: usize, k: usize| row / 8 * 8 * width + k * 8 + row % 8;
    let mut tiles = table.each_ref().map(|fields| {
        let mut values = vec![f64::NAN; rows.next_multiple_of(8) * fields.len()];
        for (k, field) in fields.iter().enumerate() {
            (0..rows).for_each(|row| values[place(fields.len(), row, k)] = field[row]);
        }
        (values, fields.len())
    });
    let [mut a, mut b, mut c] =
        tiles.each_mut().map(|(values, width)| [Column { values, width: *width }]);
    let rows = shrink(rows, keep, &mut a, &mut b, &mut c);
    tiles.map(|(values, width)| {
        (0..width).map(|k| (0..rows).map(|row| values[place(width, row, k)]).collect()).collect()
    })
}

fn rows(table: &[Fields; 3]) -> usize {
    table.iter().flatten().next().unwrap().len()
}

fn sum_of_squares(table: &[Fields; 3], p: impl Fn(f64, usize) -> f64, q: &[f64]) -> f64 {
    let [positions, grouped, shared] = table;
    let residual = |row: usize| {
        let group = positions.iter().fold(0.0, |group, field| group * 100.0 + field[row]);
        grouped.iter().enumerate().map(|(k, field)| field[row] * p(group, k)).sum::<f64>()
            + shared.iter().zip(q).map(|(field, q)| field[row] * q).sum::<f64>()
    };
    (0..rows(table)).map(|row| residual(row).powi(2)).sum()
}

fn wave(group: f64, k: usize) -> f64 {
    (group + 0.3 + k as f64).sin()
}

#[test]
fn equal_rows_merge_and_dropped_rows_leave_no_trace() {
    let table = [
        vec![vec![2.0, 0.0, 2.0, f64::NAN, 2.0, 0.0, 2.0]],
        vec![vec![7.0, 5.0, 6.0, f64::NAN, 7.0, 5.0, 7.0]],
        vec![vec![1e100, 2.0, 4.0, f64::NAN, 1.0, 8.0, -1e100]],
    ];
    let merged = shrunk(merge_rows, Some(&[1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0]), &table);
    assert_eq!(merged, [[[0.0, 2.0, 2.0]], [[5.0, 7.0, 6.0]], [[10.0, 1.0, 4.0]]]);
}

#[test]
fn rows_with_keys_merge_only_if_two_fifths_go() {
    for count in [100, 50_000] {
        for (distinct, expected) in [(count / 10 * 6, count / 10 * 6), (count / 10 * 6 + 1, count)]
        {
            let keys = (0..count).map(|row| (row % distinct) as f64).collect();
            let merged = shrunk(merge_rows, None, &[vec![], vec![keys], vec![vec![1.0; count]]]);
            assert_eq!((rows(&merged), merged[2][0].iter().sum()), (expected, count as f64));
        }
    }
}

#[test]
fn rows_are_sorted_stably_by_all_positions() {
    let mut random = Random::new(1);
    let sparse = random.whole_numbers(300, 5).iter().map(|x| x * 1e8).collect();
    let positions = vec![random.whole_numbers(300, 7), sparse];
    let numbers: Vec<f64> = (0..300).map(f64::from).collect();
    let mut expected = numbers.clone();
    expected.sort_by_key(|&row| [0, 1].map(|k| positions[k][row as usize] as u64));
    let sorted = shrunk(merge_rows, None, &[positions.clone(), vec![numbers.clone()], vec![]]);
    assert_eq!(sorted[1][0], expected);
    assert_eq!(rows(&shrunk(merge_rows, None, &[positions, vec![], vec![numbers]])), 35);
}

#[test]
fn factoring_keeps_the_sum_of_squares_at_every_shape() {
    let mut random = Random::new(2);
    for count in [0, 1, 7, 8, 9, 247, 248, 249, 1000, 30_000] {
        for (indices, grouped, shared) in [(0, 0, 5), (1, 1, 3), (2, 3, 4), (1, 2, 0), (1, 0, 70)] {
            let positions = (0..indices).map(|_| random.whole_numbers(count, 4)).collect();
            let mut fields = |width| (0..width).map(|_| random.numbers(count, -1.0, 2.0)).collect();
            let table = [positions, fields(grouped), fields(shared)];
            let (factor, q) =
                (shrunk(factor_rows, None, &table), random.numbers(shared, -1.0, 1.0));
            assert_close(
                sum_of_squares(&factor, wave, &q),
                sum_of_squares(&table, wave, &q),
                1e-12,
            );
            assert!(rows(&factor) <= count.min(4usize.pow(indices) * grouped + shared));
            assert!(factor[0].first().is_none_or(|positions| positions.is_sorted()));
        }
    }
}

#[test]
fn data_at_a_billion_keep_their_unit_spread() {
    let (mut random, count) = (Random::new(3), 200_000);
    let y = random.numbers(count, 1e9 - 1.7, 1e9 + 1.7);
    let table = [vec![random.whole_numbers(count, 3)], vec![vec![1.0; count]], vec![y]];
    let factor = shrunk(factor_rows, None, &table);
    let [found, expected] = [&factor, &table].map(|t| sum_of_squares(t, |_, _| -1e9, &[1.0]));
    assert_close(found, expected, 1e-7);
    assert_eq!(factor[0][0], [0.0, 1.0, 2.0, 2.0]);
}

#[test]
fn collinear_zero_and_badly_scaled_columns_leave_their_rank() {
    let (mut random, count) = (Random::new(4), 20_000);
    let (group, x) = (random.whole_numbers(count, 10), random.numbers(count, -1.0, 1.0));
    let of_group: Vec<f64> = group.iter().map(|group| (group + 1.0).sqrt()).collect();
    let times = |factor: f64| x.iter().map(|x| x * factor).collect();
    let tiny = random.numbers(count, 0.0, 1e-200);
    let grouped = vec![vec![0.0; count], vec![1.0; count], of_group];
    let table = [vec![group], grouped, vec![times(1e200), vec![0.0; count], times(0.3), tiny]];
    let (factor, q) = (shrunk(factor_rows, None, &table), [1e-200, 1.0, 2.0, 1e200]);
    assert_close(sum_of_squares(&factor, wave, &q), sum_of_squares(&table, wave, &q), 1e-12);
    assert_eq!(rows(&factor), 12);
}

#[test]
fn one_heavy_row_does_not_hide_the_light_ones() {
    let mut random = Random::new(5);
    let mut shared = vec![random.numbers(100, 0.0, 1.0), random.numbers(100, 0.0, 1.0)];
    (shared[0][40], shared[1][40]) = (1e17, 1e17);
    let table = [vec![], vec![], shared];
    let factor = shrunk(factor_rows, None, &table);
    let light = |table: &[Fields; 3]| {
        let pairs = table[2][0].iter().zip(&table[2][1]).filter(|(a, _)| a.abs() < 1e10);
        pairs.map(|(a, b)| (a - b) * (a - b)).sum()
    };
    assert_close(light(&factor), light(&table), 1e-12);
}

#[test]
fn tables_that_are_not_finite_are_only_filtered() {
    for odd in [f64::NAN, f64::INFINITY, f64::MAX] {
        let table = [vec![], vec![], vec![vec![3.0, odd, odd, 4.0]]];
        assert_eq!(rows(&shrunk(factor_rows, None, &table)), 4);
        let factor = shrunk(factor_rows, Some(&[1.0, 0.0, 0.0, 1.0]), &table);
        assert_eq!((rows(&factor), factor[2][0][0].abs()), (1, 5.0));
    }
}
