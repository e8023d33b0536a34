//! A population from the prior, and the density taken apart into prior and likelihood.

use super::estimate::doubt;
use crate::approximation::problem::{Problem, log_density};
use crate::sampler::{
    adapt::{Centring, Window},
    target::{Point, Target},
    vector::Vector,
};
use crate::{Error, Part, Warning};
use rand::Rng;

/// Draws from the prior, without those of zero likelihood.
pub struct Population {
    pub points: Vec<Point>,
    /// The logarithm of the share that was kept, and the variance of that.
    pub ln_share: f64,
    pub variance: f64,
    pub warnings: Vec<Warning>,
}

/// `setting` is what the user calls `count`.
pub fn populate(problem: &Problem, setting: &str, count: usize) -> Result<Population, Error> {
    let structure = problem.structure.as_ref().ok_or_else(|| {
        Error::Settings(format!(
            "{} needs a `prob!` model, whose prior it can draw from; for any other density, \
             sample it and use `Bridge`",
            problem.name
        ))
    })?;
    if let Some(discrete) = &problem.summed {
        return Err(Error::Settings(format!(
            "{} cannot take the discrete parameter {discrete}; sum it out with `Mixture`, or \
             sample the model and use `Bridge`",
            problem.name
        )));
    }
    problem.require_room(setting, count, 4 * problem.dim)?;
    let positions = structure.prior_positions(count, problem.rng().next_u64())?;
    let is_inside = |position: &&Vec<f64>| position.iter().all(|x| x.is_finite());
    let on_edge = positions.iter().filter(|position| !is_inside(position));
    let warnings = on_edge.clone().next().map(|position| {
        let lost = Vec::from_iter(position.iter().map(|x| f64::from(!x.is_finite())));
        let found = format!(
            "{} of {count} draws from the prior gave {} a value on the edge of its support, or \
             none, and were taken to have zero likelihood.",
            on_edge.count(),
            problem.names_along(&lost)
        );
        doubt(found, "If the data allow such values, use a prior with less mass there.")
    });
    let inside = positions.iter().filter(is_inside);
    let mut points: Vec<Point> = inside.map(|x| Point::at(Vector::from_slice(x))).collect();
    problem.in_chunks(&mut points, 1.0, |points, target, _| {
        points.iter_mut().for_each(|point| target.evaluate(point));
    });
    points.retain(|point| point.log_density.is_finite());
    let kept = points.len();
    if kept < problem.dim + 3 {
        return Err(Error::Inference(format!(
            "only {kept} of {count} draws from the prior have a likelihood above zero, which is \
             too few; raise `{setting}`, or use priors that rule out what the data does"
        )));
    }
    let share = kept as f64 / count as f64;
    let (ln_share, variance) = (share.ln(), (1.0 - share) / kept as f64);
    Ok(Population { points, ln_share, variance, warnings: warnings.into_iter().collect() })
}

/// Expresses evaluated points under the centring that suits them, and makes it the problem's.
pub fn recentre(problem: &mut Problem, points: &mut Vec<Point>) {
    if problem.structure.as_ref().is_none_or(|structure| structure.centred().is_empty()) {
        return;
    }
    let Some(mut last) = points.pop() else { return };
    let mut centring =
        problem.centring.clone().unwrap_or_else(|| Centring::as_written(problem.dim));
    let mut window = Window::default();
    window.points.extend(points.drain(..));
    problem.with_target(|target| centring.learn(&mut window, &mut last, target));
    points.extend(window.points.into_iter().chain([last]));
    problem.centring = Some(centring);
}

/// The log prior of a position, never NaN. `gradient` is overwritten with that of the prior.
pub fn ln_prior(target: &mut Target, position: &[f64], gradient: &mut [f64]) -> f64 {
    target.evaluator.log_density_part(Part::Prior, position, gradient).max(f64::NEG_INFINITY)
}

/// The log likelihood of a position whose log prior is known; never NaN.
pub fn ln_likelihood(
    target: &mut Target,
    position: &[f64],
    ln_prior: f64,
    scratch: &mut [f64],
) -> f64 {
    (log_density(target, position, scratch) - ln_prior).max(f64::NEG_INFINITY)
}
