//! Walkers that propose moves from each other's positions, so that no linear map of the posterior
//! changes their efficiency.

use super::{
    chain::{
        Algorithm, Kernel, Settings, Start, Visitor, require, shared_methods, visit_count,
        without_trajectory,
    },
    metropolis::test,
    random::{Generator, happens},
    target::{Point, Target},
};
use crate::{Error, Statistics};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The most numbers that the walkers of one chain may hold.
const MAX_NUMBERS: usize = 1 << 27;

/// The ensemble sampler, which needs neither a gradient nor tuning, and suits up to a few dozen
/// coordinates.
///
/// Each chain is an ensemble of its own. A transition moves every walker, and the walkers take
/// turns to give the draw. A fit lists the draws of a chain walker by walker.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ensemble {
    settings: Settings,
    walkers: Option<usize>,
    stretch_share: f64,
}

impl Default for Ensemble {
    fn default() -> Self {
        Self { settings: Settings::default(), walkers: None, stretch_share: 0.25 }
    }
}

impl Ensemble {
    shared_methods!();

    /// Sets the walkers of each chain; by default four for each coordinate, and at least 16.
    pub fn walkers(mut self, walkers: usize) -> Self {
        self.walkers = Some(walkers);
        self
    }

    /// Uses only the stretch move (Goodman and Weare, 2010). By default a quarter of moves are.
    pub fn stretch(mut self) -> Self {
        self.stretch_share = 1.0;
        self
    }

    /// Uses only the differential-evolution move (ter Braak, 2006).
    pub fn differential_evolution(mut self) -> Self {
        self.stretch_share = 0.0;
        self
    }
}

impl Algorithm for Ensemble {
    fn name(&self) -> &'static str {
        "ensemble"
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn check(&self, dim: usize) -> Result<(), Error> {
        // Walkers never leave the space that they span.
        let (walkers, least, most) = (self.strands(dim), 2 * dim + 2, MAX_NUMBERS / dim.max(64));
        let rule = format!("at least {least} for {dim} coordinates");
        require(walkers >= least, "walkers", &rule, walkers)?;
        let rule = format!("at most {most} for {dim} coordinates, to fit in memory");
        require(walkers <= most, "walkers", &rule, walkers)
    }

    fn uses_gradient(&self) -> bool {
        false
    }

    fn strands(&self, dim: usize) -> usize {
        self.walkers.unwrap_or(4 * dim.max(4))
    }

    fn begin(
        &self,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Box<dyn Kernel>, Error> {
        let count = self.strands(target.dim);
        let walker = |_| {
            let point = start.point(target, rng)?;
            Ok(if start.is_random() { point } else { scattered(point, target, rng) })
        };
        let walkers: Vec<Point> = (0..count).map(walker).collect::<Result<_, Error>>()?;
        Ok(Box::new(Walkers {
            trial: walkers[0].clone(),
            walkers,
            stretch_share: self.stretch_share,
            sweeps: 0,
            warmup: self.settings.warmup.unwrap_or(400 + 100 * target.dim),
        }))
    }
}

/// A point near `centre` of much the same density. Walkers that began at one point would stay.
fn scattered(centre: Point, target: &mut Target, rng: &mut Generator) -> Point {
    let mut near = centre.clone();
    for radius in (3..60).map(|halvings| 0.5_f64.powi(halvings)) {
        for (x, centre) in near.position.iter_mut().zip(&*centre.position) {
            *x = centre + radius * centre.abs().max(1.0) * rng.sample::<f64, _>(StandardNormal);
        }
        target.evaluate(&mut near);
        if (near.log_density - centre.log_density).abs() < 1.0 + target.dim as f64 {
            return near;
        }
    }
    centre
}

struct Walkers {
    walkers: Vec<Point>,
    trial: Point,
    stretch_share: f64,
    sweeps: usize,
    warmup: usize,
}

impl Walkers {
    /// Sets `trial` to a move of walker `k`, and returns its Hastings correction.
    fn propose(&mut self, k: usize, rng: &mut Generator) -> f64 {
        let (count, dim) = (self.walkers.len(), self.trial.position.len() as f64);
        let first = rng.random_range(1..count);
        let other = |offset: usize| {
            &self.walkers[if k + offset < count { k + offset } else { k + offset - count }].position
        };
        let (factor, behind, correction) = if happens(rng, self.stretch_share) {
            let stretch = 0.5 * (1.0 + rng.random::<f64>()).powi(2);
            (1.0 - stretch, other(0), (dim - 1.0) * stretch.ln())
        } else {
            let second = rng.random_range(1..count - 1);
            // The whole difference of two walkers leads from one mode to another.
            let factor = if happens(rng, 0.1) { 1.0 } else { 2.38 / (2.0 * dim).sqrt() };
            // Varied, or the walkers would stay on a lattice.
            let factor = factor * rng.random_range(0.95..1.05);
            (factor, other(second + usize::from(second >= first)), 0.0)
        };
        let gaps = other(first).iter().zip(&**behind).map(|(ahead, behind)| ahead - behind);
        for ((to, x), gap) in self.trial.position.iter_mut().zip(&**other(0)).zip(gaps) {
            *to = x + factor * gap;
        }
        correction
    }

    /// Moves the walkers that lag far below the rest to where others are. Once the ensemble has
    /// shrunk, its steps are too short to bring them in.
    fn gather_stragglers(&mut self, rng: &mut Generator) {
        self.walkers.sort_by(|a, b| b.log_density.total_cmp(&a.log_density));
        let half = self.walkers.len() / 2;
        let (high, low) = self.walkers.split_at_mut(half);
        let floor = low[0].log_density - 15.0 - self.trial.position.len() as f64;
        for straggler in low.iter_mut().filter(|walker| walker.log_density < floor) {
            straggler.assign(&high[rng.random_range(0..half)]);
        }
    }
}

impl Kernel for Walkers {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        if self.is_warming_up() && [4, 2].iter().any(|part| self.sweeps == self.warmup / part) {
            self.gather_stragglers(rng);
        }
        self.sweeps += 1;
        let (count, mut total) = (self.walkers.len(), 0.0);
        let shown = self.sweeps % count;
        target.restart_trace(&self.walkers[shown].position);
        let mut trace = target.trace.take();
        for k in 0..count {
            let correction = self.propose(k, rng);
            target.trace = trace.take_if(|_| k == shown);
            total += test(&mut self.walkers[k], &mut self.trial, correction, target, rng);
        }
        without_trajectory(self.point().log_density, total / count as f64)
    }

    fn is_warming_up(&self) -> bool {
        self.sweeps < self.warmup
    }

    fn point(&mut self) -> &mut Point {
        let shown = self.sweeps % self.walkers.len();
        &mut self.walkers[shown]
    }

    fn visit_state(&mut self, visit: Visitor) {
        self.walkers.iter_mut().for_each(|walker| walker.visit(visit));
        visit_count(&mut self.sweeps, visit);
    }
}
