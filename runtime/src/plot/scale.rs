//! The range of an axis, and its ticks.

use crate::fit::digits::rounded;

/// A finite range that is not empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub low: f64,
    pub high: f64,
    /// Whether ticks fall only on whole numbers.
    pub whole: bool,
}

impl Scale {
    /// The least range that holds the finite values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        // Far enough inside the range of `f64` that widths and margins stay finite.
        let finite = values.into_iter().filter(|v| v.is_finite()).map(|v| v.clamp(-1e300, 1e300));
        let (low, high) =
            finite.fold((f64::MAX, f64::MIN), |(low, high), v| (low.min(v), high.max(v)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let is_point = high - low <= (1e-14 * high.abs()).max(1e-300);
        let margin = if is_point { (0.1 * high.abs()).max(1.0) } else { 0.0 };
        Self { low: low - margin, high: high + margin, whole: false }
    }

    /// From zero to a little above the greatest value.
    pub fn up_to(values: impl IntoIterator<Item = f64>, headroom: f64) -> Self {
        Self::of([0.0, Self::of(values).high * headroom])
    }

    pub fn whole(self, whole: bool) -> Self {
        Self { whole, ..self }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// With a margin at both ends.
    pub fn padded(self) -> Self {
        let margin = 0.04 * self.width();
        Self { low: self.low - margin, high: self.high + margin, ..self }
    }

    /// Where a value lies, from 0 to 1. Those outside go to the nearer end.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / self.width()).clamp(0.0, 1.0)
    }

    /// Round values and their labels, as many as fit: a label takes `room(label)` of `length`.
    pub fn ticks(self, length: f64, room: impl Fn(&str) -> f64) -> Vec<(f64, String)> {
        let finest = 10_f64.powf((self.width() / 20.0).log10().floor());
        let finest = if self.whole { finest.max(1.0) } else { finest };
        let fitting =
            [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0].into_iter().find_map(|multiple| {
                let step = finest * multiple;
                let first = (self.low / step).ceil();
                let count = ((self.high / step).floor() - first + 1.0) as usize;
                let values = (0..count).map(|tick| (first + tick as f64) * step + 0.0);
                // A little over the step, lest its logarithm round down past a power of ten.
                let label =
                    |value| if value == 0.0 { "0".into() } else { rounded(value, step * 1.01, 1) };
                let ticks: Vec<(f64, String)> = values.map(|value| (value, label(value))).collect();
                let gap = length * step / self.width();
                (count <= 10 && ticks.iter().all(|(_, label)| room(label) <= gap)).then_some(ticks)
            });
        // One tick says nothing of the scale.
        let ends = || [0.15, 0.85].map(|share| self.low + share * self.width());
        let ends = || ends().map(|value| (value, rounded(value, self.width(), 2))).to_vec();
        fitting.filter(|ticks| ticks.len() > 1 || self.whole).unwrap_or_else(ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_tell_their_values_apart() {
        let labels = |low, high| -> Vec<String> {
            Scale::of([low, high]).ticks(200.0, |_| 50.0).into_iter().map(|tick| tick.1).collect()
        };
        assert_eq!(labels(-0.12, 0.21), ["-0.1", "0", "0.1", "0.2"]);
        assert_eq!(labels(1e9 - 1.5, 1e9 + 1.5), ["999999999", "1000000000", "1000000001"]);
        assert_eq!(labels(0.5e-12, 3.5e-12), ["1e-12", "2e-12", "3e-12"]);
    }
}
