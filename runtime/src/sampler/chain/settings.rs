//! The settings that every sampler takes.

use super::Init;
use crate::{Error, sampler::control::Control};

#[derive(Clone, Debug)]
pub struct Settings {
    pub chains: usize,
    /// `None` leaves the length to the sampler.
    pub warmup: Option<usize>,
    pub draws: usize,
    /// `None` leaves it to warm-up.
    pub thin: Option<usize>,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub init: Init,
    pub quiet: bool,
    pub control: Control,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            chains: 4,
            warmup: None,
            draws: 1000,
            thin: None,
            seed: None,
            threads: None,
            init: Init::default(),
            quiet: false,
            control: Control::default(),
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        let counts = [
            ("chains", self.chains),
            ("draws", self.draws),
            ("thin", self.thin.unwrap_or(1)),
            ("threads", self.threads.unwrap_or(1)),
        ];
        for (name, count) in counts {
            require(count > 0, name, "at least 1", count)?;
        }
        let iterations = self.draws.checked_mul(self.thin.unwrap_or(1));
        if iterations.and_then(|n| n.checked_add(self.warmup.unwrap_or(0))).is_none() {
            let message = "`warmup + draws * thin` is more iterations than can be counted";
            return Err(Error::Settings(message.to_owned()));
        }
        self.control.check(self.draws)?;
        self.init.check(self.chains)
    }
}

/// Refuses the setting `name` unless it `holds` to the rule.
pub fn require(
    holds: bool,
    name: &str,
    rule: &str,
    value: impl std::fmt::Display,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Settings(format!("`{name}` must be {rule}, but it is {value}")))
}

pub fn require_positive(name: &str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value.is_finite(), name, "finite and above 0", value)
}

pub fn require_probability(name: &str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value < 1.0, name, "above 0 and below 1", value)
}

/// Gives a sampler with a `settings` field its constructor, the shared setters and `sample`.
macro_rules! shared_methods {
    () => {
        /// The sampler with its default settings.
        pub fn new() -> Self {
            Self::default()
        }

        /// Sets the number of independent chains; 4 by default.
        pub fn chains(mut self, chains: usize) -> Self {
            self.settings.chains = chains;
            self
        }

        /// Sets the exact number of warm-up iterations. By default the sampler decides.
        pub fn warmup(mut self, iterations: usize) -> Self {
            self.settings.warmup = Some(iterations);
            self
        }

        /// Sets the number of draws that each chain keeps; 1000 by default.
        pub fn draws(mut self, draws: usize) -> Self {
            self.settings.draws = draws;
            self
        }

        /// Makes `every` transitions for each draw that is kept. By default NUTS makes more than
        /// one where warm-up finds that it mixes slowly, and the other samplers make one.
        pub fn thin(mut self, every: usize) -> Self {
            self.settings.thin = Some(every);
            self
        }

        /// Fixes the draws. By default the seed is random, and the fit reports it.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = Some(seed);
            self
        }

        /// Limits the threads. By default the chains run in the current `rayon` pool.
        pub fn threads(mut self, threads: usize) -> Self {
            self.settings.threads = Some(threads);
            self
        }

        /// Says where the chains start; see [`Init`](crate::Init).
        pub fn init(mut self, init: impl Into<$crate::Init>) -> Self {
            self.settings.init = init.into();
            self
        }

        /// Turns the progress bars off.
        pub fn quiet(mut self) -> Self {
            self.settings.quiet = true;
            self
        }

        /// Stops when `handle` is cancelled, and returns the finished draws as a partial fit.
        pub fn cancel_with(mut self, handle: &$crate::Cancel) -> Self {
            self.settings.control.cancel = Some(handle.clone());
            self
        }

        /// Stops after about this long, and returns the finished draws as a partial fit.
        pub fn time_limit(mut self, limit: std::time::Duration) -> Self {
            self.settings.control.time_limit = Some(limit);
            self
        }

        /// Stops at Ctrl-C, and returns the finished draws as a partial fit. A second Ctrl-C, or
        /// one after the run, ends the process. A program with a handler of its own should use
        /// [`cancel_with`](Self::cancel_with) instead.
        pub fn stop_on_ctrl_c(mut self) -> Self {
            self.settings.control.ctrl_c = true;
            self
        }

        /// Goes on beyond `draws` until every element has this bulk and tail effective sample
        /// size, and an R-hat of at most 1.01.
        pub fn until_ess(mut self, ess: impl Into<f64>) -> Self {
            self.settings.control.ess = Some(ess.into());
            self
        }

        /// Limits the draws of a chain under [`until_ess`](Self::until_ess); by default to 100
        /// times `draws`.
        pub fn max_draws(mut self, draws: usize) -> Self {
            self.settings.control.max_draws = Some(draws);
            self
        }

        /// Streams the draws to this file. If it exists, the run repeats its warm-up, goes on from
        /// the last saved draw, and gives the same bits as an unbroken run.
        pub fn checkpoint(mut self, path: impl AsRef<std::path::Path>) -> Self {
            self.settings.control.checkpoint = Some(path.as_ref().to_owned());
            self
        }

        /// Begins one chain that moves a transition at a time.
        ///
        /// # Errors
        ///
        /// If a setting is not valid, or there is no point of positive density to start from.
        pub fn stepper<'m>(
            &self,
            model: &'m impl $crate::LogDensity,
        ) -> Result<$crate::Stepper<'m>, $crate::Error> {
            $crate::Stepper::new(self, model)
        }

        /// Draws from the posterior of `model`.
        ///
        /// # Errors
        ///
        /// If a setting is not valid, the draws cannot fit in memory, a chain finds no point of
        /// positive density to start from, the run is stopped in warm-up, or its checkpoint cannot
        /// be used.
        pub fn sample<M: $crate::LogDensity>(
            &self,
            model: &M,
        ) -> Result<$crate::Fit<M>, $crate::Error> {
            $crate::sampler::chain::sample(self, model).map(|(fit, _)| fit)
        }
    };
}

pub(in crate::sampler) use shared_methods;
