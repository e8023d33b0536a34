//! Sequential Monte Carlo with adaptive tempering (Del Moral, Doucet and Jasra, 2006).

use super::estimate::{Evidence, EvidenceFit, doubt, overflow};
use super::moves::{Mixing, Mover, ln_likelihoods};
use super::prior::{Population, populate, recentre};
use crate::approximation::{
    problem::Problem,
    resample::{effective_size, normalised, resample},
    settings::{Settings, setters},
};
use crate::comparison::ln_mean_exp;
use crate::sampler::chain::{require, require_probability};
use crate::{Draws, Error, Fit, LogDensity, Warning};

const MOST_STAGES: usize = 10_000;
/// Particles whose likelihoods stay more correlated than this have not mixed.
const MOST_MEMORY: f64 = 0.5;
const MOST_DRIFT: f64 = 5.0;
/// A variance between fewer families than this would be too noisy.
const FEWEST_FAMILIES: f64 = 50.0;

/// Carries particles from the prior to the posterior, by raising the likelihood to ever higher
/// powers and moving the particles by HMC. It gives the evidence, and weighs separate modes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Smc {
    /// The draws are the particles.
    settings: Settings,
    target_ess: f64,
}

impl Default for Smc {
    fn default() -> Self {
        Self { settings: Settings { draws: 2000, ..Settings::default() }, target_ess: 0.7 }
    }
}

impl Smc {
    setters!();

    /// Sets the number of particles, which become the draws; 2000 by default.
    pub fn particles(mut self, particles: usize) -> Self {
        self.settings.draws = particles;
        self
    }

    /// Sets the share of the particles that stay effective from one power to the next; 0.7 by
    /// default. A higher one takes more stages, for a smaller error.
    pub fn target_ess(mut self, share: f64) -> Self {
        self.target_ess = share;
        self
    }

    /// Estimates the posterior and the evidence of a `prob!` model.
    ///
    /// # Errors
    ///
    /// If a setting is not valid, a prior is improper or cannot be drawn from, or hardly any draw
    /// from the prior has a likelihood above zero.
    pub fn run<M: LogDensity>(&self, model: &M) -> Result<EvidenceFit<M>, Error> {
        let (particles, fewest) = (self.settings.draws, 50.max(2 * model.dim()));
        require(particles >= fewest, "particles", &format!("at least {fewest}"), particles)?;
        require_probability("target_ess", self.target_ess)?;
        let (draws, evidence) = self.solve(&mut Problem::new("SMC", &self.settings, model)?)?;
        Ok(EvidenceFit { fit: Fit::from_draws(draws), evidence })
    }

    fn solve(&self, problem: &mut Problem) -> Result<(Draws, Evidence), Error> {
        let count = problem.draws;
        let Population { mut points, ln_share, variance, mut warnings } =
            populate(problem, "particles", count)?;
        let (mut likelihoods, mut mover) =
            (ln_likelihoods(problem, &mut points), Mover::new(problem.dim));
        let (mut power, mut value, mut worst) = (0.0, ln_share, Mixing::default());
        let mut families = Families::new(points.len());
        for stage in 0.. {
            let rise = self.rise(&likelihoods, 1.0 - power);
            let ln_weights: Vec<f64> = likelihoods.iter().map(|l| rise * l).collect();
            value += ln_mean_exp(&ln_weights);
            if stage == MOST_STAGES || !value.is_finite() {
                return Err(Error::Inference(format!(
                    "SMC was still at the power {power:.3e} of the likelihood after {stage} \
                     stages; the likelihood may be unbounded, or `target_ess` too near 1"
                )));
            }
            power = if rise == 1.0 - power { 1.0 } else { power + rise };
            let weights = normalised(&ln_weights);
            let picks = resample(&weights, count, &mut problem.rng());
            families.descend(&weights, &picks);
            (points, likelihoods) =
                picks.iter().map(|&k| (points[k].clone(), likelihoods[k])).unzip();
            recentre(problem, &mut points);
            let Mixing { memory, drift } = mover.mix(problem, power, &mut points, &mut likelihoods);
            worst = Mixing { memory: memory.max(worst.memory), drift: drift.max(worst.drift) };
            problem.report(|| format!("stage {stage}, power {power:.2e}"));
            if power == 1.0 {
                break;
            }
        }
        warnings.extend(unmixed(&worst));
        warnings.extend(overflow(problem, &points[0].position));
        let evidence = Evidence { value, error: (variance + families.variance()).sqrt(), warnings };
        let positions = Vec::from_iter(points.iter().map(|x| (&x.position, x.log_density)));
        Ok((problem.gather(&positions, evidence.verdict()), evidence))
    }

    /// How far the power can rise, up to `most`, and leave the target share effective.
    fn rise(&self, likelihoods: &[f64], most: f64) -> f64 {
        let mut scaled = likelihoods.to_vec();
        let mut moment = |rise: f64| {
            scaled.iter_mut().zip(likelihoods).for_each(|(scaled, l)| *scaled = rise * l);
            ln_mean_exp(&scaled)
        };
        let mut is_gentle =
            |rise: f64| 2.0 * moment(rise) - moment(2.0 * rise) >= self.target_ess.ln();
        if is_gentle(most) {
            return most;
        }
        let (mut low, mut high) = (f64::MIN_POSITIVE.ln(), most.ln());
        while high - low > 0.01 {
            let middle = 0.5 * (low + high);
            *(if is_gentle(middle.exp()) { &mut low } else { &mut high }) = middle;
        }
        low.exp()
    }
}

fn unmixed(&Mixing { memory, drift }: &Mixing) -> Option<Warning> {
    let found = if drift > MOST_DRIFT {
        "The particles lagged behind their target: at one stage, moving them shifted their \
         likelihoods."
            .to_owned()
    } else if memory > MOST_MEMORY {
        format!(
            "The particles did not mix: at one stage their likelihoods kept a correlation of \
             {memory:.2}."
        )
    } else {
        return None;
    };
    let advice = "Look for a funnel, an unbounded density or modes of different shapes. Compare \
                  several seeds, with more `particles` or a higher `target_ess`.";
    Some(doubt(found, advice))
}

/// Estimates the variance of the log evidence.
///
/// To first order, its error is the sum over stages and particles of each weight's excess over the
/// mean. Particles of one ancestor may be alike, where they mix badly or share a mode, so their
/// excesses are summed before squaring (Chan and Lai, 2013). When few families are left, each
/// particle founds a new one.
struct Families {
    of_particle: Vec<usize>,
    excesses: Vec<f64>,
    /// The variance from the families that have been dissolved.
    past: f64,
    /// What the variance would be if all particles were independent.
    least: f64,
}

impl Families {
    fn new(count: usize) -> Self {
        Self {
            of_particle: (0..count).collect(),
            excesses: vec![0.0; count],
            past: 0.0,
            least: 0.0,
        }
    }

    fn descend(&mut self, weights: &[f64], picks: &[usize]) {
        let (mean, mut shares) = ((weights.len() as f64).recip(), vec![0.0; self.excesses.len()]);
        for (&family, weight) in self.of_particle.iter().zip(weights) {
            self.excesses[family] += weight - mean;
            self.least += (weight - mean).powi(2);
            shares[family] += weight;
        }
        if effective_size(&shares) < FEWEST_FAMILIES {
            *self = Self { past: self.between(), least: self.least, ..Self::new(picks.len()) };
        } else {
            self.of_particle = picks.iter().map(|&k| self.of_particle[k]).collect();
        }
    }

    fn between(&self) -> f64 {
        self.past + self.excesses.iter().map(|excess| excess * excess).sum::<f64>()
    }

    fn variance(&self) -> f64 {
        self.between().max(self.least)
    }
}
