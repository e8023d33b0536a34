//! Finds new live points for nested sampling: draws from the prior above a likelihood.
//!
//! Each begins as a copy of a live point, and makes three kinds of move that keep that
//! distribution. Jumps come from a normal distribution fitted to the live points; where most copies
//! make one, little else is needed. Slices (Neal, 2003) go along the line between two live points,
//! and work in any dimension. Hops by the whole difference of two live points cross between modes.

use super::prior::{ln_likelihood, ln_prior};
use crate::approximation::{gaussian::Gaussian, problem::Problem};
use crate::sampler::{random::Generator, target::Target, vector::Vector};
use rand::RngExt;
use rand_distr::Exp1;

/// The evaluations that a slice should take: its interval is then a few times the region's width.
const TRIES_OF_SLICE: f64 = 2.5;
/// The share of copies that jumps may leave where they were.
const UNMOVED: f64 = 0.02;
/// The jumps that watch for the time when they will work, and the slices that back them up then.
const FEW_JUMPS: usize = 2;
const FEW_SLICES: usize = 1;
const FOLDS: usize = 3;

#[derive(Clone)]
pub struct Live {
    pub position: Vector,
    pub ln_prior: f64,
    pub ln_likelihood: f64,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    jumps: usize,
    unmoved: usize,
    tries: usize,
}

/// The moves, as the batches so far have tuned them.
pub struct Explorer {
    /// For a copy that jumps cannot move; `None` leaves it to the dimension.
    slices: Option<usize>,
    /// A slice's first interval, in differences between live points.
    width: f64,
    acceptance: f64,
    /// The accepted jumps to aim for; more where some places are hard to leave.
    wanted_jumps: f64,
    /// For each coordinate, the sum over batches of one less its `memory`.
    travel: Vec<f64>,
    batches: f64,
}

/// One copy on its way.
struct Walk<'a, 't> {
    target: &'a mut Target<'t>,
    rng: &'a mut Generator,
    floor: f64,
    trial: Vector,
    scratch: Vector,
}

impl Walk<'_, '_> {
    /// Moves to the trial position if its log prior is above `level`, and it is above the floor.
    fn attempt(&mut self, point: &mut Live, level: f64) -> bool {
        let ln_prior = ln_prior(self.target, &self.trial, &mut self.scratch);
        if ln_prior <= level {
            return false;
        }
        let ln_likelihood = ln_likelihood(self.target, &self.trial, ln_prior, &mut self.scratch);
        if ln_likelihood > self.floor {
            std::mem::swap(&mut point.position, &mut self.trial);
            (point.ln_prior, point.ln_likelihood) = (ln_prior, ln_likelihood);
        }
        ln_likelihood > self.floor
    }

    fn level(&mut self, point: &Live) -> f64 {
        point.ln_prior - self.rng.sample::<f64, _>(Exp1)
    }

    /// Returns how many were accepted.
    fn jump(&mut self, point: &mut Live, gaussian: &Gaussian, count: usize) -> usize {
        let (mut here, mut accepted) =
            (gaussian.log_density(&point.position, &mut self.scratch), 0);
        for _ in 0..count {
            let there = gaussian.draw(&mut self.trial, self.rng);
            let level = self.level(point) + there - here;
            if self.attempt(point, level) {
                (here, accepted) = (there, accepted + 1);
            }
        }
        accepted
    }

    fn attempt_along(&mut self, point: &mut Live, line: [&Vector; 2], by: f64, level: f64) -> bool {
        let ends = line[0].iter().zip(&**line[1]);
        for ((trial, x), (a, b)) in self.trial.iter_mut().zip(&*point.position).zip(ends) {
            *trial = x + by * (a - b);
        }
        self.attempt(point, level)
    }

    /// Returns the evaluations that it took.
    fn slice(&mut self, point: &mut Live, line: [&Vector; 2], width: f64) -> usize {
        let (level, mut low) = (self.level(point), -width * self.rng.random::<f64>());
        let (mut high, mut tries) = (low + width, 1);
        // The interval closes in on the point itself, which only rounding can reject.
        while tries < 60 {
            let by = low + (high - low) * self.rng.random::<f64>();
            if self.attempt_along(point, line, by, level) {
                break;
            }
            *(if by < 0.0 { &mut low } else { &mut high }) = by;
            tries += 1;
        }
        tries
    }

    /// Two different live points, neither of them the one that was copied.
    fn line<'l>(&mut self, live: &'l [Live], origin: usize) -> [&'l Vector; 2] {
        let others = live.len() - 1;
        let first = self.rng.random_range(0..others);
        let second = (first + self.rng.random_range(1..others)) % others;
        [first, second].map(|k| &live[k + usize::from(k >= origin)].position)
    }
}

impl Explorer {
    pub fn new(dim: usize, slices: Option<usize>) -> Self {
        let travel = vec![0.0; dim];
        Self { slices, width: 2.0, acceptance: 0.0, wanted_jumps: 4.0, travel, batches: 0.0 }
    }

    /// The jumps and the slices for each copy, and whether it is the jumps that must move it.
    fn plan(&self, dim: usize) -> (usize, usize, bool) {
        let (slices, jumps) = (self.slices.unwrap_or(5 * dim), self.wanted_jumps / self.acceptance);
        match self.slices.is_none() && jumps < TRIES_OF_SLICE * slices as f64 {
            true => (jumps.ceil() as usize, FEW_SLICES, true),
            false => (FEW_JUMPS, slices, false),
        }
    }

    /// Makes `count` points above the first `dead` of `live`, which is in increasing order.
    pub fn replace(
        &mut self,
        problem: &Problem,
        live: &[Live],
        dead: usize,
        count: usize,
    ) -> Vec<Live> {
        let (dim, rng, floor) = (problem.dim, &mut problem.rng(), live[dead - 1].ln_likelihood);
        let (jumps, slices, relies_on_jumps) = self.plan(dim);
        // A fit that had seen a copy's origin would let it jump inwards too readily.
        let gaussians: [_; FOLDS] = std::array::from_fn(|fold| {
            let others = (dead..live.len()).filter(|k| k % FOLDS != fold);
            Gaussian::fitted(&Vec::from_iter(others.map(|k| &*live[k].position)))
        });
        let origins = (0..count).map(|_| rng.random_range(dead..live.len()));
        let mut copies: Vec<(usize, Live)> = origins.map(|k| (k, live[k].clone())).collect();
        let cost = jumps as f64 + TRIES_OF_SLICE * slices as f64;
        let chunks = problem.in_chunks(&mut copies, cost, |copies, target, rng| {
            let (trial, scratch) = (Vector::zeros(dim), Vector::zeros(dim));
            let (mut walk, mut counts) =
                (Walk { target, rng, floor, trial, scratch }, Counts::default());
            for (origin, point) in copies {
                let gaussian = gaussians[*origin % FOLDS].as_ref();
                let accepted = gaussian.map_or(0, |gaussian| walk.jump(point, gaussian, jumps));
                counts.jumps += accepted;
                counts.unmoved += usize::from(accepted == 0);
                for slice in 0..slices {
                    if !relies_on_jumps && slice % dim == 0 {
                        let (line, level) = (walk.line(live, *origin), walk.level(point));
                        walk.attempt_along(point, line, 1.0, level);
                    }
                    let line = walk.line(live, *origin);
                    counts.tries += walk.slice(point, line, self.width);
                }
            }
            counts
        });
        let mean = |part: fn(&Counts) -> usize| {
            chunks.iter().map(part).sum::<usize>() as f64 / count as f64
        };
        let tries = mean(|counts| counts.tries) / slices as f64;
        self.width = (self.width * (TRIES_OF_SLICE / tries).sqrt()).min(8.0);
        self.acceptance = 0.5 * (self.acceptance + mean(|counts| counts.jumps) / jumps as f64);
        let unmoved = if relies_on_jumps { mean(|counts| counts.unmoved) } else { 0.0 };
        self.wanted_jumps =
            (self.wanted_jumps * (4.0 * (unmoved.min(0.2) - UNMOVED)).exp()).max(4.0);
        self.note_travel(live, &copies);
        copies.into_iter().map(|(_, point)| point).collect()
    }

    fn note_travel(&mut self, live: &[Live], copies: &[(usize, Live)]) {
        self.batches += 1.0;
        for (i, travel) in self.travel.iter_mut().enumerate() {
            let (mut own, mut other) = (0.0, 0.0);
            for (k, (origin, point)) in copies.iter().enumerate() {
                let stranger = &live[copies[(k + 1) % copies.len()].0];
                own += (point.position[i] - live[*origin].position[i]).abs();
                other += (point.position[i] - stranger.position[i]).abs();
            }
            *travel += own / other;
        }
    }

    /// For each coordinate, how much nearer a copy stayed to its origin than to another point: 0
    /// for independent points, and 1 for those that never moved.
    pub fn memory(&self) -> Vec<f64> {
        self.travel.iter().map(|travel| (1.0 - travel / self.batches).max(0.0)).collect()
    }
}
