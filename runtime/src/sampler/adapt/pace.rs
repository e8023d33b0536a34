//! Decides how many transitions lead to each kept draw.
//!
//! Short trajectories give the most effective draws for the time. But on a hard posterior a
//! thousand of them are too few, and a default run should be long enough without being told.

use super::window::Window;

const MOST_TRANSITIONS: f64 = 12.0;
/// No draw takes more steps than this for the sake of its pace.
const MOST_STEPS: f64 = 256.0;
/// A shorter window says too little.
const LEAST_DRAWS: usize = 40;

/// The pace for a chain that made this window, in transitions of `steps` steps on average.
pub fn of(window: &Window, steps: f64) -> usize {
    if window.len() < LEAST_DRAWS {
        return 1;
    }
    let spread = window.moments().position;
    let time = |i: usize| {
        let deviations = window.points.iter().map(|point| point.position[i] - spread.mean[i]);
        correlation_time(&deviations.collect::<Vec<_>>())
    };
    let slowest = spread.slowest(3).map(time).fold(1.0, f64::max);
    // The more coordinates there are, the more draws it takes for every R-hat to be low.
    let efficiency = 0.42 + 0.05 * (window.dim() as f64).ln();
    // A window shows less of a long correlation time than of a short one.
    let wanted = (efficiency * slowest * (1.0 + (slowest - 4.0).max(0.0) / 12.0) - 0.25).ceil();
    wanted.min(MOST_TRANSITIONS).min(MOST_STEPS / steps).max(1.0) as usize
}

/// Transitions for one effective draw, from the autocorrelations up to the first that is small.
fn correlation_time(deviations: &[f64]) -> f64 {
    let covariance =
        |lag: usize| deviations.iter().zip(&deviations[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let variance = covariance(0);
    let correlations = (1..deviations.len() / 4).map(|lag| covariance(lag) / variance);
    1.0 + 2.0 * correlations.take_while(|&correlation| correlation > 0.1).sum::<f64>()
}
