//! One tempered chain: a kernel for each rung, and the swaps between them.

use super::{
    heated,
    ladder::{Ladder, Spacing},
};
use crate::sampler::{
    chain::{Algorithm, Kernel, Start, Visitor, visit_count},
    random::{Generator, acceptance, happens},
    target::{Point, Target},
};
use crate::{Error, Statistics};

pub struct Replicas {
    /// Coldest first.
    rungs: Vec<Box<dyn Kernel>>,
    spacing: Spacing,
    rounds: usize,
    warmup: usize,
}

impl Replicas {
    pub fn begin(
        base: &dyn Algorithm,
        spacing: Spacing,
        warmup: usize,
        start: &Start,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Self, Error> {
        let mut rungs = Vec::new();
        for &coldness in &spacing.coldness {
            let point = start.point(target, rng)?;
            let start = Start::Position(&point.position);
            rungs.push(heated::at(coldness, target, |heated| base.begin(&start, heated, rng))?);
        }
        Ok(Self { rungs, spacing, rounds: 0, warmup })
    }

    fn try_swap(&mut self, pair: usize, uses_gradient: bool, rng: &mut Generator) {
        let [cold, hot, ..] = &mut self.rungs[pair..] else { return };
        let (cold, hot) = (cold.point(), hot.point());
        let (high, low) = (self.spacing.coldness[pair], self.spacing.coldness[pair + 1]);
        let gain = heated::ln_ratio(hot, low) - heated::ln_ratio(cold, high);
        let probability = acceptance((high - low) * gain);
        self.spacing.record(pair, probability);
        if happens(rng, probability) {
            std::mem::swap(cold, hot);
            heated::reheat(cold, low, high, uses_gradient);
            heated::reheat(hot, high, low, uses_gradient);
        }
    }

    /// Spaces the ladder in the first half of warm-up, which leaves the rungs time to tune to it.
    fn adapt(&mut self, target: &mut Target) {
        if [8, 4, 2].iter().any(|part| self.rounds == self.warmup / part) {
            self.spacing.equalise();
            for (rung, &coldness) in self.rungs.iter_mut().zip(&self.spacing.coldness) {
                heated::at(coldness, target, |heated| heated.evaluate(rung.point()));
            }
        } else if self.rounds == self.warmup / 16 || self.rounds == self.warmup {
            self.spacing.forget();
        }
    }
}

impl Kernel for Replicas {
    fn advance(&mut self, target: &mut Target, rng: &mut Generator) -> Statistics {
        // Swaps come first, so that the statistics are those of the draw.
        for pair in (self.rounds % 2..self.rungs.len() - 1).step_by(2) {
            self.try_swap(pair, target.uses_gradient, rng);
        }
        target.restart_trace(&self.rungs[0].point().position);
        let mut statistics = Statistics::UNKNOWN;
        for (rung, &coldness) in self.rungs.iter_mut().zip(&self.spacing.coldness).rev() {
            statistics = heated::at(coldness, target, |heated| rung.advance(heated, rng));
        }
        self.rounds += 1;
        self.adapt(target);
        statistics
    }

    fn is_warming_up(&self) -> bool {
        self.rounds < self.warmup
    }

    fn point(&mut self) -> &mut Point {
        self.rungs[0].point()
    }

    fn visit_state(&mut self, visit: Visitor) {
        self.rungs.iter_mut().for_each(|rung| rung.visit_state(visit));
        self.spacing.visit(visit);
        visit_count(&mut self.rounds, visit);
    }

    fn ladder(&self) -> Option<Ladder> {
        Some(self.spacing.ladder())
    }
}
