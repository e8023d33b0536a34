//! Ranks models by how well they predict.

use super::pointwise::standard_error;
use super::{Loo, stacking};
use crate::fit::digits::{fixed, write_table};
use crate::fit::warnings;
use crate::text::quoted;
use crate::{Error, Warning, WarningKind};
use std::fmt;

/// Models in order of their leave-one-out estimates, best first. Print it with `{}`.
#[derive(Clone)]
pub struct Comparison {
    rows: Vec<ComparisonRow>,
    warnings: Vec<Warning>,
}

/// One model in a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// The name given to [`compare`].
    pub name: String,
    /// The expected log predictive density.
    pub elpd: f64,
    /// Its standard error.
    pub se: f64,
    /// The effective number of parameters.
    pub p_loo: f64,
    /// `elpd` less that of the best model.
    pub difference: f64,
    /// The standard error of that difference, paired by observation.
    pub difference_se: f64,
    /// The model's share of the mixture that predicts best.
    pub weight: f64,
}

/// Compares named models that were fitted to the same observations.
pub fn compare(models: &[(&str, &Loo)]) -> Result<Comparison, Error> {
    let mut models = models.to_vec();
    models.sort_by(|a, b| b.1.elpd().total_cmp(&a.1.elpd()));
    let &(best_name, best) = models
        .first()
        .ok_or_else(|| Error::Settings("there are no models to compare".to_owned()))?;
    let mut warnings = Vec::new();
    for &(name, loo) in &models {
        let pair = format!("{} and {}", quoted(best_name), quoted(name));
        if loo.pointwise().len() != best.pointwise().len() {
            return Err(Error::Data(format!(
                "{pair} have {} and {} observations; fit both to the same ones",
                best.pointwise().len(),
                loo.pointwise().len()
            )));
        }
        if !loo.elpd().is_finite() {
            return Err(Error::Inference(format!(
                "the elpd of {} is {}",
                quoted(name),
                loo.elpd()
            )));
        }
        if loo.data.zip(best.data).is_some_and(|(one, other)| one != other) {
            let problem =
                format!("{pair} observed different values, so they may not be comparable.");
            let advice =
                "Fit both to the same rows in the same order, with the outcome on the same scale.";
            warnings.push(Warning::new(WarningKind::DifferentData, problem, advice));
        }
        warnings.extend(loo.warnings().iter().map(|warning| Warning {
            problem: format!("In {}: {}", quoted(name), warning.problem),
            ..warning.clone()
        }));
    }
    let pointwise: Vec<&[f64]> = models.iter().map(|(_, loo)| loo.pointwise()).collect();
    let row = |(&(name, loo), weight): (&(&str, &Loo), f64)| {
        let differences: Vec<f64> =
            loo.pointwise().iter().zip(best.pointwise()).map(|(a, b)| a - b).collect();
        ComparisonRow {
            name: name.to_owned(),
            elpd: loo.elpd(),
            se: loo.se(),
            p_loo: loo.p_loo(),
            difference: differences.iter().sum(),
            difference_se: standard_error(&differences),
            weight,
        }
    };
    Ok(Comparison {
        rows: models.iter().zip(stacking::weights(&pointwise)).map(row).collect(),
        warnings,
    })
}

impl Comparison {
    /// The models, best first.
    pub fn rows(&self) -> &[ComparisonRow] {
        &self.rows
    }

    /// The warnings of every model, and any about the comparison itself.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["", "elpd_loo", "se", "p_loo", "difference", "its se", "weight"];
        let mut table = vec![headings.map(str::to_owned).to_vec()];
        for row in &self.rows {
            let estimates = [row.elpd, row.se, row.p_loo, row.difference, row.difference_se];
            let estimates = estimates.map(|value| fixed(value, 1));
            table.push(
                [std::slice::from_ref(&row.name), &estimates[..], &[fixed(row.weight, 2)]].concat(),
            );
        }
        write_table(f, &table)?;
        warnings::write_all(f, &self.warnings)
    }
}

debug_as_display!(Comparison);
