//! The mixture of models that predicts best (Yao, Vehtari, Simpson and Gelman, 2018).

use crate::diagnostics::sum_pairs;

/// Returns the weights that maximise the summed log density of the mixture, given each model's
/// finite log density of each observation.
///
/// The objective is concave. Each step moves weight from the model that adds least to the one that
/// adds most, as far as it pays, so weights can reach zero exactly.
pub(super) fn weights(log_densities: &[&[f64]]) -> Vec<f64> {
    let (models, count) = (log_densities.len(), log_densities[0].len());
    let best = |at: usize| log_densities.iter().map(|model| model[at]).fold(f64::MIN, f64::max);
    let best: Vec<f64> = (0..count).map(best).collect();
    // The floor keeps every mixture above zero.
    let scaled = |model: &&[f64]| {
        model.iter().zip(&best).map(|(l, best)| (l - best).exp().max(1e-150)).collect()
    };
    let densities: Vec<Vec<f64>> = log_densities.iter().map(scaled).collect();
    let mut weights = vec![1.0 / models as f64; models];
    for _ in 0..200 * models {
        let mixture = |at: usize| densities.iter().zip(&weights).map(|(p, w)| p[at] * w).sum();
        let mixture: Vec<f64> = (0..count).map(mixture).collect();
        let slopes: Vec<f64> =
            densities.iter().map(|p| sum_pairs(p, &mixture, |p, m| p / m)).collect();
        let by_slope = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
        let to = (0..models).max_by(by_slope).unwrap_or(0);
        let from = (0..models).filter(|&model| weights[model] > 0.0).min_by(by_slope).unwrap_or(0);
        if slopes[to] - slopes[from] < 1e-9 * count as f64 {
            break;
        }
        let change: Vec<f64> =
            densities[to].iter().zip(&densities[from]).map(|(a, b)| a - b).collect();
        let step = best_step(&mixture, &change, weights[from]);
        weights[to] += step;
        weights[from] -= step;
    }
    weights
}

/// How far, up to `most`, to move `mixture` along `change`. It bisects on the slope.
fn best_step(mixture: &[f64], change: &[f64], most: f64) -> f64 {
    let rises = |step: f64| sum_pairs(mixture, change, |m, c| c / (m + step * c).max(1e-150)) > 0.0;
    if rises(most) {
        return most;
    }
    let (mut low, mut high) = (0.0, most);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if rises(middle) { &mut low } else { &mut high } = middle;
    }
    low
}
