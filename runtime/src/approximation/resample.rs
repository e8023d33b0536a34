//! From weighted points to equal ones.

use crate::sampler::random::Generator;
use rand::{RngExt, seq::SliceRandom};

/// Weights that sum to 1. At least one logarithm must be finite.
pub fn normalised(ln_weights: &[f64]) -> Vec<f64> {
    let greatest = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut weights: Vec<f64> = ln_weights.iter().map(|weight| (weight - greatest).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// How many equal points these normalised weights are worth (Kish).
pub fn effective_size(weights: &[f64]) -> f64 {
    weights.iter().map(|weight| weight * weight).sum::<f64>().recip()
}

/// Picks `count` points by their normalised weights, in a random order. The picks are evenly
/// spaced (systematic resampling), so each point is taken within one of its expected number.
pub fn resample(weights: &[f64], count: usize, rng: &mut Generator) -> Vec<usize> {
    let (offset, mut reached) = (rng.random::<f64>(), 0.0);
    let mut picks = Vec::with_capacity(count);
    for (point, weight) in weights.iter().enumerate() {
        reached += weight * count as f64;
        while picks.len() < count && picks.len() as f64 + offset < reached {
            picks.push(point);
        }
    }
    // Rounding may leave the last pick out of reach.
    picks.resize(count, weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0));
    picks.shuffle(rng);
    picks
}
