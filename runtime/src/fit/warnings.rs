//! The checks on a finished run, and their wording.

use super::digits::{fixed, rounded};
use super::{Draws, SummaryRow, derived, names};
use crate::diagnostics::FEWEST_DRAWS;
use crate::text::{counted, list, quoted};
use crate::{Kind, Role, Undefined};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

pub(crate) const MOST_R_HAT: f64 = 1.01;
pub(crate) const LEAST_ESS: f64 = 400.0;
pub(crate) const LEAST_E_BFMI: f64 = 0.3;

/// A reason to distrust a result. It prints as the problem followed by the advice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// Which check failed.
    pub kind: WarningKind,
    /// What was found, and what it means.
    pub problem: String,
    /// What to try.
    pub advice: String,
}

/// The check behind a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WarningKind {
    /// There are too few draws to check anything.
    TooFewDraws,
    /// Some draws are NaN or infinite.
    NotFinite,
    /// A chain never moved.
    StuckChain,
    /// Trajectories diverged.
    Divergences,
    /// R-hat is above 1.01.
    HighRHat,
    /// The bulk or tail effective sample size is below 400.
    LowEss,
    /// E-BFMI is below 0.3.
    LowEBfmi,
    /// Trajectories were cut off at the greatest tree depth.
    TreeDepth,
    /// ODE solves failed after warm-up.
    FailedSolves,
    /// The leave-one-out estimate is unreliable for some observations.
    ParetoK,
    /// WAIC is unreliable for some observations.
    WaicVariance,
    /// Models that are compared observed different values.
    DifferentData,
    /// An optimisation or an iterative estimate stopped short of its tolerance.
    NotConverged,
    /// The density has no single highest point.
    NoSingleMode,
    /// An approximation is too far from the posterior, by its Pareto k or by its width.
    PoorApproximation,
    /// An estimate of the evidence may be further off than its error says.
    UnreliableEvidence,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, problem: String, advice: &str) -> Self {
        Self { kind, problem, advice: advice.to_owned() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.problem, self.advice)
    }
}

/// Writes warnings below a table.
pub(crate) fn write_all(f: &mut fmt::Formatter<'_>, warnings: &[Warning]) -> fmt::Result {
    warnings.iter().try_for_each(|w| write!(f, "\n\nwarning: {}\n  {}", w.problem, w.advice))
}

pub(super) fn find(draws: &Draws, rows: &[SummaryRow]) -> Vec<Warning> {
    if let Some(inherited) = &draws.origin.inherited {
        // A term of the log likelihood is NaN by design where the observation is missing.
        let own = not_finite(rows).filter(|_| draws.run().sampler != derived::LOG_LIKELIHOOD);
        let own = own.filter(|own| !inherited.contains(own));
        return inherited.iter().cloned().chain(own).collect();
    }
    let checks = [
        too_few_draws(draws),
        not_finite(rows),
        stuck_chains(draws, rows),
        divergences(draws, rows),
        high_r_hat(rows),
        low_ess(rows),
        low_e_bfmi(draws),
        tree_depth(draws),
        failed_solves(draws),
    ];
    checks.into_iter().flatten().collect()
}

/// The columns of the continuous parameters. A discrete one may rightly stay put.
pub(crate) fn continuous_parameters(draws: &Draws) -> impl Iterator<Item = usize> {
    let spans = names::spans(draws.variables());
    spans
        .filter(|(v, _)| v.role == Role::Parameter && v.kind == Kind::Real)
        .flat_map(|(_, span)| span)
}

fn chain_list(chains: impl ExactSizeIterator<Item = String>) -> String {
    format!("chain{} {}", if chains.len() == 1 { "" } else { "s" }, list(chains, 8))
}

fn too_few_draws(draws: &Draws) -> Option<Warning> {
    let problem = format!("R-hat and ESS are undefined: {}.", Undefined::TooFewDraws);
    let advice = "Run more draws; 1000 for each chain is usual.";
    (draws.draws_per_chain() < FEWEST_DRAWS)
        .then(|| Warning::new(WarningKind::TooFewDraws, problem, advice))
}

fn not_finite(rows: &[SummaryRow]) -> Option<Warning> {
    let affected = rows.iter().filter(|row| row.undefined == Some(Undefined::NotFinite));
    let names = list(affected.map(|row| quoted(&row.name)), 3);
    let problem = format!("R-hat and ESS are undefined for {names}: {}.", Undefined::NotFinite);
    let advice =
        "Look for an overflow, a division by zero, or a logarithm or root of a negative number.";
    (!names.is_empty()).then(|| Warning::new(WarningKind::NotFinite, problem, advice))
}

fn stuck_chains(draws: &Draws, rows: &[SummaryRow]) -> Option<Warning> {
    let parameters: Vec<&SummaryRow> = continuous_parameters(draws).map(|at| &rows[at]).collect();
    // One constant element is so by construction. If all are, nothing moved.
    let frozen = parameters.iter().all(|row| row.undefined == Some(Undefined::Constant));
    let affected = parameters.iter().filter(|row| frozen || !row.stuck_chains.is_empty());
    let names = list(affected.map(|row| quoted(&row.name)), 3);
    let chains: BTreeSet<usize> = if frozen {
        (0..draws.run().chains.len()).collect()
    } else {
        parameters.iter().flat_map(|row| row.stuck_chains.clone()).collect()
    };
    let chains = chain_list(chains.iter().map(usize::to_string));
    let problem =
        format!("Sampling is stuck in {chains}: {names} never moved, so the estimates are wrong.");
    let advice = "Try other starting values or a longer warm-up, and look for a hard boundary or \
                  an extreme scale in the model.";
    (!names.is_empty()).then(|| Warning::new(WarningKind::StuckChain, problem, advice))
}

fn divergences(draws: &Draws, rows: &[SummaryRow]) -> Option<Warning> {
    let count = Some(draws.divergences()).filter(|&count| count > 0)?;
    let mut problem = format!(
        "{count} of {} diverged, so part of the posterior may have been missed.",
        counted(draws.len(), "draw")
    );
    if let Some(site) = draws.divergence_sites().first() {
        let side = if site.shift < 0.0 { "low" } else { "high" };
        let median = rounded(site.median, site.median.abs().min(rows[site.column].spread()), 2);
        problem += &format!(" They gather where {} is {side}, near {median}.", quoted(&site.name));
    }
    let advice = "Try a higher `target_accept`, such as 0.95 or 0.99. If they remain, use firmer \
                  priors or reparameterise.";
    Some(Warning::new(WarningKind::Divergences, problem, advice))
}

/// Lists the rows whose `badness` exceeds `limit`, worst first.
fn offenders(
    rows: &[SummaryRow],
    badness: impl Fn(&SummaryRow) -> f64,
    limit: f64,
    decimals: usize,
) -> Option<String> {
    let mut bad: Vec<&SummaryRow> = rows.iter().filter(|row| badness(row) > limit).collect();
    bad.sort_by(|a, b| badness(b).total_cmp(&badness(a)));
    let name = |row: &&SummaryRow| {
        format!("{} ({})", quoted(&row.name), fixed(badness(row).abs(), decimals))
    };
    (!bad.is_empty()).then(|| list(bad.iter().map(name), 3))
}

fn high_r_hat(rows: &[SummaryRow]) -> Option<Warning> {
    let names = offenders(rows, SummaryRow::shown_r_hat, MOST_R_HAT, 3)?;
    let problem = format!("R-hat is above {MOST_R_HAT} for {names}: the chains do not agree yet.");
    let advice = "Run more warm-up and draws. If it stays high, look for several modes, or for \
                  parameters that the data cannot tell apart.";
    Some(Warning::new(WarningKind::HighRHat, problem, advice))
}

fn low_ess(rows: &[SummaryRow]) -> Option<Warning> {
    let names = offenders(rows, |row| -row.least_ess().floor(), -LEAST_ESS, 0)?;
    let problem = format!(
        "The effective sample size (ESS) is below {LEAST_ESS} for {names}: estimates and R-hat \
         are imprecise."
    );
    Some(Warning::new(WarningKind::LowEss, problem, "Run more draws."))
}

fn low_e_bfmi(draws: &Draws) -> Option<Warning> {
    let low = draws.e_bfmi().into_iter().enumerate().filter(|(_, value)| *value < LEAST_E_BFMI);
    let low: Vec<String> = low.map(|(chain, value)| format!("{chain} ({value:.2})")).collect();
    let chains = chain_list(Some(low).filter(|low| !low.is_empty())?.into_iter());
    let problem =
        format!("E-BFMI is below {LEAST_E_BFMI} in {chains}: the tails are poorly explored.");
    let advice = "Look for a scale parameter that can get very small, or for heavy tails, and use \
                  firmer priors or reparameterise.";
    Some(Warning::new(WarningKind::LowEBfmi, problem, advice))
}

fn tree_depth(draws: &Draws) -> Option<Warning> {
    let cut_off = || draws.statistics().filter(|statistics| statistics.reached_max_depth);
    let depth = cut_off().map(|statistics| statistics.tree_depth).max()?;
    let problem = format!(
        "{} of {} reached the greatest tree depth, {depth}, which makes sampling slow.",
        cut_off().count(),
        counted(draws.len(), "draw")
    );
    let advice = "Centre and scale the predictors, look for parameters that the data cannot tell \
                  apart, or raise `max_depth`.";
    Some(Warning::new(WarningKind::TreeDepth, problem, advice))
}

fn failed_solves(draws: &Draws) -> Option<Warning> {
    let count: u64 = draws.run().chains.iter().map(|chain| chain.failed_solves).sum();
    let problem = format!(
        "{} failed after warm-up. Those positions were rejected, which may bias the estimates.",
        counted(count as usize, "ODE solve")
    );
    let advice =
        "Raise `.max_steps(..)`, try `.stiff()`, or use priors that rule out extreme rates.";
    (count > 0).then(|| Warning::new(WarningKind::FailedSolves, problem, advice))
}
