//! The linear map `A` from whitened coordinates, where the posterior is about a standard normal,
//! to the model's own. `A Aᵀ` is the inverse mass matrix.
//!
//! Positions stay in the model's coordinates and momenta in the whitened ones, so `A` is never
//! inverted and a change of metric moves nothing.

mod dense;
mod structured;

pub use structured::{GROUP, Link, Links, Structured};

use super::vector::{Lanes, Vector, vectorised};
use dense::Packed;
use faer::MatRef;

#[derive(Clone, Debug)]
pub enum Metric {
    Diagonal(Vector),
    Structured(Structured),
    Dense { forward: Packed, transposed: Packed },
}

impl Metric {
    pub fn unit(dim: usize) -> Self {
        Self::Diagonal(Vector::from_fn(dim, |_| 1.0))
    }

    pub fn dense(map: MatRef<f64>) -> Self {
        Self::Dense { forward: Packed::new(map), transposed: Packed::new(map.transpose()) }
    }

    /// A rough time for a leapfrog step beyond its gradient, in nanoseconds.
    pub fn cost(&self) -> f64 {
        20.0 + match self {
            Self::Diagonal(scale) => 0.7 * scale.len() as f64,
            Self::Structured(map) => 0.7 * map.scale.len() as f64 + map.cost(),
            Self::Dense { forward, .. } => 0.1 * forward.0.len() as f64,
        }
    }

    /// Multiplies the whole map.
    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Diagonal(scale) | Self::Structured(Structured { scale, .. }) => {
                scale.scale(factor)
            }
            Self::Dense { forward, transposed } => {
                forward.0.scale(factor);
                transposed.0.scale(factor);
            }
        }
    }

    /// The variance of a coordinate if the whitened ones were standard normal.
    pub fn variance(&self, coordinate: usize, dim: usize) -> f64 {
        let (unit, mut row) =
            (Vector::from_fn(dim, |i| f64::from(i == coordinate)), Vector::zeros(dim));
        self.pull_and_kick(&unit, (1.0, &mut row), &mut Vector::zeros(dim))
    }

    /// Sets the second momentum to the first plus `kick * force`, and the second position to the
    /// first plus `drift * A` times that momentum.
    #[inline]
    pub fn kick_and_drift(
        &mut self,
        (kick, force): (f64, &Vector),
        (old_momentum, momentum): (&Vector, &mut Vector),
        drift: f64,
        (old_position, position): (&Vector, &mut Vector),
    ) {
        vectorised!(lanes => {
            let kick = lanes.splat(kick);
            let inputs = old_momentum.blocks.iter().zip(&force.blocks);
            for (p, (old, force)) in momentum.blocks.iter_mut().zip(inputs) {
                *p = lanes.store(lanes.mul_add(kick, lanes.load(force), lanes.load(old)));
            }
            self.drift_on(lanes, drift, momentum, old_position, position);
        });
    }

    /// Sets `force` to `Aᵀ gradient`, adds `kick * force` to `momentum`, and returns its square.
    #[inline]
    pub fn pull_and_kick(
        &self,
        gradient: &Vector,
        (kick, force): (f64, &mut Vector),
        momentum: &mut Vector,
    ) -> f64 {
        vectorised!(lanes => {
            self.pull_on(lanes, gradient, force);
            let (kick, mut square) = (lanes.splat(kick), lanes.splat(0.0));
            for (p, force) in momentum.blocks.iter_mut().zip(&force.blocks) {
                let kicked = lanes.mul_add(kick, lanes.load(force), lanes.load(p));
                *p = lanes.store(kicked);
                square = lanes.mul_add(kicked, kicked, square);
            }
            lanes.sum(square)
        })
    }

    /// Sets `to` to `from` plus `by * A whitened`.
    pub fn drift(&mut self, by: f64, whitened: &Vector, from: &Vector, to: &mut Vector) {
        vectorised!(lanes => self.drift_on(lanes, by, whitened, from, to));
    }

    #[inline(always)]
    fn drift_on(
        &mut self,
        lanes: impl Lanes,
        by: f64,
        whitened: &Vector,
        from: &Vector,
        to: &mut Vector,
    ) {
        let (positions, by) = (to.blocks.iter_mut().zip(&from.blocks), lanes.splat(by));
        match self {
            Self::Diagonal(scale) => {
                for ((to, x), (scale, v)) in
                    positions.zip(scale.blocks.iter().zip(&whitened.blocks))
                {
                    *to = lanes.store(lanes.mul_add(
                        by * lanes.load(scale),
                        lanes.load(v),
                        lanes.load(x),
                    ));
                }
            }
            Self::Structured(map) => {
                for ((to, x), v) in positions.zip(&map.times(lanes, whitened).blocks) {
                    *to = lanes.store(lanes.mul_add(by, lanes.load(v), lanes.load(x)));
                }
            }
            Self::Dense { forward, .. } => {
                for (band, (to, x)) in positions.enumerate() {
                    let velocity = forward.band_times(lanes, band, whitened);
                    *to = lanes.store(lanes.mul_add(by, velocity, lanes.load(x)));
                }
            }
        }
    }

    #[inline(always)]
    fn pull_on(&self, lanes: impl Lanes, gradient: &Vector, force: &mut Vector) {
        match self {
            Self::Diagonal(scale) => {
                lanes.multiply(&mut force.blocks, &scale.blocks, &gradient.blocks)
            }
            Self::Structured(map) => map.transposed_times(lanes, gradient, force),
            Self::Dense { transposed, .. } => {
                for (band, f) in force.blocks.iter_mut().enumerate() {
                    *f = lanes.store(transposed.band_times(lanes, band, gradient));
                }
            }
        }
    }
}
