//! A block with its data, and the reading of its result from a draw.

use super::Address;
use crate::compiled::{Compiled, Field};
use crate::density::AnyEvaluator;
use crate::{Axis, Draws, Error, Evaluator, Fit, LogDensity, Nuts, Structure, VariableInfo};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;

/// Where one address lies in a draw.
pub(super) struct Site {
    pub address: Address,
    pub variable: usize,
    /// How many of the variable's axes are plates.
    pub plates: usize,
    pub column: usize,
}

#[derive(Default)]
pub(super) struct Sites {
    pub variables: Vec<VariableInfo>,
    /// In the order in which they are sampled.
    pub all: Vec<Site>,
    pub numbers: FxHashMap<Address, usize>,
    /// For each run of a `sample`, the number of its site; for each run of a plate, its length.
    pub streams: Vec<Vec<usize>>,
}

impl Sites {
    pub fn axes(&self, site: &Site) -> &[Axis] {
        &self.variables[site.variable].axes[site.plates..]
    }
}

/// A draw, as a block's statements ask for it. `next` counts the runs of each statement.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    sites: &'a Sites,
    values: &'a [f64],
}

impl Replay<'_> {
    /// How often a plate repeats this time.
    #[inline]
    pub fn count(self, stream: usize, next: &mut [usize]) -> usize {
        next[stream] += 1;
        self.sites.streams[stream][next[stream] - 1]
    }

    /// What a `sample` gives this time.
    #[inline]
    pub fn value<T: Field>(self, stream: usize, next: &mut [usize]) -> T {
        let site = &self.sites.all[self.count(stream, next)];
        T::read(self.sites.axes(site), &self.values[site.column..])
    }
}

type Reader<A> = Arc<dyn Fn(Replay<'_>) -> A + Send + Sync>;

/// A `prob!` block in do-notation, compiled, with the data that it captured. `A` is its result.
///
/// Every sampler takes it. If the data does not fit the block, sampling gives that error.
#[must_use = "a model does nothing until it is sampled"]
pub struct Model<A> {
    bound: Result<(Compiled, Arc<Sites>), Error>,
    result: Reader<A>,
}

impl<A> Model<A> {
    pub(super) fn new(bound: Result<(Compiled, Arc<Sites>), Error>, result: Reader<A>) -> Self {
        Self { bound, result }
    }

    pub(super) fn bound(&self) -> Result<&(Compiled, Arc<Sites>), Error> {
        self.bound.as_ref().map_err(Error::clone)
    }

    pub(super) fn result(&self, sites: &Sites, values: &[f64]) -> A {
        (self.result)(Replay { sites, values })
    }

    /// Draws from the posterior by NUTS, in 4 chains of 1000 draws.
    ///
    /// # Errors
    /// If the data does not fit the block, or a chain finds no point to start from.
    pub fn sample(&self) -> Result<Fit<Self>, Error> {
        Nuts::new().sample(self)
    }

    /// The block's result in each draw of a fit, chain after chain.
    ///
    /// # Errors
    /// If the fit is of another model.
    pub fn results(&self, fit: &Draws) -> Result<Vec<A>, Error> {
        let (_, sites) = self.bound()?;
        if fit.variables() != sites.variables {
            return Err(Error::Settings("these draws are not those of this model".to_owned()));
        }
        Ok(fit.rows().map(|row| self.result(sites, row)).collect())
    }
}

impl<A> LogDensity for Model<A> {
    fn dim(&self) -> usize {
        self.bound().map_or(0, |(compiled, _)| compiled.dim())
    }

    fn evaluator(&self) -> impl Evaluator {
        AnyEvaluator(match &self.bound {
            Ok((compiled, _)) => Box::new(compiled.evaluator()),
            Err(_) => Box::new(|_: &[f64], _: &mut [f64]| f64::NEG_INFINITY),
        })
    }

    fn structure(&self) -> Option<Arc<dyn Structure>> {
        self.bound().ok()?.0.structure()
    }

    fn compiled(&self) -> Result<Option<&Compiled>, Error> {
        self.bound().map(|(compiled, _)| Some(compiled))
    }
}

impl<A> Clone for Model<A> {
    fn clone(&self) -> Self {
        Self::new(self.bound.clone(), self.result.clone())
    }
}

impl<A> fmt::Debug for Model<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.bound().map(|(compiled, _)| compiled)).finish()
    }
}
