//! Updates of one element at a time, from only the terms that touch it where those are known.

use crate::compiled::{Conditionals, Conjugate, Scratch, Simplex, Support};
use crate::sampler::random::{Generator, choose};
use crate::sampler::target::{Point, Target};
use probity_distributions::generic::{Constraint, Value};
use probity_distributions::{Distribution, Gamma};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use std::ops::Range;
use std::sync::Arc;

/// The most values that are enumerated unasked. A slice takes about ten evaluations.
pub const MOST_VALUES: f64 = 1000.0;
/// The most widths that a slice is stepped out by.
const MOST_STEPS: usize = 64;

pub enum Site {
    Conjugate(usize),
    Dirichlet(Simplex),
    Enumerated(usize, Support),
    Sliced(usize),
}

impl Site {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Conjugate(_) | Self::Dirichlet(_) => "conjugate",
            Self::Enumerated(..) => "enumerated",
            Self::Sliced(_) => "slice",
        }
    }

    pub fn coordinates(&self) -> Range<usize> {
        match *self {
            Self::Dirichlet(ref simplex) => simplex.coordinates.clone(),
            Self::Conjugate(one) | Self::Enumerated(one, _) | Self::Sliced(one) => one..one + 1,
        }
    }
}

/// What one chain's updates keep between sweeps.
pub struct Sites {
    network: Option<(Arc<Conditionals>, Scratch)>,
    continuous: usize,
    /// The width of each coordinate's slice, and how many moves it has been learned from.
    widths: Vec<(f64, f64)>,
    buffer: Vec<f64>,
}

impl Sites {
    pub fn new(conditionals: Option<Arc<Conditionals>>, continuous: usize, dim: usize) -> Self {
        let network = conditionals.map(|own| (own.clone(), own.local.scratch()));
        Self { network, continuous, widths: vec![(2.0, 0.0); dim], buffer: Vec::new() }
    }

    pub fn update(
        &mut self,
        sites: &[Site],
        point: &mut Point,
        learns: bool,
        target: &mut Target,
        rng: &mut Generator,
    ) {
        if let Some((conditionals, scratch)) = &mut self.network {
            conditionals.local.follow(&point.position, scratch);
        }
        let mut mover = Mover { sites: self, point, target, rng };
        for site in sites {
            let is_done = match site {
                Site::Conjugate(coordinate) => mover.conjugate(*coordinate),
                Site::Dirichlet(simplex) => mover.dirichlet(simplex),
                Site::Enumerated(coordinate, support) => {
                    mover.enumerate(*coordinate, *support);
                    Some(())
                }
                Site::Sliced(_) => None,
            };
            // Whether a conditional is conjugate depends only on the other sites, so this is valid.
            if is_done.is_none() {
                site.coordinates().for_each(|coordinate| mover.slice(coordinate, learns));
            }
        }
    }
}

struct Mover<'a, 't> {
    sites: &'a mut Sites,
    point: &'a mut Point,
    target: &'a mut Target<'t>,
    rng: &'a mut Generator,
}

fn standard_gamma(shape: f64, rng: &mut Generator) -> Option<f64> {
    Some(Gamma::new(shape, 1.0).ok()?.sample(rng))
}

impl Mover<'_, '_> {
    /// Moves a coordinate, and returns its log density up to what does not depend on it.
    fn set(&mut self, coordinate: usize, value: f64) -> f64 {
        self.point.position[coordinate] = value;
        let log_density = match &mut self.sites.network {
            Some((conditionals, scratch)) => conditionals.local.set(coordinate, value, scratch),
            None => self
                .target
                .evaluator
                .log_density_alone(&self.point.position, &mut self.point.gradient),
        };
        // A chain would never leave a pole.
        if log_density.is_finite() { log_density } else { f64::NEG_INFINITY }
    }

    /// Moves to an exact draw, unless that is too extreme for the density to be computed.
    fn accept(&mut self, first: usize, values: &[f64]) {
        let coordinates = first..first + values.len();
        let mut before = std::mem::take(&mut self.sites.buffer);
        before.clear();
        before.extend_from_slice(&self.point.position[coordinates.clone()]);
        for values in [values, &before] {
            let set = |_, (coordinate, &value)| self.set(coordinate, value);
            if coordinates.clone().zip(values).fold(0.0, set).is_finite() {
                break;
            }
        }
        self.sites.buffer = before;
    }

    fn conjugate(&mut self, coordinate: usize) -> Option<()> {
        let ((conditionals, scratch), rng) = (self.sites.network.as_mut()?, &mut *self.rng);
        let value = match conditionals.local.conjugate(coordinate, scratch)? {
            Conjugate::Normal { mean, sd } => mean + sd * rng.sample::<f64, _>(StandardNormal),
            Conjugate::Gamma { shape, rate, power } => {
                (standard_gamma(shape, rng)?.ln() - rate.ln()) / power
            }
            Conjugate::Beta { a, b } => standard_gamma(a, rng)?.ln() - standard_gamma(b, rng)?.ln(),
        };
        value.is_finite().then(|| self.accept(coordinate, &[value]))
    }

    fn dirichlet(&mut self, Simplex { coordinates, elements }: &Simplex) -> Option<()> {
        let ((conditionals, scratch), first) = (self.sites.network.as_mut()?, coordinates.start);
        let draw = |&element| {
            standard_gamma(conditionals.local.concentration(first, element, scratch)?, self.rng)
        };
        // The coordinates are ratios, so the draws need not be scaled to a sum of one.
        let shares = Value::Vector(elements.iter().map(draw).collect::<Option<_>>()?);
        self.accept(first, &Constraint::Simplex.unconstrain(&shares));
        Some(())
    }

    fn enumerate(&mut self, coordinate: usize, Support { lowest, count }: Support) {
        let mut ln_weights = std::mem::take(&mut self.sites.buffer);
        ln_weights.clear();
        ln_weights.extend((0..count as usize).map(|k| self.set(coordinate, lowest + k as f64)));
        let chosen = choose(&mut ln_weights, self.rng);
        self.set(coordinate, lowest + chosen as f64);
        self.sites.buffer = ln_weights;
    }

    /// Stepping out and shrinking (Neal, 2003). A whole number stands for all that round to it.
    fn slice(&mut self, coordinate: usize, learns: bool) {
        let (before, is_whole) =
            (self.point.position[coordinate], coordinate >= self.sites.continuous);
        let (width, moves) = self.sites.widths[coordinate];
        let level = self.set(coordinate, before) - self.rng.sample::<f64, _>(Exp1);
        let start = if is_whole { before + self.rng.random_range(-0.499_999..0.5) } else { before };
        let is_inside = |this: &mut Self, x: f64| {
            this.set(coordinate, if is_whole { x.round() } else { x }) >= level
        };
        let (left, leftwards) =
            (start - width * self.rng.random::<f64>(), self.rng.random_range(0..MOST_STEPS));
        let sides = [(left, -width, leftwards), (left + width, width, MOST_STEPS - 1 - leftwards)];
        let mut ends = sides.map(|(mut end, step, most)| {
            for _ in 0..most {
                if !is_inside(self, end) {
                    break;
                }
                end += step;
            }
            end
        });
        loop {
            let trial = ends[0] + (ends[1] - ends[0]) * self.rng.random::<f64>();
            if is_inside(self, trial) || trial == start {
                break;
            }
            ends[usize::from(trial > start)] = trial;
        }
        if learns {
            // Weights that grow with time forget the approach to the posterior.
            let fitting = 3.0 * (self.point.position[coordinate] - before).abs();
            let learned = width + (fitting - width) * 2.0 / (moves + 3.0);
            let least = if is_whole { 2.0 } else { 1e-100 };
            self.sites.widths[coordinate] = (learned.clamp(least, 1e100), moves + 1.0);
        }
    }
}
