//! The transition of plain HMC: a set number of steps, then a Metropolis test of the end point.

use super::integrator::{Integrator, Particle, Stop};
use crate::Statistics;
use crate::sampler::{
    random::{Generator, acceptance, happens},
    target::{Point, Target},
};

/// The buffers of a transition.
pub struct Straight(Box<Particle>);

impl Straight {
    pub fn new(dim: usize) -> Self {
        Self(Particle::new(dim))
    }

    /// Proposes to move `point` by `length` steps.
    pub fn transition(
        &mut self,
        point: &mut Point,
        integrator: &mut Integrator,
        length: u32,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Statistics {
        let particle = &mut self.0;
        particle.launch(point, &integrator.metric, rng);
        let (mut energy, mut steps) = (particle.energy, 0);
        let end = (0..length).try_for_each(|_| {
            steps += 1;
            integrator.advance(particle, true, energy, target)
        });
        let acceptance = end.map_or(0.0, |()| acceptance(energy - particle.energy));
        let accepted = happens(rng, acceptance);
        target.decide(&particle.point.position, accepted);
        if accepted {
            std::mem::swap(point, &mut particle.point);
            energy = particle.energy;
        }
        Statistics {
            log_density: point.log_density,
            acceptance,
            energy,
            step_size: integrator.step.size,
            steps,
            diverged: end == Err(Stop::Diverged),
            ..Statistics::default()
        }
    }
}
