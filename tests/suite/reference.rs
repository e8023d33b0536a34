//! Compares a fit with the summary of posteriordb's reference draws.

use probity::{Draws, Error, Variable};
use serde_json::Value;
use std::path::Path;

/// The most combined standard errors that a mean may be off by, and a quantile, of which the
/// largest model has 11,535.
const TOLERANCES: [f64; 2] = [4.5, 5.5];

pub struct Expected {
    pub name: String,
    mean: f64,
    sd: f64,
    mcse_mean: f64,
    quantiles: [(f64, f64); 3],
}

pub fn read(path: &Path) -> Result<Vec<Expected>, Box<dyn std::error::Error>> {
    let file: Value = serde_json::from_str(&std::fs::read_to_string(path)?)?;
    let parse = |(name, summary): (&String, &Value)| {
        let number = |key: &str| summary[key].as_f64();
        let quantiles = [(0.05, number("q05")?), (0.5, number("q50")?), (0.95, number("q95")?)];
        let (mean, sd, mcse_mean) = (number("mean")?, number("sd")?, number("mcse_mean")?);
        Some(Expected { name: name.clone(), mean, sd, mcse_mean, quantiles })
    };
    let parameters = file["parameters"].as_object().ok_or("a reference has parameters")?;
    Ok(parameters.iter().map(parse).collect::<Option<_>>().ok_or("a summary lacks a number")?)
}

impl Expected {
    /// How far off the mean is, in combined standard errors.
    fn mean_error(&self, draws: &Variable) -> f64 {
        (draws.mean() - self.mean).abs() / draws.mcse_mean().hypot(self.mcse_mean)
    }

    /// The same for the worst quantile, by the share of the draws that lie below it.
    fn quantile_error(&self, draws: &Variable) -> f64 {
        // The reference gives the effective number of its draws only for the mean.
        let reference_draws = (self.sd / self.mcse_mean).powi(2);
        let error = |&(p, quantile): &(f64, f64)| {
            let below = draws.values().iter().filter(|&&value| value < quantile).count();
            let share = below as f64 / draws.values().len() as f64;
            let variance = p * (1.0 - p) * (1.0 / draws.ess_quantile(p) + 1.0 / reference_draws);
            // Shares near a tail are skewed, and their square roots much less so.
            let steadied = |p: f64| 2.0 * p.sqrt().asin();
            (steadied(share) - steadied(p)).abs() / (variance / (p * (1.0 - p))).sqrt()
        };
        self.quantiles.iter().map(error).fold(0.0, f64::max)
    }
}

/// The worst error of a mean and of a quantile, each with the name of its element.
#[derive(Debug)]
pub struct Errors<'a>(pub [(f64, &'a str); 2]);

impl<'a> Errors<'a> {
    pub fn of(fit: &Draws, expected: &'a [Expected]) -> Result<Self, Error> {
        let mut worst = [(0.0, ""); 2];
        for one in expected {
            let draws = fit.variable(&one.name)?;
            for (worst, error) in
                worst.iter_mut().zip([one.mean_error(&draws), one.quantile_error(&draws)])
            {
                if error.is_nan() || error > worst.0 {
                    *worst = (error, one.name.as_str());
                }
            }
        }
        Ok(Self(worst))
    }

    pub fn are_small(&self) -> bool {
        self.0.iter().zip(TOLERANCES).all(|(worst, tolerance)| worst.0 <= tolerance)
    }
}
