//! The linear map `A` from whitened coordinates, where the posterior is about a standard normal,
//! to the model's own. `A Aᵀ` is the inverse mass matrix.
//!
//! Positions stay in the model's coordinates and momenta in the whitened ones, so `A` is never
//! inverted and a change of metric moves nothing.

use super::vector::{Block, Lanes, Vector, WIDTH, vectorised};
use faer::MatRef;

/// Directions that are applied in one pass.
pub const GROUP: usize = 4;

#[derive(Clone, Debug)]
pub enum Metric {
    Diagonal(Vector),
    /// `diag(scale) (I + Σ excess u uᵀ) diag(inner)`, for orthonormal directions `u`.
    LowRank {
        scale: Vector,
        inner: Vector,
        groups: Vec<Directions>,
        scratch: Vector,
    },
    Dense {
        forward: Packed,
        transposed: Packed,
    },
}

impl Metric {
    pub fn unit(dim: usize) -> Self {
        Self::Diagonal(Vector::from_fn(dim, |_| 1.0))
    }

    pub fn dense(map: MatRef<f64>) -> Self {
        Self::Dense { forward: Packed::new(map), transposed: Packed::new(map.transpose()) }
    }

    /// Scales by `inner`, stretches each orthonormal direction by its factor, then scales again.
    pub fn low_rank(scale: Vector, stretches: &[(f64, Vector)], inner: Vector) -> Self {
        let groups = stretches.chunks(GROUP).map(Directions::new).collect();
        Self::LowRank { scratch: Vector::zeros(scale.len()), scale, inner, groups }
    }

    /// Multiplies the whole map.
    pub fn scale(&mut self, factor: f64) {
        match self {
            Self::Diagonal(scale) | Self::LowRank { scale, .. } => scale.scale(factor),
            Self::Dense { forward, transposed } => {
                forward.0.scale(factor);
                transposed.0.scale(factor);
            }
        }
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
        let positions = to.blocks.iter_mut().zip(&from.blocks);
        let by = lanes.splat(by);
        let (scale, velocity) = match self {
            Self::Diagonal(scale) => (scale, whitened),
            Self::LowRank { scale, inner, groups, scratch } => {
                lanes.multiply(&mut scratch.blocks, &inner.blocks, &whitened.blocks);
                for group in groups {
                    group.stretch(lanes, scratch);
                }
                (scale, &*scratch)
            }
            Self::Dense { forward, .. } => {
                for (band, (to, x)) in positions.enumerate() {
                    let velocity = forward.band_times(lanes, band, whitened);
                    *to = lanes.store(lanes.mul_add(by, velocity, lanes.load(x)));
                }
                return;
            }
        };
        for (((to, x), scale), v) in positions.zip(&scale.blocks).zip(&velocity.blocks) {
            *to = lanes.store(lanes.mul_add(by * lanes.load(scale), lanes.load(v), lanes.load(x)));
        }
    }

    #[inline(always)]
    fn pull_on(&self, lanes: impl Lanes, gradient: &Vector, force: &mut Vector) {
        match self {
            Self::Diagonal(scale) | Self::LowRank { scale, .. } => {
                lanes.multiply(&mut force.blocks, &scale.blocks, &gradient.blocks);
            }
            Self::Dense { transposed, .. } => {
                for (band, f) in force.blocks.iter_mut().enumerate() {
                    *f = lanes.store(transposed.band_times(lanes, band, gradient));
                }
            }
        }
        if let Self::LowRank { groups, inner, .. } = self {
            for group in groups {
                group.stretch(lanes, force);
            }
            for (f, inner) in force.blocks.iter_mut().zip(&inner.blocks) {
                *f = lanes.store(lanes.load(f) * lanes.load(inner));
            }
        }
    }
}

/// A square matrix in bands of [`WIDTH`] rows, each band stored column by column.
#[derive(Clone, Debug)]
pub struct Packed(Vector);

impl Packed {
    fn new(matrix: MatRef<f64>) -> Self {
        let dim = matrix.nrows();
        let mut packed = Vector::zeros(dim.next_multiple_of(WIDTH) * dim);
        for column in 0..dim {
            for row in 0..dim {
                packed.blocks[row / WIDTH * dim + column].0[row % WIDTH] = matrix[(row, column)];
            }
        }
        Self(packed)
    }

    #[inline(always)]
    fn band_times<L: Lanes>(&self, lanes: L, band: usize, vector: &[f64]) -> L::Value {
        let (columns, last_columns) =
            self.0.blocks[band * vector.len()..][..vector.len()].as_chunks::<4>();
        let (factors, last_factors) = vector.as_chunks::<4>();
        // Separate sums, so that each does not wait for the one before.
        let mut sums = [lanes.splat(0.0); 4];
        for (columns, factors) in columns.iter().zip(factors) {
            for k in 0..4 {
                sums[k] = lanes.mul_add(lanes.load(&columns[k]), lanes.splat(factors[k]), sums[k]);
            }
        }
        for (column, factor) in last_columns.iter().zip(last_factors) {
            sums[0] = lanes.mul_add(lanes.load(column), lanes.splat(*factor), sums[0]);
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }
}

/// Up to [`GROUP`] orthonormal directions, interleaved, each with its stretch less one.
#[derive(Clone, Debug)]
pub struct Directions {
    blocks: Vec<[Block; GROUP]>,
    excess: [f64; GROUP],
}

impl Directions {
    fn new(stretches: &[(f64, Vector)]) -> Self {
        let mut blocks = vec![[Block::default(); GROUP]; stretches[0].1.blocks.len()];
        let mut excess = [0.0; GROUP];
        for (k, (stretch, direction)) in stretches.iter().enumerate() {
            excess[k] = stretch - 1.0;
            blocks.iter_mut().zip(&direction.blocks).for_each(|(to, from)| to[k] = *from);
        }
        Self { blocks, excess }
    }

    #[inline(always)]
    fn stretch(&self, lanes: impl Lanes, vector: &mut Vector) {
        let mut along = [lanes.splat(0.0); GROUP];
        for (directions, v) in self.blocks.iter().zip(&vector.blocks) {
            for k in 0..GROUP {
                along[k] = lanes.mul_add(lanes.load(&directions[k]), lanes.load(v), along[k]);
            }
        }
        for (along, excess) in along.iter_mut().zip(self.excess) {
            *along = lanes.splat(lanes.sum(*along) * excess);
        }
        // Backwards, to begin with what the first pass left in the nearest cache.
        for (directions, v) in self.blocks.iter().zip(&mut vector.blocks).rev() {
            let mut sum = lanes.load(v);
            for k in 0..GROUP {
                sum = lanes.mul_add(lanes.load(&directions[k]), along[k], sum);
            }
            *v = lanes.store(sum);
        }
    }
}
