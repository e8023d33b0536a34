//! Parallel tempering: hotter copies of a chain cross between modes, and pass their states down.
//!
//! Even and odd pairs of neighbours swap in turn, and warm-up spaces the temperatures so that all
//! pairs swap equally often (Syed, Bouchard-Côté, Deligiannidis and Doucet, 2022).

mod heated;
mod ladder;
mod replicas;

pub use ladder::Ladder;

use super::{
    Metropolis, Nuts,
    chain::{self, Algorithm, Kernel, Settings, Start, require, shared_methods},
    random::Generator,
    target::Target,
};
use crate::{Error, Fit, LogDensity};
use replicas::Replicas;

/// Parallel tempering, for posteriors with several modes. Each chain has a ladder of its own, and
/// gives the draws of its coldest rung.
#[derive(Clone, Debug)]
#[must_use]
pub struct ParallelTempering {
    settings: Settings,
    base: Base,
    temperatures: Option<usize>,
    hottest: f64,
}

/// The sampler that moves each rung.
#[derive(Clone, Debug)]
enum Base {
    Nuts(Nuts),
    Metropolis(Metropolis),
}

impl Default for ParallelTempering {
    fn default() -> Self {
        let base = Base::Nuts(Nuts::new());
        Self { settings: Settings::default(), base, temperatures: None, hottest: 500.0 }
    }
}

impl ParallelTempering {
    shared_methods!();

    /// Moves each rung by this NUTS, in place of the default one. Its chains, draws, warm-up, seed
    /// and other settings of the run are not used.
    pub fn over_nuts(mut self, nuts: Nuts) -> Self {
        self.base = Base::Nuts(nuts);
        self
    }

    /// Moves each rung by Metropolis, so that no gradient is needed. Only its proposal is used.
    pub fn over_metropolis(mut self, metropolis: Metropolis) -> Self {
        self.base = Base::Metropolis(metropolis);
        self
    }

    /// Sets the number of rungs. By default it grows with the root of the dimension, from 8 to 64.
    pub fn temperatures(mut self, count: usize) -> Self {
        self.temperatures = Some(count);
        self
    }

    /// Sets the highest temperature; 500 by default. It should be about the depth, in log density,
    /// of the valleys between the modes, or more.
    pub fn hottest(mut self, temperature: f64) -> Self {
        self.hottest = temperature;
        self
    }

    /// Like [`sample`](Self::sample), and also gives each chain's temperatures and swap rates.
    pub fn sample_with_ladders<M: LogDensity>(
        &self,
        model: &M,
    ) -> Result<(Fit<M>, Vec<Ladder>), Error> {
        chain::sample(self, model)
    }

    /// The sampler of a rung, which warms up for as long as the ladder does.
    fn base(&self, dim: usize) -> (Box<dyn Algorithm>, usize) {
        let warmup = |default| self.settings.warmup.unwrap_or(default);
        match &self.base {
            Base::Nuts(nuts) => (Box::new(nuts.clone().warmup(warmup(500))), warmup(500)),
            Base::Metropolis(metropolis) => {
                let length = warmup(metropolis.default_warmup(dim));
                (Box::new(metropolis.clone().warmup(length)), length)
            }
        }
    }
}

impl Algorithm for ParallelTempering {
    fn name(&self) -> &'static str {
        "parallel tempering"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, dim: usize) -> Result<(), Error> {
        let (count, hottest) = (self.temperatures.unwrap_or(2), self.hottest);
        require((2..=10_000).contains(&count), "temperatures", "from 2 to 10000", count)?;
        require(hottest > 1.0 && hottest.is_finite(), "hottest", "finite and above 1", hottest)?;
        self.base(dim).0.check(dim)
    }

    fn uses_gradient(&self) -> bool {
        matches!(self.base, Base::Nuts(_))
    }

    fn begin(
        &self,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Box<dyn Kernel>, Error> {
        let by_default = (4.0 + 4.0 * (target.dim as f64).sqrt()).min(64.0) as usize;
        let spacing = ladder::Spacing::new(self.temperatures.unwrap_or(by_default), self.hottest);
        let (base, warmup) = self.base(target.dim);
        Ok(Box::new(Replicas::begin(&*base, spacing, warmup, start, target, rng)?))
    }
}
