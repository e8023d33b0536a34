//! Another sampler's chain on some of the coordinates, with the rest held where they are.

use crate::sampler::chain::{Algorithm, Kernel, Start};
use crate::sampler::random::Generator;
use crate::sampler::target::{Point, Target};
use crate::{Error, Evaluator, Statistics};

pub struct Block {
    coordinates: Vec<usize>,
    uses_gradient: bool,
    pub kernel: Box<dyn Kernel>,
}

/// The density of some coordinates given the others, which lie in `whole`.
struct Given<'a> {
    evaluator: &'a mut dyn Evaluator,
    coordinates: &'a [usize],
    whole: &'a mut Point,
}

fn scatter(own: &[f64], coordinates: &[usize], whole: &mut [f64]) {
    coordinates.iter().zip(own).for_each(|(&coordinate, &value)| whole[coordinate] = value);
}

fn gather(whole: &[f64], coordinates: &[usize], own: &mut [f64]) {
    coordinates.iter().zip(own).for_each(|(&coordinate, value)| *value = whole[coordinate]);
}

impl Evaluator for Given<'_> {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        scatter(position, self.coordinates, &mut self.whole.position);
        let log_density =
            self.evaluator.log_density(&self.whole.position, &mut self.whole.gradient);
        gather(&self.whole.gradient, self.coordinates, gradient);
        log_density
    }

    fn log_density_alone(&mut self, position: &[f64], _: &mut [f64]) -> f64 {
        scatter(position, self.coordinates, &mut self.whole.position);
        self.evaluator.log_density_alone(&self.whole.position, &mut self.whole.gradient)
    }
}

/// Runs `work` on a block's density. It sees no structure, so the centring stays as written.
fn given<T>(
    (coordinates, uses_gradient): (&[usize], bool),
    whole: &mut Point,
    target: &mut Target,
    work: impl FnOnce(&mut Target) -> T,
) -> T {
    let mut evaluator = Given { evaluator: target.evaluator, coordinates, whole };
    let mut own = Target::new(&mut evaluator, None, coordinates.len(), uses_gradient);
    let result = work(&mut own);
    target.gradient_evaluations += own.gradient_evaluations;
    result
}

impl Block {
    pub fn begin(
        coordinates: &[usize],
        algorithm: &dyn Algorithm,
        whole: &mut Point,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<Self, Error> {
        let (mut start, uses_gradient) = (vec![0.0; coordinates.len()], algorithm.uses_gradient());
        gather(&whole.position, coordinates, &mut start);
        let mut kernel = given((coordinates, uses_gradient), whole, target, |own| {
            algorithm.begin(&Start::Position(&start), own, rng)
        })?;
        scatter(&kernel.point().position, coordinates, &mut whole.position);
        Ok(Self { coordinates: coordinates.to_vec(), uses_gradient, kernel })
    }

    pub fn update(
        &mut self,
        whole: &mut Point,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Statistics {
        let Self { coordinates, uses_gradient, kernel } = self;
        gather(&whole.position, coordinates, &mut kernel.point().position);
        let statistics = given((coordinates, *uses_gradient), whole, target, |own| {
            own.evaluate(kernel.point());
            kernel.advance(own, rng)
        });
        scatter(&kernel.point().position, coordinates, &mut whole.position);
        statistics
    }
}
