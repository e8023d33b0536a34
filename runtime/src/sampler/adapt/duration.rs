//! Learns how long a trajectory should last from where NUTS finds its U-turns.
//!
//! NUTS computes about twice the path that it travels, since its start lies anywhere in the
//! trajectory. Where the U-turns all come at much the same time, going straight there saves that.

use crate::sampler::random::Generator;
use rand::RngExt;

/// On a standard normal, where a U-turn takes the time pi, this mixes both the draws and their
/// squares well. Any longer and the squares hardly move.
const SHORTEST: f64 = 2.3;

/// The times that searches for a U-turn have taken under the current metric.
#[derive(Clone, Debug, Default)]
pub struct Duration {
    count: f64,
    ln_sum: f64,
    ln_squares: f64,
    typical: f64,
    /// What the slowest coordinates need.
    least: f64,
    /// What a standard normal needs; zero if the coordinates are not whitened.
    shortest: f64,
}

impl Duration {
    /// A U-turn comes when most coordinates turn, which is too soon for one that is `widest` times
    /// as wide as the metric allows for.
    pub fn new(widest: f64) -> Self {
        Self {
            shortest: SHORTEST,
            least: SHORTEST * (widest - 0.3).clamp(1.0, 30.0),
            ..Self::default()
        }
    }

    pub fn record(&mut self, time: f64) {
        self.count += 1.0;
        self.ln_sum += time.ln();
        self.ln_squares += time.ln().powi(2);
        self.typical = 0.65 * (self.ln_sum / self.count).exp();
    }

    /// Whether there were enough searches, and they agree within a factor of about two.
    pub fn is_steady(&self) -> bool {
        let variance = self.ln_squares / self.count - (self.ln_sum / self.count).powi(2);
        self.count >= 8.0 && variance < 0.6
    }

    /// A time for one trajectory. It varies, or some direction would come back to where it began.
    pub fn draw(&self, rng: &mut Generator) -> f64 {
        let typical = self.typical.max(self.least).max(self.shortest);
        let jitter = (0.2 + 0.9 * (typical / self.shortest - 1.0)).min(0.7);
        typical * (1.0 + jitter * (2.0 * rng.random::<f64>() - 1.0))
    }
}
