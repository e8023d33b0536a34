//! The leapfrog integrator, which splits a step where the posterior is too curved for it.
//!
//! One step size cannot suit both the bulk of a posterior and its narrow corners. So a step that
//! changes the energy too much is taken again as 2, 4, 8... smaller ones, as in WALNUTS (Bou-Rabee,
//! Carpenter, Kleppe and Marsden, 2025). The move stands only if the way back would be split just
//! as finely: that keeps the map reversible, and so the posterior exact.

use crate::sampler::{
    metric::Metric,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};
use std::mem::swap;

/// An error in the energy beyond this is a divergence.
const DIVERGENCE: f64 = 1000.0;
/// A step is split if the energy ranges over more than this.
const TOLERANCE: f64 = 2.0;
/// The most times that a step is halved.
const HALVINGS: u32 = 6;

/// The coefficients of one step: half a kick, a drift, half a kick.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The time that passes.
    pub size: f64,
    kick: f64,
    drift: f64,
    may_split: bool,
}

impl Step {
    /// The textbook step, which is never split.
    pub fn plain(size: f64) -> Self {
        Self { size, kick: 0.5 * size, drift: size, may_split: false }
    }

    /// A step that turns a standard normal's phase space through the angle `size` exactly.
    ///
    /// It is the textbook step with a slightly different mass, so it is reversible, keeps volume
    /// and is as stable. But its error comes only from where the whitened posterior is not a
    /// standard normal, and so does not grow with the number of coordinates that are.
    pub fn harmonic(size: f64) -> Self {
        let (sine, cosine) = size.sin_cos();
        Self { size, kick: sine / (1.0 + cosine), drift: sine, may_split: true }
    }

    /// A step of the same kind.
    pub fn resized(self, size: f64) -> Self {
        if self.may_split { Self::harmonic(size) } else { Self::plain(size) }
    }

    pub fn reversed(self) -> Self {
        Self { size: -self.size, kick: -self.kick, drift: -self.drift, ..self }
    }
}

/// A point in motion.
#[derive(Clone, Debug)]
pub struct Particle {
    pub point: Point,
    pub energy: f64,
    /// In whitened coordinates, as is `force`.
    pub momentum: Vector,
    force: Vector,
}

impl Particle {
    /// Boxed, because every step swaps two of them.
    pub fn new(dim: usize) -> Box<Self> {
        let zeros = Vector::zeros(dim);
        let point = Point::at(zeros.clone());
        Box::new(Self { point, energy: 0.0, momentum: zeros.clone(), force: zeros })
    }

    /// Leaves `from` with a fresh momentum.
    #[inline]
    pub fn launch(&mut self, from: &Point, metric: &Metric, rng: &mut Generator) {
        fill_normal(rng, &mut self.momentum);
        self.point.assign(from);
        self.finish_step(0.0, metric);
    }

    #[inline]
    pub fn assign(&mut self, other: &Self) {
        self.point.assign(&other.point);
        self.energy = other.energy;
        self.momentum.assign(&other.momentum);
        self.force.assign(&other.force);
    }

    /// Becomes `from` after one step.
    #[inline]
    fn leapfrog(&mut self, from: &Self, step: Step, metric: &mut Metric, target: &mut Target) {
        let momenta = (&from.momentum, &mut self.momentum);
        let positions = (&from.point.position, &mut self.point.position);
        metric.kick_and_drift((step.kick, &from.force), momenta, step.drift, positions);
        target.evaluate(&mut self.point);
        self.finish_step(step.kick, metric);
    }

    #[inline]
    fn finish_step(&mut self, kick: f64, metric: &Metric) {
        let Self { point, energy, momentum, force } = self;
        let square = metric.pull_and_kick(&point.gradient, (kick, force), momentum);
        *energy = 0.5 * square - point.log_density;
    }
}

/// Why a trajectory cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The step could not be retraced. That is an ordinary rejection.
    Irreversible,
    Diverged,
}

/// Takes the steps of one chain.
pub struct Integrator {
    pub metric: Metric,
    pub step: Step,
    /// How many steps have been split.
    pub splits: u64,
    next: Box<Particle>,
    scratch: [Box<Particle>; 2],
}

impl Integrator {
    pub fn new(metric: Metric, step: Step, dim: usize) -> Self {
        let scratch = [Particle::new(dim), Particle::new(dim)];
        Self { metric, step, splits: 0, next: Particle::new(dim), scratch }
    }

    /// Moves `particle` one step along a trajectory that began with the energy `initial`.
    #[inline]
    pub fn advance(
        &mut self,
        particle: &mut Box<Particle>,
        forwards: bool,
        initial: f64,
        target: &mut Target,
    ) -> Result<(), Stop> {
        let step = if forwards { self.step } else { self.step.reversed() };
        self.next.leapfrog(particle, step, &mut self.metric, target);
        let is_accurate = (self.next.energy - particle.energy).abs() <= TOLERANCE;
        if !is_accurate && step.may_split {
            self.split(particle, step.size, target)?;
        }
        swap(particle, &mut self.next);
        target.visit(&particle.point.position, forwards);
        let error = particle.energy - initial;
        if error.is_finite() && error <= DIVERGENCE { Ok(()) } else { Err(Stop::Diverged) }
    }

    /// Leaves in `next` the end of the coarsest split that is accurate.
    #[cold]
    fn split(&mut self, from: &Particle, size: f64, target: &mut Target) -> Result<(), Stop> {
        self.splits += 1;
        let Self { metric, next, scratch: [back, spare], .. } = self;
        let mut is_accurate =
            |from: &Particle, to: &mut Box<Particle>, size: f64, halvings: u32| {
                let step = Step::harmonic(size / f64::from(1 << halvings));
                let (mut least, mut most) = (from.energy, from.energy);
                to.assign(from);
                (0..1 << halvings).all(|_| {
                    spare.leapfrog(to, step, metric, target);
                    swap(to, spare);
                    (least, most) = (least.min(to.energy), most.max(to.energy));
                    to.energy.is_finite() && most - least <= TOLERANCE
                })
            };
        let halvings =
            (1..=HALVINGS).find(|&k| is_accurate(from, next, size, k)).ok_or(Stop::Diverged)?;
        if (0..halvings).any(|k| is_accurate(next, back, -size, k)) {
            return Err(Stop::Irreversible);
        }
        Ok(())
    }
}
