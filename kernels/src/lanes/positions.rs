//! Index columns, and vector reads and writes through them.
//!
//! Sorted rows mostly give runs of one position or of consecutive ones, so each chunk of eight is
//! classed in advance. The rest go lane by lane, which no gather instruction reliably beats.

use fearless_simd::{f64x8, prelude::*};

/// A column of positions in an array.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    chunks: Vec<Chunk>,
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    positions: [u32; 8],
    pattern: Pattern,
}

#[derive(Clone, Copy, Debug)]
enum Pattern {
    General,
    Contiguous,
    Equal,
}

impl Positions {
    /// The column of these whole numbers. Lanes past its end repeat the last position.
    pub fn new(positions: &[f64]) -> Self {
        Self { chunks: positions.chunks(8).map(Chunk::new).collect() }
    }

    /// The position in `row`.
    #[inline(always)]
    pub fn get(&self, row: usize) -> usize {
        self.chunk(row).positions[row % 8] as usize
    }

    #[inline(always)]
    pub(super) fn chunk(&self, row: usize) -> &Chunk {
        &self.chunks[row / 8]
    }
}

impl Chunk {
    fn new(rows: &[f64]) -> Self {
        let positions = std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)] as u32);
        let pattern = if positions == [positions[0]; 8] {
            Pattern::Equal
        } else if positions.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1)) {
            Pattern::Contiguous
        } else {
            Pattern::General
        };
        Self { positions, pattern }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, token: S, array: &[f64]) -> f64x8<S> {
        let start = self.positions[0] as usize;
        match self.pattern {
            Pattern::General => {
                let mut values = [0.0; 8];
                for (value, &position) in values.iter_mut().zip(&self.positions) {
                    *value = array[position as usize];
                }
                values.simd_into(token)
            }
            Pattern::Contiguous => f64x8::from_slice(token, &array[start..start + 8]),
            Pattern::Equal => f64x8::splat(token, array[start]),
        }
    }

    #[inline(always)]
    pub fn scatter_add<S: Simd>(&self, values: f64x8<S>, array: &mut [f64]) {
        let start = self.positions[0] as usize;
        match self.pattern {
            Pattern::General => {
                for (value, &position) in values.as_array().iter().zip(&self.positions) {
                    array[position as usize] += value;
                }
            }
            Pattern::Contiguous => {
                let run = &mut array[start..start + 8];
                (f64x8::from_slice(values.simd, run) + values).store_slice(run);
            }
            Pattern::Equal => array[start] += values.reduce_sum(),
        }
    }
}
