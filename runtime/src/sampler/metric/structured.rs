//! The metric of a large model: a diagonal, a few stretched directions, and links between pairs.

use crate::sampler::vector::{Block, Lanes, Vector};

/// Directions that are applied in one pass.
pub const GROUP: usize = 4;

/// The map `links · diag(scale) · (I + Σ excess u uᵀ) · diag(inner)`, for orthonormal `u`.
#[derive(Clone, Debug)]
pub struct Structured {
    pub links: Links,
    pub(super) scale: Vector,
    groups: Vec<Directions>,
    inner: Vector,
    scratch: Vector,
}

impl Structured {
    /// Takes the factors in the order in which they apply.
    pub fn new(inner: Vector, stretches: &[(f64, Vector)], scale: Vector, links: Links) -> Self {
        let groups = stretches.chunks(GROUP).map(Directions::new).collect();
        Self { scratch: Vector::zeros(scale.len()), links, scale, groups, inner }
    }

    /// The diagonal that the map is apart from its directions and links.
    pub fn bulk_scale(&self) -> Vector {
        Vector::from_fn(self.scale.len(), |i| self.scale[i] * self.inner[i])
    }

    pub(super) fn cost(&self) -> f64 {
        (0.3 + 0.5 * self.groups.len() as f64) * self.scale.len() as f64
            + 2.0 * self.links.0.len() as f64
    }

    #[inline(always)]
    pub(super) fn times(&mut self, lanes: impl Lanes, vector: &Vector) -> &Vector {
        lanes.multiply(&mut self.scratch.blocks, &self.inner.blocks, &vector.blocks);
        for group in &self.groups {
            group.stretch(lanes, &mut self.scratch);
        }
        lanes.multiply_by(&mut self.scratch.blocks, &self.scale.blocks);
        self.links.apply(&mut self.scratch);
        &self.scratch
    }

    #[inline(always)]
    pub(super) fn transposed_times(
        &self,
        lanes: impl Lanes,
        vector: &Vector,
        product: &mut Vector,
    ) {
        product.assign(vector);
        self.links.apply_transposed(product);
        lanes.multiply_by(&mut product.blocks, &self.scale.blocks);
        for group in &self.groups {
            group.stretch(lanes, product);
        }
        lanes.multiply_by(&mut product.blocks, &self.inner.blocks);
    }
}

/// A coordinate that follows another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub child: usize,
    pub parent: usize,
    pub weight: f64,
}

/// A forest, each parent's own link before those of its children.
#[derive(Clone, Debug, Default)]
pub struct Links(pub Vec<Link>);

impl Links {
    /// Adds to each child its share of its parent.
    #[inline(always)]
    pub fn apply(&self, vector: &mut [f64]) {
        for link in &self.0 {
            vector[link.child] += link.weight * vector[link.parent];
        }
    }

    #[inline(always)]
    pub fn apply_transposed(&self, vector: &mut [f64]) {
        for link in self.0.iter().rev() {
            vector[link.parent] += link.weight * vector[link.child];
        }
    }
}

/// Up to [`GROUP`] orthonormal directions, interleaved, each with its stretch less one.
#[derive(Clone, Debug)]
struct Directions {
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
