//! Nested sampling (Skilling, 2006).
//!
//! The lowest live points die in batches, so that their replacements can be found in parallel.
//! Each death counts as one among those still alive, which also deals with a plateau of equal
//! likelihoods (Fowlie, Handley and Su, 2021).

use super::estimate::{Evidence, EvidenceFit, doubt, overflow};
use super::explore::{Explorer, Live};
use super::prior::{Population, ln_prior, populate, recentre};
use crate::approximation::{
    problem::Problem,
    resample::{normalised, resample},
    settings::{Settings, setters},
};
use crate::sampler::{chain::require, target::Point};
use crate::{Draws, Error, Fit, LogDensity};
use probity_autodiff::ln_add_exp;

/// One live point in this many dies in a batch.
const BATCH: usize = 8;
/// The run ends when the live points can add at most this share to the evidence. They are then
/// counted in, so nothing is cut off.
const REMAINDER: f64 = 0.5;
/// Log likelihoods that are closer than this share of their size differ only by rounding.
const TIE: f64 = 1e-12;
/// The log prior mass for each coordinate below which no number can tell points apart.
const DEEPEST: f64 = -750.0;
/// This much is left by a correlation of about a third between a copy and its origin.
const MOST_MEMORY: f64 = 0.2;

/// Shrinks a population of live points from the prior towards ever higher likelihoods. It gives the
/// evidence and weighs separate modes, and needs neither a gradient nor a smooth likelihood.
#[derive(Clone, Debug)]
#[must_use]
pub struct NestedSampling {
    settings: Settings,
    live_points: usize,
    slices: Option<usize>,
}

impl Default for NestedSampling {
    fn default() -> Self {
        Self { settings: Settings::default(), live_points: 1000, slices: None }
    }
}

impl NestedSampling {
    setters!(draws);

    /// Sets the number of live points; 1000 by default. Four times as many halve the error.
    pub fn live_points(mut self, count: usize) -> Self {
        self.live_points = count;
        self
    }

    /// Sets the slice moves for each new point. By default there are 5 for each coordinate, or only
    /// a few while proposals from a normal distribution do the work for less.
    pub fn slices(mut self, count: usize) -> Self {
        self.slices = Some(count);
        self
    }

    /// Estimates the posterior and the evidence of a `prob!` model.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, a prior is improper or cannot be drawn from, or hardly any draw
    /// from the prior has a likelihood above zero.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<EvidenceFit<M>, Error> {
        let (count, fewest) = (self.live_points, 25.max(3 * model.dim()));
        require(count >= fewest, "live_points", &format!("at least {fewest}"), count)?;
        require(self.slices != Some(0), "slices", "at least 1", 0)?;
        let problem = &mut Problem::new("nested sampling", &self.settings, model)?;
        let (draws, evidence) = self.solve(problem)?;
        Ok(EvidenceFit { fit: Fit::from_draws(draws), evidence })
    }

    fn solve(&self, problem: &mut Problem) -> Result<(Draws, Evidence), Error> {
        let Population { mut points, ln_share, variance, mut warnings } =
            populate(problem, "live_points", self.live_points)?;
        recentre(problem, &mut points);
        let (mut live, mut explorer) =
            (enliven(problem, points), Explorer::new(problem.dim, self.slices));
        let mut shells = Shells { dead: Vec::new(), ln_mass: ln_share, total: f64::NEG_INFINITY };
        loop {
            live.sort_by(|a, b| a.ln_likelihood.total_cmp(&b.ln_likelihood));
            let floor = live[live.len() / BATCH].ln_likelihood;
            let dead =
                live.partition_point(|x| x.ln_likelihood <= floor + TIE * (1.0 + floor.abs()));
            let remainder = live[live.len() - 1].ln_likelihood + shells.ln_mass - shells.total;
            if dead == live.len() || remainder < REMAINDER.ln() {
                break;
            } else if shells.ln_mass < DEEPEST * problem.dim as f64 || remainder.is_nan() {
                let cause =
                    "nested sampling found no end to the evidence: the likelihood is unbounded";
                return Err(Error::Inference(cause.to_owned()));
            }
            let born =
                explorer.replace(problem, &live, dead, self.live_points - (live.len() - dead));
            shells.bury(&mut live, dead);
            live.extend(born);
            problem.report(|| format!("ln evidence above {:.2}", shells.total));
        }
        let count = live.len();
        warnings.extend(overflow(problem, &live[count - 1].position));
        shells.bury(&mut live, count);
        let memory = explorer.memory();
        if memory.iter().any(|&memory| memory > MOST_MEMORY) {
            let found = format!(
                "New live points stayed close to the ones that they were copied from, along {}.",
                problem.names_along(&Vec::from_iter(memory.iter().map(|memory| memory.powi(4))))
            );
            warnings.push(doubt(found, "Raise `slices`, and compare several seeds; or use `Smc`."));
        }
        let ln_weights: Vec<f64> = shells.dead.iter().map(|dead| dead.ln_weight).collect();
        let value = shells.total;
        let weights = normalised(&ln_weights);
        let evidence =
            Evidence { value, error: (variance + shells.variance(&weights)).sqrt(), warnings };
        let picks = resample(&weights, problem.draws, &mut problem.rng());
        let chosen = picks.iter().map(|&k| &shells.dead[k].point);
        let positions = Vec::from_iter(chosen.map(|x| (&x.position, x.ln_prior + x.ln_likelihood)));
        Ok((problem.gather(&positions, evidence.verdict()), evidence))
    }
}

fn enliven(problem: &Problem, points: Vec<Point>) -> Vec<Live> {
    problem.with_target(|target| {
        let score = |Point { position, mut gradient, log_density }| {
            let ln_prior = ln_prior(target, &position, &mut gradient);
            Live { position, ln_prior, ln_likelihood: log_density - ln_prior }
        };
        points.into_iter().map(score).collect()
    })
}

struct Dead {
    point: Live,
    /// Its likelihood times the prior mass of its shell.
    ln_weight: f64,
    /// How many were alive, itself included.
    alive: f64,
}

/// The dead points in order, each standing for the prior mass between it and the one before.
struct Shells {
    dead: Vec<Dead>,
    /// The logarithms of the prior mass that is left, and of the evidence so far.
    ln_mass: f64,
    total: f64,
}

impl Shells {
    /// Takes the first `count` points out of `live`.
    fn bury(&mut self, live: &mut Vec<Live>, count: usize) {
        let before = live.len();
        for (k, point) in live.drain(..count).enumerate() {
            // The lowest of `n` points takes `1/n` off the log mass on average. The last takes all.
            let alive = (before - k) as f64;
            let shrinkage = if alive == 1.0 { f64::NEG_INFINITY } else { -alive.recip() };
            let ln_weight = point.ln_likelihood + self.ln_mass + (-shrinkage.exp_m1()).ln();
            (self.ln_mass, self.total) =
                (self.ln_mass + shrinkage, ln_add_exp(self.total, ln_weight));
            self.dead.push(Dead { point, ln_weight, alive });
        }
    }

    /// The variance of the log evidence, to first order in the shrinkages. Each has a standard
    /// deviation of `1/n`; it scales all the weight after it, and takes from its own shell.
    fn variance(&self, weights: &[f64]) -> f64 {
        let (mut later, mut variance) = (0.0, 0.0);
        for (Dead { alive, .. }, weight) in self.dead.iter().zip(weights).rev() {
            if *alive > 1.0 {
                variance += ((later - weight / alive.recip().exp_m1()) / alive).powi(2);
            }
            later += weight;
        }
        variance
    }
}
