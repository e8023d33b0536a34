//! What a sampler hands to a fit.

use crate::VariableInfo;

/// The kept draws of every chain, and how they were made.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The sampler's name, such as `NUTS`.
    pub sampler: String,
    /// The seed that reproduces the run.
    pub seed: u64,
    /// The variables of a draw.
    pub variables: Vec<VariableInfo>,
    /// The chains, each with as many draws as the others.
    pub chains: Vec<Chain>,
}

/// The kept draws of one chain.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chain {
    /// One row for each draw: the elements of every variable, in order.
    pub values: Vec<f64>,
    /// One entry for each draw.
    pub statistics: Vec<Statistics>,
    /// The iterations of warm-up that came first.
    pub warmup: usize,
    /// Gradients evaluated, warm-up included.
    pub gradient_evaluations: u64,
    /// ODE solves that failed after warm-up.
    pub failed_solves: u64,
}

/// What happened in the transition to one draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    /// The log density on the sampler's own scale.
    pub log_density: f64,
    /// The mean probability of accepting a proposal.
    pub acceptance: f64,
    /// The Hamiltonian; NaN for a sampler without one.
    pub energy: f64,
    /// The integrator's step size; NaN for a sampler without one.
    pub step_size: f64,
    /// Leapfrog steps.
    pub steps: u32,
    /// Doublings of the trajectory.
    pub tree_depth: u8,
    /// Whether the trajectory was cut off at the greatest depth allowed.
    pub reached_max_depth: bool,
    /// Whether the trajectory diverged.
    pub diverged: bool,
}

impl Statistics {
    /// For a draw that no transition led to.
    pub(crate) const UNKNOWN: Self = Self {
        log_density: f64::NAN,
        acceptance: f64::NAN,
        energy: f64::NAN,
        step_size: f64::NAN,
        steps: 0,
        tree_depth: 0,
        reached_max_depth: false,
        diverged: false,
    };
}
