//! A matrix laid out for products with a vector.

use crate::sampler::vector::{Lanes, Vector, WIDTH};
use faer::MatRef;

/// A square matrix in bands of [`WIDTH`] rows, each band stored column by column.
#[derive(Clone, Debug)]
pub struct Packed(pub(super) Vector);

impl Packed {
    pub(super) fn new(matrix: MatRef<f64>) -> Self {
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
    pub(super) fn band_times<L: Lanes>(&self, lanes: L, band: usize, vector: &[f64]) -> L::Value {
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
