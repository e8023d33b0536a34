//! The No-U-Turn transition (Hoffman and Gelman, 2014), with multinomial sampling and the
//! generalised criterion (Betancourt, 2017), also checked across the seam of every join.
//!
//! The recursion is unrolled over a stack of finished spans. Within a doubling the draw is picked
//! by reservoir sampling, which has the same distribution as picking at every join, and copies
//! a point only when it is picked.

use super::integrator::{Integrator, Particle, Stop};
use crate::Statistics;
use crate::sampler::{
    random::{Generator, happens},
    target::{Point, Target},
    vector::{Lanes, Vector, vectorised},
};
use rand::RngExt;
use std::mem::swap;

/// The momenta of consecutive states: the first, the last, and their sum.
#[derive(Clone)]
struct Span {
    first: Vector,
    last: Vector,
    sum: Vector,
}

impl Span {
    /// Completes a span of two states, of which `first` is set. True if it turns back.
    #[inline]
    fn close_pair(&mut self, momentum: &Vector) -> bool {
        vectorised!(lanes => {
            let mut products = [lanes.splat(0.0); 2];
            let inputs = self.first.blocks.iter().zip(&momentum.blocks);
            let outputs = self.last.blocks.iter_mut().zip(&mut self.sum.blocks);
            for ((first, second), (last, sum)) in inputs.zip(outputs) {
                let (first, second) = (lanes.load(first), lanes.load(second));
                let both = first + second;
                (*last, *sum) = (lanes.store(second), lanes.store(both));
                products[0] = lanes.mul_add(both, first, products[0]);
                products[1] = lanes.mul_add(both, second, products[1]);
            }
            lanes.sum(products[0]).min(lanes.sum(products[1])) <= 0.0
        })
    }

    /// Appends `next`, which is spent. True if the whole turns back, or either part does once it
    /// is extended by one state across the seam.
    #[inline]
    fn join(&mut self, next: &mut Self) -> bool {
        let turned = vectorised!(lanes => {
            let mut products = [lanes.splat(0.0); 6];
            let ends = self.first.blocks.iter().zip(&self.last.blocks);
            let next_ends = next.first.blocks.iter().zip(&next.last.blocks);
            let sums = self.sum.blocks.iter_mut().zip(&next.sum.blocks);
            for (((a, b), (c, d)), (sum, next_sum)) in ends.zip(next_ends).zip(sums) {
                let (a, b, c, d) = (lanes.load(a), lanes.load(b), lanes.load(c), lanes.load(d));
                let (left, right) = (lanes.load(sum), lanes.load(next_sum));
                let (a_to_d, a_to_c, b_to_d) = (left + right, left + c, b + right);
                *sum = lanes.store(a_to_d);
                products = [
                    lanes.mul_add(a_to_d, a, products[0]),
                    lanes.mul_add(a_to_d, d, products[1]),
                    lanes.mul_add(a_to_c, a, products[2]),
                    lanes.mul_add(a_to_c, c, products[3]),
                    lanes.mul_add(b_to_d, b, products[4]),
                    lanes.mul_add(b_to_d, d, products[5]),
                ];
            }
            let mut turned = false;
            for product in products {
                turned |= lanes.sum(product) <= 0.0;
            }
            turned
        });
        swap(&mut self.last, &mut next.last);
        turned
    }
}

/// The buffers of a transition.
pub struct Tree {
    /// The backward and the forward end of the trajectory.
    ends: [Box<Particle>; 2],
    /// The trajectory so far, then the finished parts of the current doubling, longest first.
    spans: Vec<Span>,
    /// The pick of the current doubling.
    candidate: Point,
}

/// Running totals of a transition.
struct Tally {
    initial_energy: f64,
    steps: u32,
    acceptance: f64,
    diverged: bool,
    candidate_energy: f64,
}

impl Tree {
    pub fn new(dim: usize, max_depth: u8) -> Self {
        let zeros = Vector::zeros(dim);
        let span = Span { first: zeros.clone(), last: zeros.clone(), sum: zeros.clone() };
        let ends = [Particle::new(dim), Particle::new(dim)];
        Self { ends, spans: vec![span; usize::from(max_depth) + 1], candidate: Point::at(zeros) }
    }

    /// Moves `point` along a trajectory of at most `max_depth` doublings.
    pub fn transition(
        &mut self,
        point: &mut Point,
        integrator: &mut Integrator,
        max_depth: u8,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Statistics {
        let [backward, forward] = &mut self.ends;
        forward.launch(point, &integrator.metric, rng);
        let mut energy = forward.energy;
        backward.assign(forward);
        self.spans[0].first.assign(&forward.momentum);
        let mut tally = Tally {
            initial_energy: energy,
            steps: 0,
            acceptance: 0.0,
            diverged: false,
            candidate_energy: energy,
        };
        let directions: u32 = rng.random();
        let is_forwards = |depth: u8| directions >> depth & 1 == 1;
        let (mut depth, mut weight, mut ended) = (0, 1.0, false);
        while depth < max_depth && !ended {
            let forwards = is_forwards(depth);
            let Some(added) = self.double(depth, forwards, integrator, target, &mut tally, rng)
            else {
                ended = true;
                break;
            };
            // Favouring the new half moves the draw further, and leaves the posterior unchanged.
            if added >= weight || happens(rng, added / weight) {
                swap(point, &mut self.candidate);
                energy = tally.candidate_energy;
                target.decide(&point.position, true);
            }
            weight += added;
            let [whole, new, ..] = &mut self.spans[..] else { unreachable!("there are two spans") };
            ended = if depth == 0 {
                whole.close_pair(&new.first)
            } else {
                if forwards != is_forwards(depth - 1) {
                    swap(&mut whole.first, &mut whole.last);
                }
                whole.join(new)
            };
            depth += 1;
        }
        Statistics {
            log_density: point.log_density,
            acceptance: tally.acceptance / f64::from(tally.steps),
            energy,
            step_size: integrator.step.size,
            steps: tally.steps,
            tree_depth: depth,
            reached_max_depth: !ended,
            diverged: tally.diverged,
        }
    }

    /// Takes `2^depth` steps from one end, leaving their span in `spans[1]` and their pick in
    /// `candidate`. Returns their weight, or nothing if they diverge or any part turns back.
    #[inline]
    fn double(
        &mut self,
        depth: u8,
        forwards: bool,
        integrator: &mut Integrator,
        target: &mut Target,
        tally: &mut Tally,
        rng: &mut Generator,
    ) -> Option<f64> {
        let end = &mut self.ends[usize::from(forwards)];
        let (mut top, mut total) = (1, 0.0);
        for leaf in 0..1_u32 << depth {
            tally.steps += 1;
            if let Err(stop) = integrator.advance(end, forwards, tally.initial_energy, target) {
                tally.diverged = stop == Stop::Diverged;
                return None;
            }
            // Only a chain far from the posterior gains this much, and the sum must not overflow.
            let weight = (tally.initial_energy - end.energy).min(600.0).exp();
            tally.acceptance += weight.min(1.0);
            total += weight;
            if leaf == 0 || rng.random::<f64>() * total < weight {
                self.candidate.assign(&end.point);
                tally.candidate_energy = end.energy;
            }
            if leaf % 2 == 0 {
                self.spans[top].first.assign(&end.momentum);
                continue;
            }
            if self.spans[top].close_pair(&end.momentum) {
                return None;
            }
            for _ in 1..leaf.trailing_ones() {
                let (earlier, later) = self.spans.split_at_mut(top);
                top -= 1;
                if earlier[top].join(&mut later[0]) {
                    return None;
                }
            }
            top += 1;
        }
        Some(total)
    }
}
