//! The temperatures of a chain, and how they are spaced.

use crate::sampler::chain::Visitor;

/// The temperatures of one chain of [`ParallelTempering`](crate::ParallelTempering).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ladder {
    /// In increasing order, from 1.
    pub temperatures: Vec<f64>,
    /// For each pair of neighbours, the mean probability of a swap after warm-up. Below about 0.2,
    /// more temperatures help.
    pub swap_rates: Vec<f64>,
}

/// A ladder, and the swaps that were tried on it.
pub struct Spacing {
    /// One over each temperature.
    pub coldness: Vec<f64>,
    /// For each pair, the tries and the sum of their probabilities.
    tallies: Vec<[f64; 2]>,
}

impl Spacing {
    /// Geometric, which is best for a normal posterior.
    pub fn new(count: usize, hottest: f64) -> Self {
        let coldness = (0..count).map(|k| hottest.powf(-(k as f64) / (count - 1) as f64)).collect();
        Self { coldness, tallies: vec![[0.0; 2]; count - 1] }
    }

    pub fn record(&mut self, pair: usize, probability: f64) {
        self.tallies[pair][0] += 1.0;
        self.tallies[pair][1] += probability;
    }

    pub fn forget(&mut self) {
        self.tallies.fill([0.0; 2]);
    }

    /// Moves the inner rungs so that each pair takes an equal share of the rejections seen.
    pub fn equalise(&mut self) {
        // One rejection in advance, so that no pair has none.
        let rejections: Vec<f64> =
            self.tallies.iter().map(|[tries, swaps]| 1.0 - swaps / (tries + 1.0)).collect();
        let share = rejections.iter().sum::<f64>() / rejections.len() as f64;
        let (old, mut pair, mut passed) = (self.coldness.clone(), 0, 0.0);
        for k in 1..rejections.len() {
            while passed + rejections[pair] < k as f64 * share {
                passed += rejections[pair];
                pair += 1;
            }
            let within = (k as f64 * share - passed) / rejections[pair];
            self.coldness[k] = old[pair] * (old[pair + 1] / old[pair]).powf(within);
        }
        self.forget();
    }

    pub fn visit(&mut self, visit: Visitor) {
        visit(self.tallies.as_flattened_mut());
    }

    pub fn ladder(&self) -> Ladder {
        Ladder {
            temperatures: self.coldness.iter().map(|coldness| coldness.recip()).collect(),
            swap_rates: self.tallies.iter().map(|[tries, swaps]| swaps / tries).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rung_moves_into_the_gap_that_rejects_more() {
        let mut spacing = Spacing::new(3, 64.0);
        for _ in 0..100_000 {
            spacing.record(0, 0.25);
            spacing.record(1, 0.75);
        }
        spacing.equalise();
        // Half of all rejections is two thirds of the way from 1 to 8, in logarithms.
        let temperatures = spacing.ladder().temperatures;
        assert!((temperatures[1] - 4.0).abs() < 1e-3, "{temperatures:?}");
        assert_eq!((temperatures[0], temperatures[2]), (1.0, 64.0));
    }
}
