//! Chains as lists of traces, and their diagnostics.

use super::model::{Site, Sites};
use super::{Address, Model};
use crate::{Draws, Kind, Metropolis, Variable};
use rand::Rng;
use std::fmt;
use std::sync::Arc;

/// One draw of a block's parameters, by address. The traces of a chain share its memory.
#[derive(Clone)]
pub struct Trace {
    chain: Arc<(Arc<Sites>, Draws)>,
    draw: usize,
}

impl Trace {
    fn values(&self, site: &Site) -> &[f64] {
        let (sites, draws) = &*self.chain;
        let size = sites.axes(site).iter().map(|axis| axis.length).product();
        &draws.run().chains[0].values[self.draw * draws.width() + site.column..][..size]
    }

    fn number(&self, address: &Address, kind: Kind) -> Option<f64> {
        let sites = &self.chain.0;
        let site = &sites.all[*sites.numbers.get(address)?];
        let fits = sites.variables[site.variable].kind == kind && sites.axes(site).is_empty();
        fits.then(|| self.values(site)[0])
    }

    /// The real number at an address, if that is what lies there.
    pub fn get_f64(&self, address: &Address) -> Option<f64> {
        self.number(address, Kind::Real)
    }

    /// The truth value at an address, if that is what lies there.
    pub fn get_bool(&self, address: &Address) -> Option<bool> {
        self.number(address, Kind::Bool).map(|value| value == 1.0)
    }

    /// The whole number at an address, if that is what lies there.
    pub fn get_i64(&self, address: &Address) -> Option<i64> {
        self.number(address, Kind::Integer).map(|value| value as i64)
    }

    /// The count at an address, if that is what lies there.
    pub fn get_u64(&self, address: &Address) -> Option<u64> {
        self.get_i64(address)?.try_into().ok()
    }

    /// The category at an address, if that is what lies there.
    pub fn get_usize(&self, address: &Address) -> Option<usize> {
        self.get_i64(address)?.try_into().ok()
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries =
            self.chain.0.all.iter().map(|site| (site.address.as_str(), self.values(site)));
        f.debug_map().entries(entries).finish()
    }
}

/// Runs one chain of single-site adaptive Metropolis, and gives each draw's result and trace.
///
/// `model_fn` is called once. A draw tries a move in every parameter.
///
/// # Panics
///
/// If the data does not fit the model, or there is no point of positive density to start from.
/// `Metropolis::new().single_site().sample(&model)` returns those as errors.
#[track_caller]
pub fn adaptive_mcmc_chain<A, R: Rng + ?Sized>(
    rng: &mut R,
    model_fn: impl Fn() -> Model<A>,
    draws: usize,
    warmup: usize,
) -> Vec<(A, Trace)> {
    let sampler = Metropolis::new().single_site().chains(1).threads(1).quiet();
    let (model, sampler) = (model_fn(), sampler.seed(rng.next_u64()).warmup(warmup));
    let sampled = sampler.draws(draws.max(1)).sample(&model);
    let chain = match model.bound().and_then(|(_, sites)| Ok((sites.clone(), sampled?.into()))) {
        Ok(chain) => Arc::<(Arc<Sites>, Draws)>::new(chain),
        Err(error) => panic!("{error}"),
    };
    let pair = |(draw, row)| (model.result(&chain.0, row), Trace { chain: chain.clone(), draw });
    chain.1.rows().take(draws).enumerate().map(pair).collect()
}

/// The real numbers at an address, from the traces that have one there.
pub fn extract_f64_values(traces: &[Trace], address: &Address) -> Vec<f64> {
    traces.iter().filter_map(|trace| trace.get_f64(address)).collect()
}

/// The split R-hat of the real numbers at an address. It is NaN if there are none or too few, or if
/// the chains differ in length.
pub fn r_hat_f64(chains: &[Vec<Trace>], address: &Address) -> f64 {
    let chains: Vec<_> = chains.iter().map(|chain| extract_f64_values(chain, address)).collect();
    Variable::from_chains(&chains).map_or(f64::NAN, |variable| variable.r_hat_classic())
}

/// The effective sample size for the mean of one chain. It is NaN if the chain is constant or too
/// short.
pub fn effective_sample_size_mcmc(values: &[f64]) -> f64 {
    Variable::from_chains(&[values]).map_or(f64::NAN, |variable| variable.ess_mean())
}
