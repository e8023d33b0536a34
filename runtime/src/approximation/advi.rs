//! Automatic differentiation variational inference (Kucukelbir, Tran, Ranganath, Gelman and Blei,
//! 2017), without stochastic gradients.
//!
//! The bound is maximised on fixed draws (Giordano, Ingram and Broderick, 2024), and then again on
//! twice as many fresh ones (Burroni, Domke and Sheldon, 2024). What the second climb gains is the
//! divergence between the two answers, so it says whether the draws still matter.

use super::elbo::{Elbo, Member};
use super::extends;
use super::gaussian::Gaussian;
use super::importance::{Approximation, Judged, judge};
use super::problem::Problem;
use super::settings::{Settings, setters};
use super::summit::runaway;
use crate::sampler::{
    adapt::{Climb, approach},
    chain::{require, require_positive},
    metric::Metric,
    target::{Point, Target},
    vector::Vector,
};
use crate::{Error, Init, LogDensity, Warning, WarningKind};
use faer::Mat;

const FEWEST_PAIRS: usize = 16;
/// The draws stop doubling here, or where they would hold `MOST_NUMBERS`.
const MOST_PAIRS: usize = 8192;
const MOST_NUMBERS: usize = 1 << 23;
const MOST_FULL_RANK: usize = 1000;
/// A mean or a standard deviation beyond this is on its way to infinity.
const RUNAWAY: f64 = 1e30;
/// A ridge that is this many times longer than it is wide has only rounding errors to end it.
const THINNEST: f64 = 1e10;

/// Fits the normal distribution on the unconstrained scale that is closest to the posterior by
/// Kullback-Leibler divergence.
#[derive(Clone, Debug)]
#[must_use]
pub struct Advi {
    settings: Settings,
    init: Init,
    is_full_rank: bool,
    tolerance: f64,
    max_iterations: usize,
}

impl Default for Advi {
    fn default() -> Self {
        let (settings, init) = Default::default();
        Self { settings, init, is_full_rank: false, tolerance: 0.002, max_iterations: 5000 }
    }
}

/// Draws from a variational approximation. It has every method of an [`Approximation`].
pub struct AdviFit<M> {
    approximation: Approximation<M>,
    course: Course,
}

extends!(AdviFit, approximation: Approximation);

#[derive(Default)]
struct Course {
    trace: Vec<f64>,
    has_converged: bool,
}

impl Advi {
    setters!(draws, init);

    /// Fits independent coordinates, which understates the spread of correlated ones. This is the
    /// default.
    pub fn mean_field(mut self) -> Self {
        self.is_full_rank = false;
        self
    }

    /// Fits a whole covariance matrix, for up to 1000 coordinates.
    pub fn full_rank(mut self) -> Self {
        self.is_full_rank = true;
        self
    }

    /// Stops when twice the draws raise the bound by less than this for each coordinate. The
    /// default, 0.002, is what moving every mean by 0.06 standard deviations would gain.
    pub fn tolerance(mut self, gain: f64) -> Self {
        self.tolerance = gain;
        self
    }

    /// Limits the steps; to 5000 by default.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.max_iterations = iterations;
        self
    }

    /// Approximates the posterior of `model`.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, there is no point of positive density to start from, or the
    /// approximation runs off to infinity.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<AdviFit<M>, Error> {
        let name = if self.is_full_rank { "full-rank ADVI" } else { "mean-field ADVI" };
        let (judged, course) = self.solve(&Problem::new(name, &self.settings, model)?)?;
        Ok(AdviFit { approximation: Approximation::new(judged), course })
    }

    fn solve(&self, problem: &Problem) -> Result<(Judged, Course), Error> {
        let (dim, rng) = (problem.dim, &mut problem.rng());
        require_positive("tolerance", self.tolerance)?;
        require(self.max_iterations > 0, "max_iterations", "at least 1", self.max_iterations)?;
        self.init.check(1)?;
        if self.is_full_rank && dim > MOST_FULL_RANK {
            return Err(Error::Settings(format!(
                "`full_rank` takes at most {MOST_FULL_RANK} coordinates, and the model has {dim}; \
                 use `Pathfinder` or `mean_field`"
            )));
        }
        let (mut member, mut course) = (self.first_guess(problem)?, Course::default());
        let fewest = if self.is_full_rank { FEWEST_PAIRS.max(2 * dim) } else { FEWEST_PAIRS };
        let (mut pairs, most) = (fewest, MOST_PAIRS.min(MOST_NUMBERS / dim).max(2 * fewest));
        while pairs <= most && !course.has_converged && course.trace.len() < self.max_iterations {
            let mut elbo = Elbo::new(problem, member, pairs, rng);
            // The mean may lie far along a ridge, which only a thorough first climb finds out.
            let distance = if pairs == fewest { 1e-4 } else { 0.2 * self.tolerance.sqrt() };
            let gain = self.maximise(problem, &mut elbo, distance, &mut course.trace)?;
            course.has_converged = pairs > fewest && gain < self.tolerance * dim as f64;
            (member, pairs) = (elbo.base, 2 * pairs);
        }
        let unsettled = (!course.has_converged).then(|| {
            let found = format!(
                "ADVI did not converge: after {} iterations, on up to {pairs} draws, its answer \
                 was still changing.",
                course.trace.len()
            );
            let advice = "Look for heavy tails, a wall or an unbounded density. If the ELBO is \
                          only slow to level off, raise `max_iterations` or `tolerance`.";
            Warning::new(WarningKind::NotConverged, found, advice)
        });
        let gaussian = Gaussian::new(member.mean, member.root);
        Ok((judge(problem, &[gaussian], unsettled.into_iter().collect()), course))
    }

    fn first_guess(&self, problem: &Problem) -> Result<Member, Error> {
        let (dim, columns) = (problem.dim, if self.is_full_rank { problem.dim } else { 1 });
        let (point, metric) = problem.with_target(|target| {
            let start = self.init.of_chain(0, &[]).point(target, &mut problem.rng())?;
            Ok::<_, Error>(approach(start, target))
        })?;
        let Metric::Diagonal(scale) = metric else { unreachable!("a climb guesses a diagonal") };
        // Too narrow costs a few steps, and too wide may overflow.
        let entry = |i, j| if i == j || columns == 1 { 0.5 * scale[i] } else { 0.0 };
        Ok(Member { mean: point.position, root: Mat::from_fn(dim, columns, entry) })
    }

    /// Moves the base of `elbo` to the top, and returns the gain; infinity if it did not get there.
    fn maximise(
        &self,
        problem: &Problem,
        elbo: &mut Elbo,
        distance: f64,
        trace: &mut Vec<f64>,
    ) -> Result<f64, Error> {
        // A new base evens out the curvature at full rank. Mean-field only loses its memory by one.
        let (count, patience) = (elbo.base.arguments(), if self.is_full_rank { 25 } else { 500 });
        let (mut gain, mut narrowings) = (0.0, 0);
        while trace.len() < self.max_iterations {
            let base = &elbo.base;
            let sds = Vector::from_fn(problem.dim, |i| base.root.row(i).norm_l2());
            let extent = Vector::from_fn(problem.dim, |i| base.mean[i].abs() + sds[i]);
            let is_tame = |i: usize| extent[i] < RUNAWAY && sds[i] < THINNEST * base.diagonal(i);
            if !(0..problem.dim).all(is_tame) {
                return Err(runaway(problem, &extent));
            }
            let (mut start, target) =
                (Point::at(Vector::zeros(count)), &mut Target::new(elbo, None, count, true));
            target.evaluate(&mut start);
            if !start.is_finite() {
                (gain, narrowings) = (f64::INFINITY, narrowings + 1);
                if narrowings > 40 {
                    break;
                }
                elbo.base.root *= faer::Scale(0.5);
                continue;
            }
            let (before, steps) = (start.log_density, trace.len());
            let mut climb = Climb::new(start, 30).stopping_within(distance);
            trace.push(before);
            while trace.len() < self.max_iterations.min(steps + patience) && climb.step(target) {
                trace.push(climb.point.log_density);
                problem.report(|| format!("ELBO {:.2}", climb.point.log_density));
            }
            elbo.base = elbo.base.moved(&climb.point.position);
            let rise = climb.point.log_density - before;
            gain += rise;
            if climb.square_distance < distance * distance {
                return Ok(gain);
            } else if rise < distance * distance {
                // A kink or a solver's error stops a climb near the top, and a wall far from it.
                let slope = &climb.point.gradient;
                return Ok(gain + slope.dot(slope));
            }
        }
        Ok(f64::INFINITY)
    }
}

impl<M> AdviFit<M> {
    /// The evidence lower bound at each step. It may drop where the draws are doubled.
    pub fn elbo_trace(&self) -> &[f64] {
        &self.course.trace
    }

    /// Whether the fit met its tolerance. That says nothing of how close it is to the posterior.
    pub fn converged(&self) -> bool {
        self.course.has_converged
    }
}

impl<M> From<&AdviFit<M>> for Init {
    fn from(fit: &AdviFit<M>) -> Self {
        Self::from(&fit.approximation)
    }
}
