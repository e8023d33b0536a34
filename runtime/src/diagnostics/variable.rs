//! The draws of one scalar quantity, and what can be estimated from them.

use super::ess::{Autocovariance, effective_size};
use super::moments::{self, Moments, Variances};
use super::ranks::{self, Ranked};
use crate::Error;
use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

/// Each half of a chain needs two draws to have a variance.
pub(crate) const FEWEST_DRAWS: usize = 4;

/// The draws of one scalar quantity, chain by chain.
///
/// What cannot be estimated is NaN, and [`undefined`](Self::undefined) says why.
#[derive(Clone, Debug)]
pub struct Variable {
    values: Vec<f64>,
    chains: usize,
    is_markov: bool,
    /// Empty if any draw is NaN.
    sorted: OnceLock<Vec<Ranked>>,
    /// The normal scores of the split chains, and of their distances from the median.
    scores: OnceLock<[Vec<f64>; 2]>,
    undefined: OnceLock<Option<Undefined>>,
}

/// Why a variable has no R-hat, effective sample size or Monte Carlo error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undefined {
    /// A draw is NaN or infinite.
    NotFinite,
    /// The chains have fewer than four draws each.
    TooFewDraws,
    /// Every draw is the same, but for rounding.
    Constant,
    /// The draws do not come from Markov chains.
    NoChains,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFinite => "some draws are NaN or infinite",
            Self::TooFewDraws => "the chains have fewer than 4 draws each",
            Self::Constant => "every draw is the same",
            Self::NoChains => "the draws do not come from Markov chains",
        })
    }
}

impl Variable {
    pub(crate) fn new(values: Vec<f64>, chains: usize) -> Self {
        let (sorted, scores, undefined) = Default::default();
        Self { values, chains, is_markov: true, sorted, scores, undefined }
    }

    /// For draws whose order says nothing about their errors.
    pub(crate) fn unordered(values: Vec<f64>) -> Self {
        Self { is_markov: false, ..Self::new(values, 1) }
    }

    /// Takes draws from anywhere, in chains of equal length.
    pub fn from_chains(chains: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        let lengths: Vec<usize> = chains.iter().map(|chain| chain.as_ref().len()).collect();
        if lengths.iter().any(|length| *length != lengths[0]) {
            return Err(Error::Data(format!(
                "chains must be equally long, but have {lengths:?} draws"
            )));
        }
        Ok(Self::new(chains.iter().flat_map(AsRef::as_ref).copied().collect(), chains.len()))
    }

    /// Every draw, chain after chain.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The draws of each chain.
    pub fn chains(&self) -> Vec<Vec<f64>> {
        self.each_chain().map(<[f64]>::to_vec).collect()
    }

    pub(crate) fn each_chain(&self) -> impl Iterator<Item = &[f64]> {
        let length = self.length();
        (0..self.chains).map(move |chain| &self.values[chain * length..][..length])
    }

    fn length(&self) -> usize {
        self.values.len().checked_div(self.chains).unwrap_or(0)
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        moments::mean(&self.values)
    }

    /// The standard deviation.
    pub fn sd(&self) -> f64 {
        Moments::of(&self.values).variance.sqrt()
    }

    fn sorted(&self) -> &[Ranked] {
        self.sorted.get_or_init(|| {
            let has_nan = self.values.iter().any(|value| value.is_nan());
            if has_nan { Vec::new() } else { ranks::sort(&self.values) }
        })
    }

    /// The sorted draws, unless there are none or `probability` is not one.
    fn sorted_for(&self, probability: f64) -> Option<&[Ranked]> {
        Some(self.sorted()).filter(|all| !all.is_empty() && (0.0..=1.0).contains(&probability))
    }

    /// The value below which this share of the draws lies; NaN unless the share is from 0 to 1.
    pub fn quantile(&self, probability: f64) -> f64 {
        self.sorted_for(probability).map_or(f64::NAN, |all| ranks::quantile(all, probability))
    }

    /// The narrowest interval that holds this share of the draws; NaN unless it is from 0 to 1.
    pub fn hdi(&self, probability: f64) -> (f64, f64) {
        let Some(sorted) = self.sorted_for(probability) else { return (f64::NAN, f64::NAN) };
        let span = ((probability * sorted.len() as f64) as usize).min(sorted.len() - 1);
        let intervals = sorted.iter().zip(&sorted[span..]).map(|(a, b)| (a.value, b.value));
        let width = |(low, high): &(f64, f64)| if low == high { 0.0 } else { high - low };
        intervals.min_by(|a, b| width(a).total_cmp(&width(b))).unwrap_or((f64::NAN, f64::NAN))
    }

    /// Why the convergence diagnostics are NaN, if they are.
    pub fn undefined(&self) -> Option<Undefined> {
        *self.undefined.get_or_init(|| {
            if !self.values.iter().all(|value| value.is_finite()) {
                Some(Undefined::NotFinite)
            } else if self.is_markov && self.length() < FEWEST_DRAWS {
                Some(Undefined::TooFewDraws)
            } else if self.length() > 1 && is_constant(&self.values) {
                Some(Undefined::Constant)
            } else {
                (!self.is_markov).then_some(Undefined::NoChains)
            }
        })
    }

    /// The chains that never move, although the variable is not a constant.
    pub(crate) fn stuck_chains(&self) -> Vec<usize> {
        let stuck = self.each_chain().enumerate().filter(|(_, chain)| is_constant(chain));
        if self.undefined().is_some() { Vec::new() } else { stuck.map(|(at, _)| at).collect() }
    }

    /// The normal quantile of each draw's rank. Empty if the diagnostics are undefined.
    pub(crate) fn normal_scores(&self) -> Vec<f64> {
        if self.undefined().is_some() { Vec::new() } else { ranks::normal_scores(self.sorted()) }
    }

    /// Each draw's rank, from 0. Ties take turns by chain, so that a discrete variable's ranks are
    /// spread evenly if its chains agree. Empty if a draw is NaN.
    pub(crate) fn ranks(&self) -> Vec<f64> {
        let mut sorted = self.sorted().to_vec();
        for ties in sorted.chunk_by_mut(|a, b| a.value == b.value) {
            ties.sort_by_key(|tie| tie.index % self.length());
        }
        let mut ranks = vec![0.0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, draw)| ranks[draw.index] = rank as f64);
        ranks
    }

    fn if_defined(&self, estimate: impl FnOnce() -> f64) -> f64 {
        if self.undefined().is_some() { f64::NAN } else { estimate() }
    }

    /// Half the length of a chain. Comparing halves shows up a drift that all chains share.
    fn half(&self) -> usize {
        self.length() / 2
    }

    /// The draws as twice as many chains, without the middle draw of a chain of odd length.
    fn split(&self) -> Cow<'_, [f64]> {
        let half = self.half();
        if self.length() == 2 * half {
            return Cow::Borrowed(&self.values);
        }
        self.each_chain().flat_map(|c| c[..half].iter().chain(&c[half + 1..])).copied().collect()
    }

    fn scores(&self) -> &[Vec<f64>; 2] {
        self.scores.get_or_init(|| {
            let sorted = match self.split() {
                Cow::Borrowed(_) => Cow::Borrowed(self.sorted()),
                Cow::Owned(split) => Cow::Owned(ranks::sort(&split)),
            };
            [ranks::normal_scores(&sorted), ranks::normal_scores(&ranks::fold(&sorted))]
        })
    }

    /// The rank-normalised split R-hat: the greater of those for location and for scale. Chains
    /// that agree give less than 1.01.
    pub fn r_hat(&self) -> f64 {
        let r_hat = |scores| Variances::of(scores, self.half()).r_hat();
        self.if_defined(|| r_hat(&self.scores()[0]).max(r_hat(&self.scores()[1])))
    }

    /// The classic split R-hat, which compares only the means of the half chains.
    pub fn r_hat_classic(&self) -> f64 {
        self.if_defined(|| Variances::of(&self.split(), self.half()).r_hat())
    }

    /// The effective sample size for the centre of the distribution.
    pub fn ess_bulk(&self) -> f64 {
        self.if_defined(|| effective_size(&self.scores()[0], self.half()))
    }

    /// The lesser of the effective sample sizes for the 5% and the 95% quantile.
    pub fn ess_tail(&self) -> f64 {
        self.ess_quantile(0.05).min(self.ess_quantile(0.95))
    }

    /// The effective sample size for the mean.
    pub fn ess_mean(&self) -> f64 {
        self.ess_of(|value| value)
    }

    /// The effective sample size for a quantile.
    pub fn ess_quantile(&self, probability: f64) -> f64 {
        let cut = self.quantile(probability);
        // A discrete variable's quantile can be its greatest value, which no draw exceeds.
        if cut == self.quantile(1.0) {
            self.ess_of(|value| f64::from(value < cut))
        } else {
            self.ess_of(|value| f64::from(value <= cut))
        }
    }

    fn ess_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.if_defined(|| {
            let values: Vec<f64> = self.split().iter().map(|&value| function(value)).collect();
            effective_size(&values, self.half())
        })
    }

    /// The Monte Carlo standard error of [`mean`](Self::mean).
    pub fn mcse_mean(&self) -> f64 {
        self.sd() / self.ess_mean().sqrt()
    }

    /// The Monte Carlo standard error of [`sd`](Self::sd).
    pub fn mcse_sd(&self) -> f64 {
        let (mean, sd, count) = (self.mean(), self.sd(), self.values.len() as f64);
        let square = |value: f64| ((value - mean) / sd).powi(2);
        let second = moments::sum(&self.values, square) / count;
        let spread = moments::sum(&self.values, |value| (square(value) - second).powi(2)) / count;
        sd * (spread / self.ess_of(square) / second).sqrt() / 2.0
    }

    /// The Monte Carlo standard error of [`quantile`](Self::quantile).
    pub fn mcse_quantile(&self, probability: f64) -> f64 {
        let ess = self.ess_quantile(probability);
        let Some(sorted) = self.sorted_for(probability).filter(|_| !ess.is_nan()) else {
            return f64::NAN;
        };
        // The share of the draws below the true quantile has a beta distribution; go one standard
        // deviation to either side of it.
        let (below, above) = (ess * probability + 1.0, ess * (1.0 - probability) + 1.0);
        let position = |tail| xsf::betaincinv(below, above, tail) * sorted.len() as f64 - 1.0;
        let at = |position: f64| sorted[(position as usize).min(sorted.len() - 1)].value;
        (at(position(0.841_344_7).ceil()) - at(position(0.158_655_3).floor())) / 2.0
    }

    /// The autocorrelation within chains at the lags from 0 to `max_lag`, or as far as they go.
    pub fn autocorrelation(&self, max_lag: usize) -> Vec<f64> {
        let lags = 0..self.length().min(max_lag.saturating_add(1));
        if self.undefined().is_some() {
            return lags.map(|_| f64::NAN).collect();
        }
        let means: Vec<f64> = self.each_chain().map(moments::mean).collect();
        let mut covariance = Autocovariance::new(&self.values, self.length(), &means);
        let variance = covariance.at(0);
        lags.map(|lag| covariance.at(lag) / variance).collect()
    }
}

/// Allows for rounding, as on the diagonal of a correlation matrix built from its factor.
fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|value| (value - values[0]).abs() <= 8.0 * f64::EPSILON * values[0].abs())
}
