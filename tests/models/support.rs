//! Fits whose draws are known, and closed forms to judge them by.

use probity::{Chain, Draws, Error, Fit, LogDensity, Run, Statistics};
use std::fmt::Debug;

/// A fit of one chain with these draws.
pub fn fit_of<M: LogDensity>(model: &M, draws: &[&[f64]]) -> Fit<M> {
    let structure = model.structure().unwrap();
    let statistics = vec![Statistics::default(); draws.len()];
    let chains = vec![Chain { values: draws.concat(), statistics, ..Chain::default() }];
    let variables = structure.variables().to_vec();
    Fit::new(Run { sampler: "NUTS".to_owned(), seed: 7, variables, chains }, Some(structure))
}

/// A fit that has one draw 4000 times.
pub fn fixed_at<M: LogDensity>(model: &M, draw: &[f64]) -> Fit<M> {
    fit_of(model, &[draw; 4000])
}

pub fn column(draws: &Draws, name: &str) -> Vec<f64> {
    draws.variable(name).unwrap().chains().concat()
}

pub fn shapes(draws: &Draws) -> Vec<(&str, Vec<usize>)> {
    let lengths = |axes: &[probity::Axis]| axes.iter().map(|axis| axis.length).collect();
    draws.variables().iter().map(|variable| (&*variable.name, lengths(&variable.axes))).collect()
}

/// The mean of independent draws within 4.5 standard errors, and their spread within 8%.
#[track_caller]
pub fn assert_moments(draws: &Draws, name: &str, mean: f64, sd: f64) {
    let found = draws.variable(name).unwrap();
    let error = 4.5 * sd / (draws.len() as f64).sqrt();
    assert!((found.mean() - mean).abs() <= error, "{name} has the mean {}", found.mean());
    assert!((found.sd() - sd).abs() <= 0.08 * sd, "{name} has the sd {}", found.sd());
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * (1.0 + expected.abs()), "{found} for {expected}");
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, Error>, phrases: &[&str]) {
    let message = result.unwrap_err().to_string();
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in: {message}");
    }
}

pub fn ln_normal(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * ((x - mean) / sd).powi(2) - sd.ln() - 0.5 * std::f64::consts::TAU.ln()
}
