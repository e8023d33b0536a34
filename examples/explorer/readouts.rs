//! The diagnostics of the chains so far.

use crate::targets::Pair;
use probity::{Error, Statistics, Variable};
use serde::Serialize;
use std::collections::VecDeque;

/// The most draws of a chain that are judged, which bounds the time and the memory.
const WINDOW: usize = 2000;

/// The later half of one chain. The earlier half is its way in from wherever it started.
#[derive(Default)]
pub struct History {
    /// Each draw's two parameters and its acceptance probability.
    recent: VecDeque<[f64; 3]>,
    draws: usize,
    divergences: usize,
}

impl History {
    pub fn push(&mut self, [across, up]: Pair, statistics: &Statistics) {
        self.draws += 1;
        self.divergences += usize::from(statistics.diverged);
        self.recent.push_back([across, up, statistics.acceptance]);
        if self.recent.len() > self.draws.div_ceil(2).min(WINDOW) {
            self.recent.pop_front();
        }
    }
}

/// What cannot be estimated yet is NaN, which reaches the page as `null`.
#[derive(Serialize)]
pub struct Readouts {
    /// The draws of each chain, and how many of the latest are judged.
    draws: usize,
    judged: usize,
    divergences: usize,
    acceptance: f64,
    /// The worse of the two parameters', as is `ess`.
    r_hat: f64,
    ess: f64,
    mean: Pair,
    sd: Pair,
}

impl Readouts {
    /// Judges one or more chains of equal length.
    pub fn of(chains: &[&History]) -> Result<Self, Error> {
        let column = |k: usize| {
            let series = |chain: &&History| Vec::from_iter(chain.recent.iter().map(|row| row[k]));
            Variable::from_chains(&Vec::from_iter(chains.iter().map(series)))
        };
        let (across, up) = (column(0)?, column(1)?);
        Ok(Self {
            draws: chains[0].draws,
            judged: chains[0].recent.len(),
            divergences: chains.iter().map(|chain| chain.divergences).sum(),
            acceptance: column(2)?.mean(),
            // Chains that are stuck apart have an infinite R-hat, which JSON cannot hold.
            r_hat: across.r_hat().max(up.r_hat()).clamp(0.0, f64::MAX),
            ess: across.ess_bulk().min(up.ess_bulk()),
            mean: [across.mean(), up.mean()],
            sd: [across.sd(), up.sd()],
        })
    }
}
