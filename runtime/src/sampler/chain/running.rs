//! One chain of any sampler, with its evaluator, its random numbers and its draws so far.

use super::{Algorithm, Kernel, without_trajectory};
use crate::sampler::{
    adapt::{Landing, survey},
    random::{Generator, generator},
    target::{Point, Target, Trace},
};
use crate::{Axis, Chain, Error, Evaluator, Kind, Role, Statistics, Structure, VariableInfo};
use rand::{Rng, SeedableRng};
use std::sync::Arc;

/// What the chains of a run have in common.
pub struct Plan<'a> {
    pub algorithm: &'a dyn Algorithm,
    pub dim: usize,
    pub structure: Option<Arc<dyn Structure>>,
    pub seed: u64,
    pub variables: Vec<VariableInfo>,
    /// The values in a draw.
    pub width: usize,
    landings: Vec<Landing>,
    survey_gradients: u64,
}

impl<'a> Plan<'a> {
    /// Checks the settings. `seed` serves if they have none.
    pub fn new(
        algorithm: &'a dyn Algorithm,
        dim: usize,
        structure: Option<Arc<dyn Structure>>,
        seed: Option<u64>,
    ) -> Result<Self, Error> {
        algorithm.settings().check()?;
        algorithm.check(dim)?;
        let variables = variables_of(structure.as_deref(), dim);
        let width = variables.iter().map(VariableInfo::size).sum();
        let seed = algorithm.settings().seed.or(seed);
        let seed = seed.unwrap_or_else(|| rand::random::<u32>().into());
        let (landings, survey_gradients) = (Vec::new(), 0);
        Ok(Self { algorithm, dim, structure, seed, variables, width, landings, survey_gradients })
    }

    /// Looks for the modes once for all chains, if the sampler wants that.
    pub fn survey(&mut self, evaluator: &mut dyn Evaluator) {
        if self.algorithm.surveys() && self.algorithm.settings().init.is_random() && self.dim > 0 {
            let mut target = Target::new(evaluator, self.structure.as_deref(), self.dim, true);
            self.landings = survey(&mut target, &mut generator(self.seed, usize::MAX));
            self.survey_gradients = target.gradient_evaluations;
        }
    }

    pub fn begin<'m>(
        &self,
        number: usize,
        mut evaluator: Box<dyn Evaluator + 'm>,
    ) -> Result<Running<'m>, Error> {
        let (algorithm, dim, structure) = (self.algorithm, self.dim, self.structure.as_deref());
        let uses_gradient = algorithm.uses_gradient();
        let mut rng = generator(self.seed, number);
        let mut target = Target::new(&mut *evaluator, structure, dim, uses_gradient);
        let start = algorithm.settings().init.of_chain(number, &self.landings);
        let kernel = match dim {
            0 => Box::new(Still(start.point(&mut target, &mut rng)?)),
            _ => algorithm.begin(&start, &mut target, &mut rng)?,
        };
        let surveying = if number == 0 { self.survey_gradients } else { 0 };
        let gradient_evaluations = target.gradient_evaluations + surveying;
        Ok(Running {
            chain: Chain { gradient_evaluations, ..Chain::default() },
            stream: 0,
            width: self.width,
            thin: algorithm.settings().thin,
            structure: self.structure.clone(),
            kernel,
            evaluator,
            dim,
            uses_gradient,
            rng,
            trace: None,
        })
    }
}

/// The variables of a draw.
pub fn variables_of(structure: Option<&dyn Structure>, dim: usize) -> Vec<VariableInfo> {
    structure.map_or_else(|| vec![positions(dim)], |structure| structure.variables().to_vec())
}

/// The one variable of a density without names.
fn positions(dim: usize) -> VariableInfo {
    let axes = vec![Axis { name: None, length: dim, labels: None }];
    VariableInfo { name: "x".to_owned(), axes, kind: Kind::Real, role: Role::Parameter }
}

/// A chain that has begun.
pub struct Running<'m> {
    pub kernel: Box<dyn Kernel>,
    pub chain: Chain,
    /// With the number of a draw, this seeds its generator, so a checkpoint need hold none.
    pub stream: u64,
    pub width: usize,
    pub(super) trace: Option<Trace>,
    evaluator: Box<dyn Evaluator + 'm>,
    structure: Option<Arc<dyn Structure>>,
    dim: usize,
    thin: Option<usize>,
    uses_gradient: bool,
    rng: Generator,
}

impl Running<'_> {
    pub fn kept(&self) -> usize {
        self.chain.statistics.len()
    }

    /// Ends warm-up, or as much of it as `goes_on` allows. Returns whether it is over.
    pub fn warm_up(&mut self, mut goes_on: impl FnMut() -> bool) -> bool {
        while self.kernel.is_warming_up() && goes_on() {
            self.warm_up_once();
        }
        !self.kernel.is_warming_up()
    }

    pub(super) fn warm_up_once(&mut self) -> Statistics {
        self.chain.warmup += 1;
        self.advance()
    }

    /// The stream of the draws, which differs if anything in warm-up drew one more number.
    pub fn open_stream(&mut self) {
        self.stream = self.rng.next_u64();
    }

    /// Keeps draws until there are `goal`, asking `goes_on` before each.
    pub fn extend(&mut self, goal: usize, mut goes_on: impl FnMut(usize) -> bool) {
        let (failed_before, wanted) =
            (self.evaluator.failed_solves(), goal.saturating_sub(self.kept()));
        self.chain.values.reserve(wanted * self.width);
        self.chain.statistics.reserve(wanted);
        while self.kept() < goal && goes_on(self.kept()) {
            let statistics = self.draw(self.kept(), self.thin.unwrap_or(self.kernel.pace()));
            self.chain.statistics.push(statistics);
            let mut values = std::mem::take(&mut self.chain.values);
            let filled = values.len();
            values.resize(filled + self.width, 0.0);
            self.write_values(&mut values[filled..]);
            self.chain.values = values;
        }
        self.chain.failed_solves += self.evaluator.failed_solves() - failed_before;
    }

    /// Makes the transitions that lead to the draw with this number.
    pub(super) fn draw(&mut self, number: usize, transitions: usize) -> Statistics {
        self.rng = Generator::seed_from_u64(self.stream ^ number as u64);
        // A divergence counts against the fit even if its draw is thinned away.
        let diverged = (1..transitions).fold(false, |seen, _| seen | self.advance().diverged);
        let statistics = self.advance();
        Statistics { diverged: diverged | statistics.diverged, ..statistics }
    }

    /// For the random values of a draw. It leaves the chain's random numbers as they were.
    fn side_generator(&self) -> Generator {
        Generator::seed_from_u64(self.rng.clone().next_u64())
    }

    pub(super) fn values_at(&mut self, position: &[f64]) -> Vec<f64> {
        let (mut values, mut rng) = (vec![0.0; self.width], self.side_generator());
        self.evaluator.values(position, &mut rng, &mut values);
        values
    }

    /// Writes the draw that the chain stands at.
    fn write_values(&mut self, values: &mut [f64]) {
        let mut rng = self.side_generator();
        self.evaluator.values(&self.kernel.point().position, &mut rng, values);
    }

    #[inline]
    fn advance(&mut self) -> Statistics {
        let structure = self.structure.as_deref();
        let mut target = Target::new(&mut *self.evaluator, structure, self.dim, self.uses_gradient);
        target.trace = self.trace.as_mut();
        let statistics = self.kernel.advance(&mut target, &mut self.rng);
        self.chain.gradient_evaluations += target.gradient_evaluations;
        statistics
    }
}

/// The chain of a model without parameters, whose draws differ only in their random values.
struct Still(Point);

impl Kernel for Still {
    fn advance(&mut self, _: &mut Target, _: &mut Generator) -> Statistics {
        without_trajectory(self.0.log_density, 1.0)
    }

    fn is_warming_up(&self) -> bool {
        false
    }

    fn point(&mut self) -> &mut Point {
        &mut self.0
    }
}
