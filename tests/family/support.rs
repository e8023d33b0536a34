//! Assertions in units of the Monte Carlo error, and a line whose posterior is known.

use probity::{Draws, Variable};

/// The mean of some chains is within four standard errors of `expected`, and those are small.
#[track_caller]
pub fn assert_chains(chains: &[impl AsRef<[f64]>], expected: f64, what: &str) {
    let variable = Variable::from_chains(chains).unwrap();
    let (mean, error, ess) = (variable.mean(), variable.mcse_mean(), variable.ess_mean());
    assert!(ess > 200.0, "{what}: only {ess} effective draws");
    assert!((mean - expected).abs() < 4.0 * error, "{what}: {mean} ± {error}, not {expected}");
}

/// The same for a function of one element of a fit.
#[track_caller]
pub fn assert_mean_of(fit: &Draws, name: &str, function: impl Fn(f64) -> f64, expected: f64) {
    let mut chains = fit.variable(name).unwrap().chains();
    chains.iter_mut().flatten().for_each(|value| *value = function(*value));
    assert_chains(&chains, expected, &format!("{name} by {}", fit.run().sampler));
}

#[track_caller]
pub fn assert_mean(fit: &Draws, name: &str, expected: f64) {
    assert_mean_of(fit, name, |value| value, expected);
}

#[track_caller]
pub fn assert_moments(fit: &Draws, name: &str, (mean, sd): (f64, f64)) {
    assert_mean(fit, name, mean);
    assert_mean_of(fit, name, |value| ((value - mean) / sd).powi(2), 1.0);
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T, probity::Error>, part: &str) {
    let text = result.err().expect("an error").to_string();
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

pub const X: [f64; 12] = [-1.5, -1.1, -0.7, -0.3, 0.1, 0.5, 0.9, 1.3, 1.7, 2.1, 2.5, 2.9];
pub const Y: [f64; 12] = [-2.9, -3.1, -1.2, -1.6, 0.3, 0.4, 2.2, 1.7, 3.6, 4.9, 4.4, 6.3];

/// The means and standard deviations of the slope and the intercept, under Normal(0, 2.5) priors
/// and noise of 0.8.
pub fn line_posterior(x: &[f64], y: &[f64]) -> [(f64, f64); 2] {
    let (noise, prior) = (0.8_f64.powi(-2), 2.5_f64.powi(-2));
    let sum =
        |term: fn(f64, f64) -> f64| noise * x.iter().zip(y).map(|(&x, &y)| term(x, y)).sum::<f64>();
    // The precision is [[a, b], [b, d]], and that times the mean is [u, v].
    let (a, b, d) = (prior + sum(|x, _| x * x), sum(|x, _| x), prior + sum(|_, _| 1.0));
    let (u, v, det) = (sum(|x, y| x * y), sum(|_, y| y), a * d - b * b);
    [((d * u - b * v) / det, (d / det).sqrt()), ((a * v - b * u) / det, (a / det).sqrt())]
}
