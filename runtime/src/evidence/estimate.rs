//! An estimate of the evidence, alone and with the draws that came with it.

use crate::approximation::{
    extends,
    problem::{Problem, Verdict},
};
use crate::fit::{Arrangement, digits::rounded, names, warnings};
use crate::text::quoted;
use crate::{Fit, Role, Warning, WarningKind};
use std::fmt;

/// An estimate of a model's evidence. It prints with its warnings.
#[derive(Clone, PartialEq)]
pub struct Evidence {
    pub(super) value: f64,
    pub(super) error: f64,
    pub(super) warnings: Vec<Warning>,
}

impl Evidence {
    /// The logarithm of the evidence. The difference between two models' is their log Bayes factor.
    pub fn ln_evidence(&self) -> f64 {
        self.value
    }

    /// The standard error of that logarithm: how much it would vary from seed to seed.
    pub fn ln_evidence_error(&self) -> f64 {
        self.error
    }

    /// The reasons to distrust the estimate or its error.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn headline(&self) -> String {
        let [value, error] = [self.value, self.error].map(|x| rounded(x, self.error.max(1e-4), 2));
        format!("ln evidence {value} ± {error}")
    }

    pub(super) fn verdict(&self) -> Verdict {
        let (headline, warnings) = (self.headline(), self.warnings.clone());
        Verdict { arrangement: Arrangement::Unordered, headline, warnings }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        warnings::write_all(f, &self.warnings)
    }
}

debug_as_display!(Evidence);

pub(super) fn doubt(problem: String, advice: &str) -> Warning {
    Warning::new(WarningKind::UnreliableEvidence, problem, advice)
}

/// Warns if a draw is so extreme that only overflow can have kept the population from going on.
pub(super) fn overflow(problem: &Problem, position: &[f64]) -> Option<Warning> {
    let (mut values, rng) = (vec![0.0; problem.width()], &mut problem.rng());
    problem.with_target(|target| target.evaluator.values(position, rng, &mut values));
    let is_extreme = |value: &f64| *value != 0.0 && value.abs().log10().abs() > 100.0;
    let (variable, _) = names::spans(&problem.variables).find(|(variable, columns)| {
        variable.role == Role::Parameter && values[columns.clone()].iter().any(is_extreme)
    })?;
    let found = format!(
        "The draws of {} are near the limits of floating point, so the likelihood is probably \
         unbounded and the evidence infinite.",
        quoted(&variable.name)
    );
    Some(doubt(found, "Use a prior that keeps it away from zero and from infinity."))
}

/// Posterior draws with an estimate of the evidence. It has every method of a [`Fit`].
pub struct EvidenceFit<M> {
    pub(super) fit: Fit<M>,
    pub(super) evidence: Evidence,
}

extends!(EvidenceFit, fit: Fit);

impl<M> EvidenceFit<M> {
    /// The estimate without the draws.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// See [`Evidence::ln_evidence`].
    pub fn ln_evidence(&self) -> f64 {
        self.evidence.value
    }

    /// See [`Evidence::ln_evidence_error`].
    pub fn ln_evidence_error(&self) -> f64 {
        self.evidence.error
    }
}
