//! The shape of a distribution, as a curve.

use super::canvas::Point;
use super::scale::Scale;
use crate::Variable;

const BINS: usize = 128;

/// The most bars that whole numbers get; a wider range shares bars.
const MOST_BARS: f64 = 60.0;

/// A range that holds all of the values, but for the far reaches of a heavy tail. It is marked as
/// whole if they all are.
pub(super) fn range(values: &[f64]) -> Scale {
    let finite = finite(values);
    let [least, low, high, greatest] = [0.0, 0.02, 0.98, 1.0].map(|p| finite.quantile(p));
    if greatest - least < 1e6 && finite.values().iter().all(|value| value.fract() == 0.0) {
        let reach = (high - low).max(10.0);
        return Scale::of([
            least.max((low - reach).floor()) - 0.5,
            greatest.min((high + reach).ceil()) + 0.5,
        ])
        .whole(true);
    }
    let reach = if high > low { 0.6 * (high - low) } else { f64::INFINITY };
    Scale::of([least.max(low - reach), greatest.min(high + reach)])
}

fn finite(values: &[f64]) -> Variable {
    Variable::new(values.iter().copied().filter(|value| value.is_finite()).collect(), 1)
}

/// The density in each of `bins` equal parts of `range`.
pub(super) fn histogram(values: &[f64], range: Scale, bins: usize) -> Vec<f64> {
    let mut heights = vec![0.0; bins];
    let each = bins as f64 / range.width() / values.len() as f64;
    for &value in values.iter().filter(|value| (range.low..=range.high).contains(value)) {
        heights[((range.share(value) * bins as f64) as usize).min(bins - 1)] += each;
    }
    heights
}

/// The outline of bars that fill `range`.
pub(super) fn steps(heights: &[f64], range: Scale) -> Vec<Point> {
    let edge = |at: usize| range.low + range.width() * at as f64 / heights.len() as f64;
    heights.iter().enumerate().flat_map(|(at, &y)| [(edge(at), y), (edge(at + 1), y)]).collect()
}

/// The density within `range`: bars if that is whole, and otherwise a smooth curve.
pub(super) fn curve(values: &[f64], range: Scale) -> Vec<Point> {
    if range.whole {
        let bar = (range.width() / MOST_BARS).ceil();
        let bars = (range.width() / bar).ceil();
        let range = Scale { high: range.low + bars * bar, ..range };
        return steps(&histogram(values, range, bars as usize), range);
    }
    let finite = finite(values);
    let [least, lower, upper, greatest] = [0.0, 0.25, 0.75, 1.0].map(|p| finite.quantile(p));
    let (low, high) = (least.max(range.low), greatest.min(range.high));
    if finite.values().is_empty() || low > high {
        return Vec::new();
    }
    // A chain that never moved becomes a narrow spike.
    let sliver = (range.width() / 100.0 - (high - low)).max(0.0) / 2.0;
    let own = Scale { low: low - sliver, high: high + sliver, whole: false };
    let heights = histogram(finite.values(), own, BINS);
    // Silverman's rule of thumb, in bins.
    let spread = finite.sd().min((upper - lower) / 1.34);
    let bandwidth = 0.9 * spread * (values.len() as f64).powf(-0.2) / own.width() * BINS as f64;
    let centre = |bin: usize| own.low + own.width() * bin as f64 / (BINS - 1) as f64;
    smooth(&heights, bandwidth.max(1.0)).enumerate().map(|(bin, y)| (centre(bin), y)).collect()
}

/// Blurs with a normal kernel. Reflecting at the ends keeps the density up against a bound.
fn smooth(heights: &[f64], bandwidth: f64) -> impl Iterator<Item = f64> {
    let count = heights.len() as isize;
    let reach = ((3.0 * bandwidth).ceil() as isize).min(count);
    let kernel: Vec<f64> =
        (-reach..=reach).map(|k| (-0.5 * (k as f64 / bandwidth).powi(2)).exp()).collect();
    let total: f64 = kernel.iter().sum();
    let reflected = move |bin: isize| heights[bin.max(-1 - bin).min(2 * count - 1 - bin) as usize];
    (0..count).map(move |bin| {
        (bin - reach..).zip(&kernel).map(|(at, weight)| reflected(at) * weight).sum::<f64>() / total
    })
}

/// From zero to a little above the highest curve.
pub(super) fn heights<'a>(curves: impl IntoIterator<Item = &'a Vec<Point>>) -> Scale {
    Scale::up_to(curves.into_iter().flatten().map(|point| point.1), 1.05)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_density_stays_level_up_to_its_bounds() {
        let values: Vec<f64> = (0..=10_000).map(|k| f64::from(k) / 5000.0).collect();
        let curve = curve(&values, range(&values));
        assert_eq!((curve[0].0, curve[BINS - 1].0), (0.0, 2.0));
        assert!(curve.iter().all(|(_, y)| (y - 0.5).abs() < 0.005), "{curve:?}");
    }

    #[test]
    fn whole_numbers_get_a_bar_each() {
        let values = [0.0, 0.0, 0.0, 1.0];
        assert_eq!(
            curve(&values, range(&values)),
            [(-0.5, 0.75), (0.5, 0.75), (0.5, 0.25), (1.5, 0.25)]
        );
    }
}
