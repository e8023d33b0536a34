//! The settings of every method that has no chains.

#[derive(Clone, Debug)]
pub struct Settings {
    pub draws: usize,
    pub seed: Option<u64>,
    pub threads: Option<usize>,
    pub quiet: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { draws: 1000, seed: None, threads: None, quiet: false }
    }
}

/// Gives a method with a `settings` field its constructor, the shared setters, and those named.
macro_rules! setters {
    ($($optional:ident),*) => {
        /// The method with its default settings.
        pub fn new() -> Self {
            Self::default()
        }

        /// Fixes the result. By default the seed is random, and the result reports it.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = Some(seed);
            self
        }

        /// Limits the threads. By default the work runs in the current `rayon` pool.
        pub fn threads(mut self, threads: usize) -> Self {
            self.settings.threads = Some(threads);
            self
        }

        /// Turns the line of progress off.
        pub fn quiet(mut self) -> Self {
            self.settings.quiet = true;
            self
        }

        $($crate::approximation::settings::setters!(@$optional);)*
    };
    (@draws) => {
        /// Sets the number of draws in the result; 1000 by default.
        pub fn draws(mut self, draws: usize) -> Self {
            self.settings.draws = draws;
            self
        }
    };
    (@init) => {
        /// Says where the search starts; see [`Init`](crate::Init).
        pub fn init(mut self, init: impl Into<$crate::Init>) -> Self {
            self.init = init.into();
            self
        }
    };
}

pub(crate) use setters;
