//! What a page asks for, and the limits on it.

use crate::targets::{Pair, Target};
use probity::Error;
use serde::Deserialize;

const MAX_POINTS: usize = 100;
const MAX_CHAINS: usize = 4;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampler {
    Metropolis,
    Gibbs,
    Hmc,
    Nuts,
}

/// A posterior, and the chains that are to walk it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub target: Target,
    pub points: Vec<Pair>,
    /// The range of the heat map, across and then up.
    pub view: [Pair; 2],
    pub sampler: Sampler,
    /// The proposal scale or the step size.
    pub scale: f64,
    pub tempering: bool,
    pub centring: bool,
    /// Where each chain stands.
    pub starts: Vec<Pair>,
    seed: u32,
    /// How often the chains have been set up since they left their corners.
    leg: u32,
}

impl Setup {
    /// Bounds the work of a request. The library checks the rest.
    pub fn check(&self) -> Result<(), Error> {
        let rule = if self.points.len() > MAX_POINTS {
            format!("there can be at most {MAX_POINTS} points")
        } else if !(1..=MAX_CHAINS).contains(&self.starts.len()) {
            format!("there must be from 1 to {MAX_CHAINS} chains")
        } else if !(0.02..=4.0).contains(&self.scale) {
            "the scale must be from 0.02 to 4".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Settings(rule))
    }

    /// A drag begins a leg every frame. With one seed for all of them, a chain would be offered
    /// the same first step again and again.
    pub fn seed_of(&self, chain: usize) -> u64 {
        (u64::from(self.seed) << 32) ^ (u64::from(self.leg) * MAX_CHAINS as u64 + chain as u64)
    }
}
