//! The normal distribution that matches a posterior's curvature at its mode.

use super::extends;
use super::gaussian::Gaussian;
use super::importance::{Approximation, Judged, judge};
use super::problem::Problem;
use super::settings::{Settings, setters};
use super::summit::{self, Limits, Summit};
use crate::sampler::{
    matrix::{cholesky, eigen, scatter, solve_transposed},
    vector::Vector,
};
use crate::{Error, Init, LogDensity};
use faer::Mat;

/// The step of a difference of gradients, in standard deviations. Its truncation and its rounding
/// then both cost about nine digits.
const STEP: f64 = 1e-4;
/// A curvature below this share of the coordinates' own cannot be told from zero.
const FLAT: f64 = 1e-10;
const MOST_COORDINATES: usize = 10_000;

/// Approximates a posterior by the normal distribution at its mode on the unconstrained scale.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Laplace {
    settings: Settings,
    init: Init,
}

/// Draws from a Laplace approximation. It has every method of an [`Approximation`].
pub struct LaplaceFit<M> {
    approximation: Approximation<M>,
    position: Vector,
    covariance: Mat<f64>,
}

extends!(LaplaceFit, approximation: Approximation);

impl Laplace {
    setters!(draws, init);

    /// Finds the mode of `model` and draws from the approximation there.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, there is no point of positive density to start from, or the
    /// density does not curve downwards in every direction where the climb ends.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<LaplaceFit<M>, Error> {
        let (judged, position, covariance) =
            self.solve(&Problem::new("Laplace", &self.settings, model)?)?;
        Ok(LaplaceFit { approximation: Approximation::new(judged), position, covariance })
    }

    fn solve(&self, problem: &Problem) -> Result<(Judged, Vector, Mat<f64>), Error> {
        self.init.check(1)?;
        if problem.dim > MOST_COORDINATES {
            return Err(Error::Settings(format!(
                "`Laplace` takes at most {MOST_COORDINATES} coordinates, and the model has {}; \
                 use `Pathfinder`",
                problem.dim
            )));
        }
        let top = problem.with_target(|target| {
            let rng = &mut problem.rng();
            let start = self.init.of_chain(0, &[]).point(target, rng)?;
            summit::find(problem, Limits::default(), start, target, rng)
        })?;
        let precision = precision(problem, &top);
        let Some((covariance, root)) = inverse(&precision) else {
            return Err(no_curvature(problem, &top, &precision));
        };
        let mut gaussian = Gaussian::new(top.point.position.clone(), root);
        if top.warning.is_none() {
            gaussian.mean = gaussian.newton_step(&top.point.gradient);
        }
        let position = gaussian.mean.clone();
        Ok((judge(problem, &[gaussian], top.warning.into_iter().collect()), position, covariance))
    }
}

/// Minus the Hessian, from central differences of the exact gradient.
fn precision(problem: &Problem, top: &Summit) -> Mat<f64> {
    let mut columns: Vec<_> = (0..problem.dim).map(|j| (j, Vector::zeros(problem.dim))).collect();
    problem.in_chunks(&mut columns, 2.0, |columns, target, _| {
        let mut nudged = top.point.clone();
        for &mut (j, ref mut column) in columns {
            let centre = top.point.position[j];
            let [low, high] = [-STEP, STEP].map(|step| centre + step * top.scale[j]);
            for (end, sign) in [(low, 1.0), (high, -1.0)] {
                nudged.position[j] = end;
                target.evaluate(&mut nudged);
                let weight = if nudged.is_finite() { sign / (high - low) } else { f64::NAN };
                column.add_scaled(weight, &nudged.gradient);
            }
            nudged.position[j] = centre;
        }
    });
    Mat::from_fn(problem.dim, problem.dim, |i, j| 0.5 * (columns[i].1[j] + columns[j].1[i]))
}

/// The inverse of a matrix that is clearly positive definite, and its Cholesky factor.
fn inverse(precision: &Mat<f64>) -> Option<(Mat<f64>, Mat<f64>)> {
    let (dim, lower) = (precision.nrows(), cholesky(precision.clone())?);
    let covariance =
        scatter(solve_transposed(lower.as_ref(), Mat::identity(dim, dim)).as_ref(), 0.0);
    let is_curved = (0..dim).all(|i| covariance[(i, i)] * precision[(i, i)] < FLAT.recip());
    Some((covariance.clone(), cholesky(covariance).filter(|_| is_curved)?))
}

fn no_curvature(problem: &Problem, top: &Summit, precision: &Mat<f64>) -> Error {
    if let Some(warning) = &top.warning {
        return Error::Inference(format!("there is no Laplace approximation. {warning}"));
    }
    let scaled = |i, j| top.scale[i] * precision[(i, j)] * top.scale[j];
    let scaled = Mat::from_fn(problem.dim, problem.dim, scaled);
    let flattest = match eigen(scaled.as_ref()) {
        Some((_, vectors)) => vectors.col_as_slice(0).to_vec(),
        None => (0..problem.dim).map(|i| scaled[(i, i)]).collect(),
    };
    Error::Inference(format!(
        "there is no Laplace approximation, as the density does not curve downwards along {} at \
         its mode. Use firmer priors, or sample the model",
        problem.names_along(&flattest)
    ))
}

impl<M> LaplaceFit<M> {
    /// The mode on the unconstrained scale, which is the approximation's mean.
    pub fn position(&self) -> &[f64] {
        &self.position
    }

    /// The approximation's covariance on the unconstrained scale, row by row.
    pub fn covariance(&self) -> Vec<Vec<f64>> {
        (0..self.position.len()).map(|j| self.covariance.col_as_slice(j).to_vec()).collect()
    }
}

impl<M> From<&LaplaceFit<M>> for Init {
    fn from(fit: &LaplaceFit<M>) -> Self {
        Self::from(&fit.approximation)
    }
}
