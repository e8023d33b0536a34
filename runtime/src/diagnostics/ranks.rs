//! Sorting, quantiles and rank normalisation.

use std::sync::{Arc, Mutex, PoisonError};

/// A value, and where it was before sorting.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranked {
    pub value: f64,
    pub index: usize,
}

/// Sorts values, none of which is NaN.
pub(super) fn sort(values: &[f64]) -> Vec<Ranked> {
    // Plain integers sort several times faster than pairs, so the index replaces the last bits of
    // an integer that orders as the value does.
    let index_bits = values.len().next_power_of_two() as u64 - 1;
    let key = |(index, value): (usize, &f64)| {
        let bits = value.to_bits();
        let ordered = if value.is_sign_negative() { !bits } else { bits | (1 << 63) };
        (ordered & !index_bits) | index as u64
    };
    let mut keys: Vec<u64> = values.iter().enumerate().map(key).collect();
    keys.sort_unstable();
    let indices = keys.iter().map(|key| (key & index_bits) as usize);
    let mut sorted: Vec<_> = indices.map(|index| Ranked { value: values[index], index }).collect();
    // Only values that differ in those last bits alone can still be out of order.
    if !sorted.is_sorted_by(|a, b| a.value <= b.value) {
        sorted.sort_by(|a, b| a.value.total_cmp(&b.value));
    }
    sorted
}

/// Interpolates linearly between order statistics, of which there is at least one.
pub(super) fn quantile(sorted: &[Ranked], probability: f64) -> f64 {
    let position = probability * (sorted.len() - 1) as f64;
    let low = sorted[position.floor() as usize].value;
    let high = sorted[position.ceil() as usize].value;
    if low == high || low.is_infinite() { low } else { low + (high - low) * position.fract() }
}

/// The distances from the median, in order. It merges the two sides rather than sort again.
pub(super) fn fold(sorted: &[Ranked]) -> Vec<Ranked> {
    let count = sorted.len();
    let median = (sorted[(count - 1) / 2].value + sorted[count / 2].value) / 2.0;
    let mut distances = sorted.to_vec();
    distances.iter_mut().for_each(|draw| draw.value = (draw.value - median).abs());
    // From the ends inwards, so that neither side can run out.
    let (mut low, mut high) = (0, count - 1);
    let mut folded = distances.clone();
    for slot in folded.iter_mut().rev() {
        let take_low = distances[low].value > distances[high].value;
        *slot = distances[std::hint::select_unpredictable(take_low, low, high)];
        low += usize::from(take_low);
        high = high.wrapping_sub(usize::from(!take_low));
    }
    folded
}

/// Calls `visit` with each value's old index and twice its rank from 0. Ties share their mean rank.
pub(super) fn for_each_rank(sorted: &[Ranked], mut visit: impl FnMut(usize, usize)) {
    let mut start = 0;
    for ties in sorted.chunk_by(|a, b| a.value == b.value) {
        ties.iter().for_each(|tie| visit(tie.index, 2 * start + ties.len() - 1));
        start += ties.len();
    }
}

/// Replaces each value, in its old place, by the normal quantile of its rank.
pub(super) fn normal_scores(sorted: &[Ranked]) -> Vec<f64> {
    let table = score_table(sorted.len());
    let mut scores = vec![0.0; sorted.len()];
    for_each_rank(sorted, |index, twice_rank| scores[index] = table[twice_rank]);
    scores
}

/// The score of every whole and half rank. Every variable of a fit needs the same table.
fn score_table(count: usize) -> Arc<[f64]> {
    static LAST: Mutex<Option<Arc<[f64]>>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|table| table.len() != 2 * count - 1);
    // Blom's offsets, for ranks that start at 0.
    let score = |twice: usize| xsf::ndtri((twice as f64 / 2.0 + 0.625) / (count as f64 + 0.25));
    last.get_or_insert_with(|| (0..2 * count - 1).map(score).collect()).clone()
}
