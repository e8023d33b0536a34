//! Leave-one-out cross-validation from a single fit.

use super::pointwise::{Terms, standard_error, write_estimates};
use super::psis;
use super::sums::Total;
use crate::fit::warnings;
use crate::text::counted;
use crate::{Draws, Error, Warning, WarningKind};
use std::fmt;
use std::sync::OnceLock;

/// The efficiency only sets the length of a tail, which this many variables settle well enough.
const MOST_VARIABLES: usize = 64;

/// The expected log predictive density (elpd) of observations left out one at a time, estimated by
/// Pareto-smoothed importance sampling. Higher is better. Print it with `{}`.
#[derive(Clone)]
pub struct Loo {
    pub(super) terms: Terms,
    pub(super) data: Option<u64>,
    pointwise: Vec<f64>,
    pareto_k: Vec<f64>,
    p_loo: f64,
    /// Its warnings need the whole summary, so they wait until they are asked for.
    fit: Draws,
    warnings: OnceLock<Vec<Warning>>,
}

impl Draws {
    /// Estimates how well the model predicts each observation from the others.
    ///
    /// Draws that have no model, such as Stan's, need a variable called `log_lik`.
    pub fn loo(&self) -> Result<Loo, Error> {
        let columns = (0..self.width()).step_by(self.width().div_ceil(MOST_VARIABLES).max(1));
        let sizes =
            columns.flat_map(|at| self.map_columns(at..at + 1, |_, draws| draws.ess_mean()));
        let sizes: Vec<f64> = sizes.filter(|ess| ess.is_finite()).collect();
        let efficiency = sizes.iter().sum::<f64>() / (sizes.len() * self.len()) as f64;
        self.loo_with_efficiency(if sizes.is_empty() { 1.0 } else { efficiency })
    }

    /// As [`loo`](Self::loo), given the effective sample size over the number of draws (`r_eff`).
    /// `loo` takes the mean of that ratio over up to 64 evenly spaced variables.
    pub fn loo_with_efficiency(&self, efficiency: f64) -> Result<Loo, Error> {
        if !(efficiency > 0.0 && efficiency.is_finite()) {
            return Err(Error::Settings(format!(
                "the efficiency is {efficiency}, but must be positive"
            )));
        }
        let (terms, results) = self.map_terms(|values| {
            (Total::LnMeanExp.of(values), psis::leave_out(values, efficiency))
        })?;
        Ok(Loo {
            terms,
            data: self.fingerprint(),
            pointwise: results.iter().map(|(_, left_out)| left_out.elpd).collect(),
            pareto_k: results.iter().map(|(_, left_out)| left_out.pareto_k).collect(),
            p_loo: results.iter().map(|(within, left_out)| within - left_out.elpd).sum(),
            fit: self.clone(),
            warnings: OnceLock::new(),
        })
    }
}

impl Loo {
    /// The sum of the [`pointwise`](Self::pointwise) estimates.
    pub fn elpd(&self) -> f64 {
        self.pointwise.iter().sum()
    }

    /// The standard error of [`elpd`](Self::elpd).
    pub fn se(&self) -> f64 {
        standard_error(&self.pointwise)
    }

    /// The effective number of parameters.
    pub fn p_loo(&self) -> f64 {
        self.p_loo
    }

    /// The estimate for each observation. Missing ones are left out.
    pub fn pointwise(&self) -> &[f64] {
        &self.pointwise
    }

    /// How heavy the tail of each observation's weights is. It is minus infinity where the
    /// likelihood is the same under every draw, and infinity where no tail can be fitted.
    pub fn pareto_k(&self) -> &[f64] {
        &self.pareto_k
    }

    /// The greatest Pareto k that this many draws can bear; at most 0.7.
    pub fn pareto_k_limit(&self) -> f64 {
        (1.0 - 1.0 / (self.fit.len() as f64).log10()).min(0.7)
    }

    /// The name of the observation at a position of [`pointwise`](Self::pointwise).
    pub fn observation(&self, index: usize) -> Option<String> {
        self.terms.name(index)
    }

    /// The fit's warnings, and any about Pareto k.
    pub fn warnings(&self) -> &[Warning] {
        if let Some(warnings) = self.warnings.get() {
            return warnings;
        }
        let (mut warnings, limit) = (self.fit.warnings(), self.pareto_k_limit());
        if let Some(names) = self.terms.above(&self.pareto_k, limit) {
            let problem = format!(
                "Pareto k is above {limit:.2} for {names}. The estimate is too optimistic there."
            );
            let advice = "These observations sway the fit strongly. Check them, try a likelihood \
                          with heavier tails, or refit without each one.";
            warnings.push(Warning::new(WarningKind::ParetoK, problem, advice));
        }
        self.warnings.get_or_init(|| warnings)
    }
}

impl fmt::Display for Loo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let observations = counted(self.pointwise.len(), "observation");
        writeln!(f, "PSIS-LOO from {} draws and {observations}\n", self.fit.len())?;
        write_estimates(f, "loo", &self.pointwise, self.p_loo)?;
        if self.pareto_k.iter().all(|&k| k <= self.pareto_k_limit()) {
            write!(f, "\n\nEvery Pareto k is below {:.2}.", self.pareto_k_limit())?;
        }
        warnings::write_all(f, self.warnings())
    }
}

debug_as_display!(Loo);
