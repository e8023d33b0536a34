//! One chain, one transition at a time, for programs that own the loop.

use super::{Running, Sampler, running::Plan};
use crate::sampler::target::Trace;
use crate::{Error, LogDensity, Statistics, VariableInfo};

/// A chain that moves when it is asked to. It is an endless iterator of [`Transition`]s.
///
/// Warm-up comes first. The transitions after it give the draws of the first chain that `sample`
/// would run with the same seed and no thinning.
pub struct Stepper<'m> {
    running: Running<'m>,
    variables: Vec<VariableInfo>,
    seed: u64,
    draws: usize,
}

/// What happened in one transition. Positions are on the sampler's unconstrained scale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// Where the chain now is.
    pub position: Vec<f64>,
    /// The same place as a draw: the elements of every variable, in order.
    pub values: Vec<f64>,
    /// The position that was offered; the last one, if there were several.
    pub proposal: Vec<f64>,
    /// Whether the chain moved to the proposal.
    pub accepted: bool,
    /// The start and every position that was tried, in order of time. NUTS runs both ways, so
    /// its start may lie anywhere in this.
    pub trajectory: Vec<Vec<f64>>,
    /// Whether the sampler was still tuning itself, so that this is no draw from the posterior.
    pub is_warmup: bool,
    /// The acceptance probability, the energy and so on.
    pub statistics: Statistics,
}

impl<'m> Stepper<'m> {
    pub(in crate::sampler) fn new(
        sampler: &dyn Sampler,
        model: &'m impl LogDensity,
    ) -> Result<Self, Error> {
        let course = sampler.course(model.compiled()?, model.dim())?;
        let mut plan = Plan::new(&*course.algorithm, course.dim, model.structure(), None)?;
        plan.survey(&mut model.evaluator());
        let running = plan.begin(0, course.evaluator(model))?;
        Ok(Self { running, variables: plan.variables, seed: plan.seed, draws: 0 })
    }

    /// Makes one transition.
    pub fn step(&mut self) -> Transition {
        let running = &mut self.running;
        let is_warmup = running.kernel.is_warming_up();
        running.trace = Some(Trace::starting_at(&running.kernel.point().position));
        let statistics = if is_warmup {
            running.warm_up_once()
        } else {
            if self.draws == 0 {
                running.open_stream();
            }
            self.draws += 1;
            running.draw(self.draws - 1, 1)
        };
        let Trace { path, proposal, accepted } = running.trace.take().unwrap_or_default();
        let (position, trajectory) = (running.kernel.point().position.to_vec(), path.into());
        let values = running.values_at(&position);
        Transition { position, values, proposal, accepted, trajectory, is_warmup, statistics }
    }

    /// The draw that a position stands for, such as a proposal or a point of a trajectory.
    ///
    /// Warm-up may change what a position means, so until it is over this holds only for the
    /// position that the chain is at.
    ///
    /// # Panics
    ///
    /// If `position` is not as long as [`Transition::position`].
    pub fn values_at(&mut self, position: &[f64]) -> Vec<f64> {
        let dim = self.running.kernel.point().position.len();
        assert_eq!(position.len(), dim, "a position of this chain has {dim} coordinates");
        self.running.values_at(position)
    }

    /// The names and shapes of [`Transition::values`].
    pub fn variables(&self) -> &[VariableInfo] {
        &self.variables
    }

    /// The seed that reproduces the chain.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl Iterator for Stepper<'_> {
    type Item = Transition;

    fn next(&mut self) -> Option<Transition> {
        Some(self.step())
    }
}
