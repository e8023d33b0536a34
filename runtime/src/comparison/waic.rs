//! The widely applicable information criterion.

use super::pointwise::{standard_error, write_estimates};
use super::sums::Total;
use crate::diagnostics::Moments;
use crate::fit::warnings;
use crate::text::counted;
use crate::{Draws, Error, Warning, WarningKind};
use std::fmt;

/// Beyond this variance of an observation's log likelihood, WAIC starts to fail.
const MOST_VARIANCE: f64 = 0.4;

/// WAIC on the scale of a log density, as for [`Loo`](crate::Loo), which is the more reliable of
/// the two. Higher is better. Print it with `{}`.
#[derive(Clone)]
pub struct Waic {
    pointwise: Vec<f64>,
    p_waic: f64,
    warnings: Vec<Warning>,
}

impl Draws {
    /// Estimates how well the model predicts new observations, by WAIC.
    pub fn waic(&self) -> Result<Waic, Error> {
        let (terms, results) = self.map_terms(|values| {
            let n = values.len() as f64;
            let variance = Moments::of(values).variance * (n - 1.0) / n;
            let variance = if variance.is_nan() { f64::INFINITY } else { variance };
            (Total::LnMeanExp.of(values) - variance, variance)
        })?;
        let (pointwise, variances): (Vec<f64>, Vec<f64>) = results.into_iter().unzip();
        let mut warnings = self.warnings();
        if let Some(names) = terms.above(&variances, MOST_VARIANCE) {
            let problem = format!(
                "The variance of the log likelihood is above {MOST_VARIANCE} for {names}. WAIC is \
                 unreliable there."
            );
            warnings.push(Warning::new(WarningKind::WaicVariance, problem, "Use `loo` instead."));
        }
        Ok(Waic { pointwise, p_waic: variances.iter().sum(), warnings })
    }
}

impl Waic {
    /// The sum of the [`pointwise`](Self::pointwise) estimates.
    pub fn elpd(&self) -> f64 {
        self.pointwise.iter().sum()
    }

    /// The standard error of [`elpd`](Self::elpd).
    pub fn se(&self) -> f64 {
        standard_error(&self.pointwise)
    }

    /// The effective number of parameters.
    pub fn p_waic(&self) -> f64 {
        self.p_waic
    }

    /// The estimate for each observation. Missing ones are left out.
    pub fn pointwise(&self) -> &[f64] {
        &self.pointwise
    }

    /// The fit's warnings, and any about WAIC itself.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl fmt::Display for Waic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "WAIC from {}\n", counted(self.pointwise.len(), "observation"))?;
        write_estimates(f, "waic", &self.pointwise, self.p_waic)?;
        warnings::write_all(f, &self.warnings)
    }
}

debug_as_display!(Waic);
