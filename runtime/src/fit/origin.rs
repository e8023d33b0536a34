//! What is known of where draws came from, even without their model at hand.

use crate::{Structure, Warning};
use serde::{Deserialize, Serialize};

/// What stands in place of a sampler's name for draws that no sampler made.
pub(crate) mod derived {
    pub const PRIOR: &str = "prior predictive";
    pub const POSTERIOR_PREDICTIVE: &str = "posterior predictive";
    pub const PREDICTION: &str = "prediction";
    pub const LOG_LIKELIHOOD: &str = "log likelihood";
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub model: Option<String>,
    /// The [`fingerprint`] of the observations, for draws that were read from a file.
    pub data: Option<u64>,
    /// For draws made from a fit, that fit's warnings. They replace the checks of convergence.
    pub inherited: Option<Vec<Warning>>,
    #[serde(default, skip_serializing_if = "Arrangement::is_chains")]
    pub arrangement: Arrangement,
    /// The figure by which to judge the run, such as its Pareto k, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
}

/// How the draws relate to each other.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Arrangement {
    /// In Markov chains.
    #[default]
    Chains,
    /// In no order, so that there is no R-hat and no effective sample size.
    Unordered,
    /// One point estimate.
    Point,
}

impl Arrangement {
    fn is_chains(&self) -> bool {
        *self == Self::Chains
    }
}

/// Hashes a model's observed values (FNV-1a, which no release or platform changes). They are
/// rounded first, since a derived value such as a logarithm can differ in its last bit.
pub(crate) fn fingerprint(model: &dyn Structure) -> Option<u64> {
    let values = model.observed().ok()?.values.into_iter().filter(|value| !value.is_nan());
    let bytes = values.flat_map(|value| (value as f32).to_le_bytes());
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Some(bytes.fold(0xcbf2_9ce4_8422_2325, mix))
}
