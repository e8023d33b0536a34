//! Climbs to a mode, and makes sure that it is one.
//!
//! A small gradient is also found on a flat ridge, at a saddle, and on the way to a bound that the
//! density only approaches. So the climb is pushed a little off its top, and must find the density
//! lower on both sides and then come back.

use super::problem::Problem;
use crate::sampler::{
    adapt::Climb,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};
use crate::{Error, Warning, WarningKind};
use std::fmt;

/// The push, in standard deviations of each coordinate.
const PUSH: f64 = 0.1;
/// A climb that comes back to within the first of these has a mode, and one that stays beyond the
/// second twice has none. In between, it is pushed again.
const RETURN: [f64; 2] = [1e-4, 1e-2];
const MOST_PUSHES: usize = 5;
/// A climb that can go no further has still arrived if it is this near; a solver's error, or
/// rounding, may be all that stops it.
const NEAR: f64 = 1e-2;
/// A coordinate or a log density beyond this is on its way to infinity.
const RUNAWAY: f64 = 1e100;

/// Why an optimisation stopped. All but [`Converged`](Self::Converged) come with a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It is within the tolerance of a point around which the density falls in all directions.
    Converged,
    /// The density is level here, along a ridge or towards the edge of a parameter's support.
    Level,
    /// No step raises the density although it has a slope: at a kink, a wall or an overflow.
    Stalled,
    /// It took `max_iterations` steps.
    IterationLimit,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::Level => "found no single mode",
            Self::Stalled => "stalled",
            Self::IterationLimit => "reached its limit",
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// In standard deviations.
    pub tolerance: f64,
    pub iterations: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { tolerance: 1e-6, iterations: 10_000 }
    }
}

/// Where a climb ended.
pub struct Summit {
    pub point: Point,
    /// A guess at each coordinate's standard deviation.
    pub scale: Vector,
    pub stop: Stop,
    pub iterations: usize,
    pub warning: Option<Warning>,
}

pub fn runaway(problem: &Problem, direction: &[f64]) -> Error {
    Error::Inference(format!(
        "{} ran off to infinity along {}, so the posterior is unbounded or improper. Use proper \
         priors, and look for parameters that the data cannot tell apart",
        problem.name,
        problem.names_along(direction)
    ))
}

pub fn require_bounded(problem: &Problem, point: &Point) -> Result<(), Error> {
    let is_tame = point.log_density < RUNAWAY && point.position.iter().all(|x| x.abs() < RUNAWAY);
    if is_tame { Ok(()) } else { Err(runaway(problem, &point.position)) }
}

struct Search<'a, 'm> {
    problem: &'a Problem<'m>,
    limits: Limits,
    climb: Climb,
    iterations: usize,
}

fn begin(point: Point, limits: Limits) -> Climb {
    let memory = (2 * point.position.len()).clamp(10, 40);
    Climb::new(point, memory).stopping_within(limits.tolerance)
}

impl Search<'_, '_> {
    /// Climbs for as long as that gains anything, forgetting the curvature when it misleads.
    fn ascend(&mut self, target: &mut Target) -> Result<Stop, Error> {
        let mut has_been_near = false;
        loop {
            let before = self.climb.point.log_density;
            while self.climb.step(target) {
                require_bounded(self.problem, &self.climb.point)?;
                self.iterations += 1;
                if self.iterations >= self.limits.iterations {
                    return Ok(Stop::IterationLimit);
                }
                self.problem.report(|| format!("log density {:.2}", self.climb.point.log_density));
            }
            let distance = self.climb.square_distance.sqrt();
            let gain = self.climb.point.log_density - before;
            has_been_near = distance < NEAR || has_been_near && gain < NEAR * NEAR;
            if distance <= self.limits.tolerance {
                return Ok(Stop::Converged);
            } else if gain <= 1e-9 * (1.0 + before.abs()) {
                return Ok(if has_been_near { Stop::Converged } else { Stop::Stalled });
            }
            self.climb = begin(self.climb.point.clone(), self.limits);
        }
    }

    fn summit(&self, stop: Stop) -> Summit {
        let Climb { point, variances, .. } = &self.climb;
        let scale = Vector::from_fn(variances.len(), |i| variances[i].sqrt());
        Summit { point: point.clone(), scale, stop, iterations: self.iterations, warning: None }
    }

    /// Pushes the climb off `top`. Returns the direction in which the density is level, if any.
    fn test(
        &mut self,
        top: &mut Summit,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Option<Vector>, Error> {
        let (mut push, mut has_strayed) = (Vector::zeros(target.dim), false);
        for _ in 0..MOST_PUSHES {
            fill_normal(rng, &mut push);
            push.iter_mut().zip(&*top.scale).for_each(|(push, scale)| *push *= PUSH * scale);
            let mut sides = [1.0, -1.0].map(|sign| {
                let mut side = top.point.clone();
                side.position.add_scaled(sign, &push);
                target.evaluate(&mut side);
                side
            });
            sides.sort_by(|a, b| a.log_density.total_cmp(&b.log_density));
            let [steep, gentle] =
                sides.each_ref().map(|side| top.point.log_density - side.log_density);
            let [_, higher] = sides;
            let is_saddle = steep < 0.0;
            if !higher.is_finite() || !(is_saddle || steep <= 5.0 * gentle) {
                return Ok(Some(top.scale.clone()));
            }
            self.climb.point = higher;
            let stop = self.ascend(target)?;
            let back = &self.climb.point;
            if back.log_density - top.point.log_density > 1e-3 + self.limits.tolerance.powi(2) {
                *top = self.summit(stop);
                if stop == Stop::Converged {
                    continue;
                }
            }
            if stop != Stop::Converged {
                break;
            }
            let gap = |i: usize| (back.position[i] - top.point.position[i]) / top.scale[i];
            let gap = Vector::from_fn(target.dim, gap);
            let blur =
                10.0 * self.climb.square_distance.sqrt().min(NEAR).max(self.limits.tolerance);
            match gap.dot(&gap).sqrt() - blur {
                distance if distance > RETURN[1] && has_strayed => return Ok(Some(gap)),
                // It may be the first climb that fell short, so the second becomes the top.
                distance if distance > RETURN[1] => (*top, has_strayed) = (self.summit(stop), true),
                distance if distance < RETURN[0] => break,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Climbs from a finite point.
pub fn find(
    problem: &Problem,
    limits: Limits,
    start: Point,
    target: &mut Target,
    rng: &mut Generator,
) -> Result<Summit, Error> {
    let mut search = Search { problem, limits, climb: begin(start, limits), iterations: 0 };
    let stop = search.ascend(target)?;
    let mut top = search.summit(stop);
    if stop == Stop::Converged
        && let Some(direction) = search.test(&mut top, target, rng)?
    {
        // To a coarse climb, a long valley looks level too.
        let finest = Limits::default().tolerance;
        if limits.tolerance > finest {
            let finer = Limits { tolerance: finest, ..limits };
            let again = find(problem, finer, top.point, target, rng)?;
            return Ok(Summit { iterations: top.iterations + again.iterations, ..again });
        }
        let found = format!(
            "The density has no single highest point: it is level along {}.",
            problem.names_along(&direction)
        );
        let advice = "Either the data cannot tell these parameters apart, or the best value lies \
                      at infinity or on a bound. Use firmer priors, or fix one of them.";
        top.stop = Stop::Level;
        top.warning = Some(Warning::new(WarningKind::NoSingleMode, found, advice));
    } else if top.stop != Stop::Converged {
        let (stop, names) = (top.stop, problem.names_along(&top.point.gradient));
        let found = format!(
            "The optimiser {stop} after {} iterations, where the density still rises along {names}.",
            top.iterations
        );
        let advice = match stop {
            Stop::IterationLimit => {
                "The density may be unbounded, as where a scale can shrink to zero. If it is not, \
                 raise `max_iterations`."
            }
            _ => {
                "The density may be unbounded, as where a scale can shrink to zero, or have a \
                 kink or a wall here. Sample the model instead."
            }
        };
        top.warning = Some(Warning::new(WarningKind::NotConverged, found, advice));
    }
    Ok(top)
}
