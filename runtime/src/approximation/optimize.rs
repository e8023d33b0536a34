//! The mode of a posterior.

use super::extends;
use super::problem::{Problem, Verdict};
use super::settings::{Settings, setters};
use super::summit::{self, Limits, Stop, Summit};
use crate::fit::Arrangement;
use crate::sampler::{
    chain::{require, require_positive},
    target::Target,
    vector::Vector,
};
use crate::text::counted;
use crate::{Draws, Error, Fit, Init, LogDensity, Model, Part};

/// Finds the posterior's mode by L-BFGS. With flat priors, that is the maximum likelihood estimate.
///
/// ```
/// use probity_runtime::{DensityFn, Optimize, Stop};
///
/// let normal = DensityFn::new(1, |x, gradient| {
///     gradient[0] = 3.0 - x[0];
///     -0.5 * (x[0] - 3.0).powi(2)
/// });
/// let optimum = Optimize::new().seed(1).run(&normal)?;
/// assert_eq!(optimum.stop(), Stop::Converged);
/// assert!((optimum.position()[0] - 3.0).abs() < 1e-6);
/// # Ok::<(), probity_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Optimize {
    settings: Settings,
    init: Init,
    limits: Limits,
    jacobian: bool,
}

/// A mode. It has every method of a [`Fit`] with one draw.
pub struct Optimum<M> {
    fit: Fit<M>,
    summit: Summit,
}

extends!(Optimum, fit: Fit);

impl Optimize {
    setters!(init);

    /// With `true`, finds the mode of the unconstrained coordinates. By default it finds that of
    /// the parameters as the model declares them.
    pub fn jacobian(mut self, included: bool) -> Self {
        self.jacobian = included;
        self
    }

    /// Stops this many posterior standard deviations from the mode, as far as L-BFGS can tell;
    /// 1e-6 by default.
    pub fn tolerance(mut self, distance: f64) -> Self {
        self.limits.tolerance = distance;
        self
    }

    /// Limits the steps; to 10,000 by default.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.limits.iterations = iterations;
        self
    }

    /// Climbs to a mode of `model`. Where there are several, the start decides which.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, there is no point of positive density to start from, or the
    /// climb runs off to infinity.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<Optimum<M>, Error> {
        let (draws, summit) = self.solve(&Problem::new("L-BFGS", &self.settings, model)?)?;
        Ok(Optimum { fit: Fit::from_draws(draws), summit })
    }

    fn solve(&self, problem: &Problem) -> Result<(Draws, Summit), Error> {
        let Limits { tolerance, iterations } = self.limits;
        require_positive("tolerance", tolerance)?;
        require(iterations > 0, "max_iterations", "at least 1", iterations)?;
        self.init.check(1)?;
        let summit = problem.with_target(|target| {
            let (rng, mut slopes) = (&mut problem.rng(), Vector::zeros(problem.dim));
            let mut start = self.init.of_chain(0, &[]).point(target, rng)?;
            if self.jacobian {
                return summit::find(problem, self.limits, start, target, rng);
            }
            let mut density = |position: &[f64], gradient: &mut [f64]| {
                target.gradient_evaluations += 1;
                let whole = target.evaluator.log_density(position, gradient);
                let part = target.evaluator.log_density_part(Part::Jacobian, position, &mut slopes);
                gradient.iter_mut().zip(&*slopes).for_each(|(whole, part)| *whole -= part);
                (whole - part).max(f64::NEG_INFINITY)
            };
            let target = &mut Target::new(&mut density, None, problem.dim, true);
            target.evaluate(&mut start);
            summit::find(problem, self.limits, start, target, rng)
        })?;
        let (steps, height) = (counted(summit.iterations, "iteration"), summit.point.log_density);
        let verdict = Verdict {
            arrangement: Arrangement::Point,
            headline: format!("{} after {steps}, at the log density {height:.4}", summit.stop),
            warnings: summit.warning.iter().cloned().collect(),
        };
        Ok((problem.gather(&[(&summit.point.position, height)], verdict), summit))
    }
}

impl<M> Optimum<M> {
    /// Why the search ended.
    pub fn stop(&self) -> Stop {
        self.summit.stop
    }

    /// The steps that led to the mode.
    pub fn iterations(&self) -> usize {
        self.summit.iterations
    }

    /// The log density that was maximised, with its constants.
    pub fn log_density(&self) -> f64 {
        self.summit.point.log_density
    }

    /// The mode on the unconstrained scale.
    pub fn position(&self) -> &[f64] {
        &self.summit.point.position
    }
}

impl<M: Model> Optimum<M> {
    /// The parameters and kept values at the mode.
    pub fn mode(&self) -> M::Draw {
        self.draws().next().expect("an optimum has one draw")
    }
}

impl<M> From<&Optimum<M>> for Init {
    fn from(optimum: &Optimum<M>) -> Self {
        Self::position(optimum.position())
    }
}
