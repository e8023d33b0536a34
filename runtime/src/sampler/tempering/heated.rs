//! The density of one rung: `p^β q^(1 - β)` for the posterior `p` and the coldness `β`.
//!
//! A power of `p` alone may have infinite mass, if its tails are heavy. With the wide Cauchy `q`
//! every rung is proper, and `q` is too flat to favour any mode or scale.

use crate::Evaluator;
use crate::sampler::target::{Point, Target};

/// The square of the scale of `q`.
const SQUARE_SCALE: f64 = 100.0;

fn ln_reference(position: &[f64]) -> f64 {
    -position.iter().map(|x| (x * x / SQUARE_SCALE).ln_1p()).sum::<f64>()
}

/// `ln p - ln q` at a point that was evaluated at this coldness.
pub fn ln_ratio(point: &Point, coldness: f64) -> f64 {
    (point.log_density - ln_reference(&point.position)) / coldness
}

/// Carries an evaluated point from one coldness to another, without evaluating `p` again.
pub fn reheat(point: &mut Point, from: f64, to: f64, uses_gradient: bool) {
    let gradient = if uses_gradient { &mut *point.gradient } else { &mut [] };
    point.log_density = blend(point.log_density, to / from, &point.position, gradient);
}

/// Weighs a log density and its gradient by `share`, and `q` by the rest.
fn blend(log_density: f64, share: f64, position: &[f64], gradient: &mut [f64]) -> f64 {
    if share == 1.0 {
        return log_density;
    }
    for (g, x) in gradient.iter_mut().zip(position) {
        *g = share * *g - (1.0 - share) * 2.0 * x / (SQUARE_SCALE + x * x);
    }
    share * log_density + (1.0 - share) * ln_reference(position)
}

struct Heated<'a> {
    posterior: &'a mut dyn Evaluator,
    coldness: f64,
}

impl Evaluator for Heated<'_> {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        blend(self.posterior.log_density(position, gradient), self.coldness, position, gradient)
    }

    fn log_density_alone(&mut self, position: &[f64], scratch: &mut [f64]) -> f64 {
        blend(self.posterior.log_density_alone(position, scratch), self.coldness, position, &mut [])
    }
}

/// Runs `work` on the rung's density. It sees no structure, so no rung changes the centring, and
/// a position means the same on all of them.
pub fn at<T>(coldness: f64, target: &mut Target, work: impl FnOnce(&mut Target) -> T) -> T {
    let mut evaluator = Heated { posterior: target.evaluator, coldness };
    let mut heated = Target::new(&mut evaluator, None, target.dim, target.uses_gradient);
    heated.trace = target.trace.as_deref_mut().filter(|_| coldness == 1.0);
    let result = work(&mut heated);
    target.gradient_evaluations += heated.gradient_evaluations;
    result
}
