//! Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).

use super::sums::Total;

/// The fewest weights to which a tail can be fitted.
const SHORTEST_TAIL: usize = 5;

/// Log weights that are closer than this have no tail: its shape would be that of rounding errors.
const LEVEL: f64 = 1e-3;

/// One observation's leave-one-out estimate.
pub(super) struct LeftOut {
    pub elpd: f64,
    pub pareto_k: f64,
}

/// Takes an observation's log likelihood under each draw, at least one, and reorders it.
/// `efficiency` is the effective sample size over the number of draws.
pub(super) fn leave_out(log_likelihood: &mut [f64], efficiency: f64) -> LeftOut {
    // A draw's weight is the reciprocal of its likelihood, so the tail is the least likely draws.
    let count = log_likelihood.len();
    let wanted = tail_length(count, efficiency);
    let cut = wanted.min(count - 1);
    sort_lowest(log_likelihood, cut);
    let (least, next) = (log_likelihood[0], log_likelihood[cut]);
    if least.is_infinite() {
        return LeftOut { elpd: least, pareto_k: f64::INFINITY };
    }
    if log_likelihood.iter().all(|&value| value == least) {
        return LeftOut { elpd: least, pareto_k: f64::NEG_INFINITY };
    }
    // Weights are scaled so that the greatest is 1.
    let ln_cutoff = (least - next).max(f64::MIN_POSITIVE.ln());
    let length = log_likelihood[..wanted].partition_point(|value| least - value > ln_cutoff);
    let (tail, body) = log_likelihood.split_at(length);
    let raw: Vec<f64> = tail.iter().rev().map(|value| (least - value).exp()).collect();
    let (smoothed, pareto_k) = smooth(&raw, ln_cutoff.exp());
    let weights = Total::ExpBelow(least).of(body) + smoothed.iter().sum::<f64>();
    // An unsmoothed weight times its likelihood is `e^least`, whatever the draw.
    let weighted = body.len() as f64 + smoothed.iter().zip(&raw).map(|(s, r)| s / r).sum::<f64>();
    LeftOut { elpd: least + (weighted / weights).ln(), pareto_k }
}

fn tail_length(count: usize, efficiency: f64) -> usize {
    (count as f64 / 5.0).min(3.0 * (count as f64 / efficiency).sqrt()).ceil() as usize
}

/// Smooths the greatest log weights of independent draws, at least two, and returns Pareto k.
pub(crate) fn smooth_ln_weights(ln_weights: &mut [f64]) -> f64 {
    let mut order: Vec<usize> = (0..ln_weights.len()).collect();
    let ascending = |&a: &usize, &b: &usize| ln_weights[a].total_cmp(&ln_weights[b]);
    let cut = ln_weights.len() - tail_length(ln_weights.len(), 1.0) - 1;
    let (_, &mut next, tail) = order.select_nth_unstable_by(cut, ascending);
    tail.sort_unstable_by(ascending);
    let greatest = ln_weights[tail[tail.len() - 1]];
    if !greatest.is_finite() {
        return f64::INFINITY;
    } else if greatest - ln_weights[next] < LEVEL {
        return f64::NEG_INFINITY;
    }
    let weight = |&draw: &usize| (ln_weights[draw] - greatest).exp();
    let (smoothed, pareto_k) = smooth(&Vec::from_iter(tail.iter().map(weight)), weight(&next));
    tail.iter().zip(smoothed).for_each(|(&draw, weight)| ln_weights[draw] = greatest + weight.ln());
    pareto_k
}

/// Puts the values up to position `last` where a full sort would.
fn sort_lowest(values: &mut [f64], last: usize) {
    // Integers compare faster. This makes them order as the values do, and is its own inverse.
    let flip = |keys: &mut [i64]| keys.iter_mut().for_each(|key| *key ^= (*key >> 63) & i64::MAX);
    let keys = bytemuck::cast_slice_mut(values);
    flip(keys);
    keys.select_nth_unstable(last).0.sort_unstable();
    flip(keys);
}

/// Replaces increasing weights by the quantiles of a distribution fitted to them, and returns its
/// shape. The shape is infinite where there is no fit.
fn smooth(weights: &[f64], cutoff: f64) -> (Vec<f64>, f64) {
    let excesses: Vec<f64> = weights.iter().map(|weight| weight - cutoff).collect();
    let Some((shape, scale)) = fit_generalised_pareto(&excesses) else {
        return (weights.to_vec(), f64::INFINITY);
    };
    let quantile = |rank: usize| {
        let exponential = -(-(rank as f64 + 0.5) / weights.len() as f64).ln_1p();
        let excess =
            if shape == 0.0 { exponential } else { (shape * exponential).exp_m1() / shape };
        (cutoff + scale * excess).min(1.0)
    };
    ((0..weights.len()).map(quantile).collect(), shape)
}

/// The shape and scale for increasing values, by the posterior mean over a grid of Zhang and
/// Stephens (2009).
fn fit_generalised_pareto(values: &[f64]) -> Option<(f64, f64)> {
    if values.len() < SHORTEST_TAIL {
        return None;
    }
    let n = values.len() as f64;
    let (quartile, greatest) = (values[(values.len() + 2) / 4 - 1], values[values.len() - 1]);
    // Given the ratio of shape to scale, the most likely shape has a closed form.
    let shape_for = |ratio: f64| Total::Ln1p(ratio).of(values) / n;
    let points = 30 + values.len().isqrt();
    let grid_point = |point: usize| {
        let spread = (points as f64 / (point as f64 + 0.5)).sqrt() - 1.0;
        let ratio = spread / (3.0 * quartile) - 1.0 / greatest;
        let shape = shape_for(ratio);
        (ratio, n * ((ratio / shape).ln() - shape - 1.0))
    };
    let grid: Vec<(f64, f64)> = (0..points).map(grid_point).filter(|p| !p.1.is_nan()).collect();
    let best = grid.iter().map(|point| point.1).fold(f64::NEG_INFINITY, f64::max);
    let (total, moment) = grid.iter().fold((0.0, 0.0), |(total, moment), (ratio, profile)| {
        let weight = (profile - best).exp();
        (total + weight, moment + weight * ratio)
    });
    let ratio = moment / total;
    let shape = shape_for(ratio);
    // Ten imagined observations pull the shape towards one half.
    let pulled = (n * shape + 5.0) / (n + 10.0);
    Some((pulled, shape / ratio)).filter(|(shape, scale)| shape.is_finite() && *scale > 0.0)
}
