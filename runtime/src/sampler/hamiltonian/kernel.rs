//! The chain of NUTS and of HMC, which differ only in how long their trajectories are.

use super::{Integrator, straight::Straight, tree::Tree};
use crate::Statistics;
use crate::sampler::{
    adapt::Warmup,
    chain::{Kernel, Visitor, visit_count},
    random::Generator,
    target::{Point, Target},
};
use rand::RngExt;

/// How the length of each trajectory is decided.
#[derive(Clone, Copy, Debug)]
pub enum Lengths {
    /// By a search for a U-turn.
    Searched,
    /// By that search in warm-up and now and then after it, and otherwise as warm-up learned.
    Mixed,
    /// By that search in warm-up, and after it as warm-up learned.
    Learned,
    Fixed(u32),
}

pub struct Hamiltonian {
    point: Point,
    integrator: Integrator,
    warmup: Warmup,
    lengths: Lengths,
    max_depth: u8,
    tree: Tree,
    straight: Straight,
    /// The greatest share by which the steps of a trajectory are shortened.
    jitter: f64,
    transitions: usize,
}

impl Hamiltonian {
    pub fn new(
        (warmup, point, integrator): (Warmup, Point, Integrator),
        lengths: Lengths,
        max_depth: u8,
        jitter: f64,
    ) -> Self {
        let dim = point.position.len();
        let (tree, straight) = (Tree::new(dim, max_depth), Straight::new(dim));
        Self {
            point,
            integrator,
            warmup,
            lengths,
            max_depth,
            tree,
            straight,
            jitter,
            transitions: 0,
        }
    }

    /// The steps of the next trajectory, or nothing if it is to search for a U-turn.
    fn next_length(&mut self, rng: &mut Generator) -> Option<u32> {
        self.transitions += 1;
        let Warmup { duration, schedule, .. } = &self.warmup;
        let period = if schedule.is_over() { 10 } else { 4 };
        let is_straight = match self.lengths {
            Lengths::Fixed(steps) => return Some(steps),
            Lengths::Searched => false,
            Lengths::Learned if schedule.is_over() => true,
            Lengths::Mixed | Lengths::Learned => {
                duration.is_steady() && !self.transitions.is_multiple_of(period)
            }
        };
        is_straight.then(|| {
            let most = (1 << self.max_depth.min(self.warmup.depth_limit())) - 1;
            ((duration.draw(rng) / self.integrator.step.size + 0.5) as u32).clamp(1, most)
        })
    }
}

impl Kernel for Hamiltonian {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        let length = self.next_length(rng);
        let Self { point, integrator, warmup, .. } = self;
        let step = integrator.step;
        if self.jitter > 0.0 {
            integrator.step = step.resized(step.size * (1.0 - self.jitter * rng.random::<f64>()));
        }
        let statistics = match length {
            Some(length) => self.straight.transition(point, integrator, length, target, rng),
            None => {
                let depth = self.max_depth.min(warmup.depth_limit());
                self.tree.transition(point, integrator, depth, target, rng)
            }
        };
        integrator.step = step;
        if !warmup.schedule.is_over() {
            if length.is_none() {
                warmup.duration.record(f64::from(statistics.steps) * statistics.step_size);
            }
            warmup.observe(&statistics, point, integrator, target);
        }
        statistics
    }

    fn is_warming_up(&self) -> bool {
        !self.warmup.schedule.is_over()
    }

    fn pace(&self) -> usize {
        match self.lengths {
            Lengths::Searched | Lengths::Mixed => self.warmup.pace,
            Lengths::Learned | Lengths::Fixed(_) => 1,
        }
    }

    fn point(&mut self) -> &mut Point {
        &mut self.point
    }

    fn visit_state(&mut self, visit: Visitor) {
        self.point.visit(visit);
        visit_count(&mut self.transitions, visit);
    }
}
