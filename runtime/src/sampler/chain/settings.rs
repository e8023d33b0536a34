//! The settings that every sampler takes.

use super::Init;
use crate::Error;

#[derive(Clone, Debug)]
pub struct Settings {
    pub chains: usize,
    /// `None` leaves the length to the sampler.
    pub warmup: Option<usize>,
    pub draws: usize,
    pub thin: usize,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub init: Init,
    pub quiet: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            chains: 4,
            warmup: None,
            draws: 1000,
            thin: 1,
            seed: None,
            threads: None,
            init: Init::default(),
            quiet: false,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        let counts = [
            ("chains", self.chains),
            ("draws", self.draws),
            ("thin", self.thin),
            ("threads", self.threads.unwrap_or(1)),
        ];
        for (name, count) in counts {
            require(count > 0, name, "at least 1", count)?;
        }
        let iterations = self.draws.checked_mul(self.thin);
        if iterations.and_then(|n| n.checked_add(self.warmup.unwrap_or(0))).is_none() {
            let message = "`warmup + draws * thin` is more iterations than can be counted";
            return Err(Error::Settings(message.to_owned()));
        }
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

        /// Makes `every` transitions for each draw that is kept.
        pub fn thin(mut self, every: usize) -> Self {
            self.settings.thin = every;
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

        /// Draws from the posterior of `model`.
        ///
        /// # Errors
        ///
        /// If a setting is not valid, the draws cannot fit in memory, or a chain finds no point
        /// of positive density to start from.
        pub fn sample<M: $crate::LogDensity>(
            &self,
            model: &M,
        ) -> Result<$crate::Fit<M>, $crate::Error> {
            $crate::sampler::chain::sample(self, model)
        }
    };
}

pub(in crate::sampler) use shared_methods;
