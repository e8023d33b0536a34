//! Autocovariance and effective sample size.

use super::moments::{Variances, sum_pairs};
use realfft::RealFftPlanner;
use std::cell::RefCell;

/// Chains that mix well need a handful of lags. Beyond this many, one FFT for all is cheaper.
const DIRECT_LAGS: usize = 64;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// The autocovariance of chains, each about its own mean, averaged over the chains.
pub(super) struct Autocovariance {
    centred: Vec<f64>,
    length: usize,
    every_lag: Option<Vec<f64>>,
}

impl Autocovariance {
    pub fn new(values: &[f64], length: usize, means: &[f64]) -> Self {
        let mut centred = values.to_vec();
        for (chain, mean) in centred.chunks_exact_mut(length).zip(means) {
            chain.iter_mut().for_each(|value| *value -= mean);
        }
        Self { centred, length, every_lag: None }
    }

    /// At a lag below the length of a chain.
    pub fn at(&mut self, lag: usize) -> f64 {
        let chains = self.centred.chunks_exact(self.length);
        let products = if lag < DIRECT_LAGS {
            chains.map(|chain| sum_pairs(chain, &chain[lag..], |a, b| a * b)).sum()
        } else {
            self.every_lag.get_or_insert_with(|| lagged_products(chains, self.length))[lag]
        };
        products / self.centred.len() as f64
    }
}

fn lagged_products<'a>(chains: impl Iterator<Item = &'a [f64]>, length: usize) -> Vec<f64> {
    // Padding to twice the length keeps the end of a chain from wrapping round to its start.
    let size = (2 * length).next_power_of_two();
    let (forward, inverse) = PLANNER.with_borrow_mut(|planner| {
        (planner.plan_fft_forward(size), planner.plan_fft_inverse(size))
    });
    let (mut signal, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
    let mut power = forward.make_output_vec();
    for chain in chains {
        signal[..length].copy_from_slice(chain);
        signal[length..].fill(0.0);
        forward.process(&mut signal, &mut spectrum).expect("the plan made the buffers");
        for (power, term) in power.iter_mut().zip(&spectrum) {
            power.re += term.norm_sqr() / size as f64;
        }
    }
    inverse.process(&mut power, &mut signal).expect("the plan made the buffers, and power is real");
    signal
}

/// The effective sample size of two or more chains of `length` draws, by Geyer's initial monotone
/// sequence. NaN if no chain varies.
pub(super) fn effective_size(values: &[f64], length: usize) -> f64 {
    let Variances { within, pooled, means } = Variances::of(values, length);
    if !within.is_normal() {
        return f64::NAN;
    }
    let mut covariance = Autocovariance::new(values, length, &means);
    let mut correlation = |lag| 1.0 - (within - covariance.at(lag)) / pooled;
    let (mut even, mut odd) = (1.0, correlation(1));
    let (mut total, mut least_pair) = (0.0, f64::INFINITY);
    let mut lag = 2;
    while lag + 2 < length && even + odd > 0.0 {
        least_pair = least_pair.min(even + odd);
        total += least_pair;
        (even, odd) = (correlation(lag), correlation(lag + 1));
        lag += 2;
    }
    // Half of the pair that ended the sum steadies the estimate for antithetic chains.
    let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
    let count = values.len() as f64;
    // The estimate is too noisy to believe beyond `count * log10(count)`.
    count / (2.0 * total - 1.0 + last).max(1.0 / count.log10())
}
