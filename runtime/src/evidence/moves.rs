//! Moves the particles of SMC by HMC, until they have forgotten their likelihoods.

use super::prior::{ln_likelihood, ln_prior};
use crate::approximation::problem::Problem;
use crate::sampler::{
    adapt::{Evidence, Fitter, Window},
    hamiltonian::{Integrator, Step, Straight},
    metric::Metric,
    random::{acceptance, happens},
    target::{Point, Target},
    vector::Vector,
};
use rand::RngExt;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

/// The share of steps that should be neither split nor rejected.
const TARGET_EASE: f64 = 0.8;
/// The hops before a sweep, once HMC alone has proved slow.
const HOPS: usize = 8;
const MOST_SWEEPS: usize = 30;
const MOST_STEPS: f64 = 48.0;

/// Runs `work` on the prior times the likelihood to this power.
fn tempered<T>(power: f64, target: &mut Target, work: impl FnOnce(&mut Target) -> T) -> T {
    if power == 1.0 {
        return work(target);
    }
    let (dim, structure) = (target.dim, target.structure);
    let mut slopes = Vector::zeros(dim);
    let mut density = |position: &[f64], gradient: &mut [f64]| {
        target.gradient_evaluations += 1;
        let whole = target.evaluator.log_density(position, gradient);
        let prior = ln_prior(target, position, &mut slopes);
        gradient.iter_mut().zip(&*slopes).for_each(|(g, prior)| *g = prior + power * (*g - prior));
        (prior + power * (whole - prior)).max(f64::NEG_INFINITY)
    };
    work(&mut Target::new(&mut density, structure, dim, true))
}

pub fn ln_likelihoods(problem: &Problem, points: &mut [Point]) -> Vec<f64> {
    let chunks = problem.in_chunks(points, 1.0, |points, target, _| {
        let mut scratch = Vector::zeros(target.dim);
        let score = |Point { position, .. }: &Point| {
            let prior = ln_prior(target, position, &mut scratch);
            ln_likelihood(target, position, prior, &mut scratch)
        };
        Vec::from_iter(points.iter().map(score))
    });
    chunks.concat()
}

/// How the log likelihoods after the moves compare with those before.
#[derive(Default)]
pub struct Mixing {
    /// Their correlation.
    pub memory: f64,
    /// How many more went one way than the other, in standard errors. The moves are reversible, so
    /// there is none if the particles were already those of their power.
    pub drift: f64,
}

/// What one temperature learns for the next.
pub struct Mover {
    fitter: Fitter,
    metric: Metric,
    step_size: f64,
    /// The mean time of a trajectory.
    duration: f64,
}

impl Mover {
    pub fn new(dim: usize) -> Self {
        let (fitter, metric) = (Fitter::default(), Metric::unit(dim));
        Self { fitter, metric, step_size: 0.5, duration: FRAC_PI_2 }
    }

    /// Moves points, which are in a random order, and updates their log likelihoods.
    pub fn mix(
        &mut self,
        problem: &Problem,
        power: f64,
        points: &mut [Point],
        likelihoods: &mut Vec<f64>,
    ) -> Mixing {
        problem.in_chunks(points, 1.0, |points, target, _| {
            tempered(power, target, |target| points.iter_mut().for_each(|x| target.evaluate(x)));
        });
        self.fit_metric(problem, power, points);
        let (before, mut memories) = (likelihoods.clone(), Vec::new());
        let forgotten = 0.05_f64.max((points.len() as f64).sqrt().recip());
        loop {
            if memories.len() >= 2 {
                hop(problem, power, points);
            }
            self.sweep(problem, power, points);
            *likelihoods = ln_likelihoods(problem, points);
            let memory = correlation_of_halves(&before, likelihoods);
            memories.push(memory);
            // What keeps particles in their modes, more sweeps will not take away.
            let is_level =
                matches!(memories[..], [.., earlier, _, _, _] if earlier - memory < 0.02);
            if memories.len() >= 2 && memory < forgotten
                || is_level
                || memories.len() == MOST_SWEEPS
            {
                let factor = if memories[0] > 0.5 { 1.5 } else { 0.8 };
                self.duration = (factor * self.duration).clamp(FRAC_PI_2, 4.0 * FRAC_PI_2);
                return Mixing { memory, drift: drift(&before, likelihoods) };
            }
        }
    }

    fn steps(&self) -> f64 {
        (self.duration / self.step_size).round().clamp(1.0, MOST_STEPS)
    }

    fn fit_metric(&mut self, problem: &Problem, power: f64, points: &[Point]) {
        let mut window = Window::default();
        let usable = points.iter().filter(|point| point.is_finite());
        usable.take(500 + 10 * problem.dim).for_each(|point| window.push(point));
        if window.len() < 2 {
            return;
        }
        let (evidence, steps) =
            (Evidence { window: &window, moments: &window.moments() }, self.steps());
        let fitted = problem.with_target(|target| {
            tempered(power, target, |target| {
                self.fitter.fit(evidence, 3.0 * steps, &self.metric, target)
            })
        });
        if let Some(fitted) = fitted {
            self.metric = fitted.metric;
        }
    }

    /// One transition of every point.
    fn sweep(&mut self, problem: &Problem, power: f64, points: &mut [Point]) {
        let (steps, step) = (self.steps(), Step::harmonic(self.step_size));
        let eases = problem.in_chunks(points, 2.0 * steps, |points, target, rng| {
            let mut integrator = Integrator::new(self.metric.clone(), step, target.dim);
            let mut straight = Straight::new(target.dim);
            tempered(power, target, |target| {
                let ease = |point: &mut Point| {
                    // Any one length might bring some direction back to where it began.
                    let length = (steps * rng.random_range(0.5..1.5)).round().max(1.0) as u32;
                    let splits = integrator.splits;
                    let made = straight.transition(point, &mut integrator, length, target, rng);
                    made.acceptance - (integrator.splits - splits) as f64 / f64::from(made.steps)
                };
                points.iter_mut().map(ease).sum::<f64>()
            })
        });
        let ease = eases.iter().sum::<f64>() / points.len() as f64;
        self.step_size = (self.step_size * (ease - TARGET_EASE).exp()).min(FRAC_PI_4);
    }
}

/// Proposes to move each point by the difference of two others, which can take it to another mode.
fn hop(problem: &Problem, power: f64, points: &mut [Point]) {
    let guides: Vec<Vector> = points.iter().map(|point| point.position.clone()).collect();
    problem.in_chunks(points, HOPS as f64, |points, target, rng| {
        let mut trial = points[0].clone();
        tempered(power, target, |target| {
            for point in points {
                for _ in 0..HOPS {
                    trial.position.assign(&point.position);
                    for sign in [1.0, -1.0] {
                        trial.position.add_scaled(sign, &guides[rng.random_range(0..guides.len())]);
                    }
                    target.evaluate(&mut trial);
                    if happens(rng, acceptance(trial.log_density - point.log_density)) {
                        std::mem::swap(point, &mut trial);
                    }
                }
            }
        });
    });
}

fn drift(before: &[f64], after: &[f64]) -> f64 {
    let moved = before.iter().zip(after).filter(|(a, b)| a != b);
    let excess: f64 = moved.map(|(a, b)| (b - a).signum()).sum();
    excess.abs() / (before.len() as f64).sqrt()
}

/// The correlation between being above the median before and after; a few extreme values would
/// decide that of the values themselves.
fn correlation_of_halves(before: &[f64], after: &[f64]) -> f64 {
    let median = *before.to_vec().select_nth_unstable_by(before.len() / 2, f64::total_cmp).1;
    let mut counts = [[0.0_f64; 2]; 2];
    for (&a, &b) in before.iter().zip(after) {
        counts[usize::from(a > median)][usize::from(b > median)] += 1.0;
    }
    let [[a, b], [c, d]] = counts;
    ((a * d - b * c) / ((a + b) * (c + d) * (a + c) * (b + d)).sqrt()).max(0.0)
}
