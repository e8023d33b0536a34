//! Vectors padded to whole cache lines, and the lanes that work on them.
//!
//! The padding is zero and every operation keeps it so, which lets loops run without a remainder.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f64x8, prelude::*};
use std::ops::{Add, Deref, DerefMut, Mul};

/// The numbers in a [`Block`].
pub const WIDTH: usize = 8;

/// One cache line of numbers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f64; WIDTH]);

/// A vector that reads as a slice, and as blocks.
#[derive(Clone, Debug)]
pub struct Vector {
    pub blocks: Box<[Block]>,
    length: usize,
}

impl Vector {
    pub fn zeros(length: usize) -> Self {
        Self { blocks: vec![Block::default(); length.div_ceil(WIDTH)].into(), length }
    }

    pub fn from_fn(length: usize, mut element: impl FnMut(usize) -> f64) -> Self {
        let mut vector = Self::zeros(length);
        vector.iter_mut().enumerate().for_each(|(i, x)| *x = element(i));
        vector
    }

    pub fn from_slice(elements: &[f64]) -> Self {
        Self::from_fn(elements.len(), |i| elements[i])
    }

    #[inline(always)]
    pub fn assign(&mut self, other: &Self) {
        match (&mut *self.blocks, &*other.blocks) {
            // Calling `memcpy` costs more than the one move.
            ([to], [from]) => *to = *from,
            (to, from) => to.copy_from_slice(from),
        }
    }

    #[inline]
    pub fn dot(&self, other: &Self) -> f64 {
        vectorised!(lanes => {
            let mut sum = lanes.splat(0.0);
            for (a, b) in self.blocks.iter().zip(&other.blocks) {
                sum = lanes.mul_add(lanes.load(a), lanes.load(b), sum);
            }
            lanes.sum(sum)
        })
    }

    /// Adds `factor * other`.
    #[inline]
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        vectorised!(lanes => lanes.add_scaled(&mut self.blocks, factor, &other.blocks));
    }

    pub fn scale(&mut self, factor: f64) {
        self.iter_mut().for_each(|x| *x *= factor);
    }
}

impl Deref for Vector {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &bytemuck::cast_slice(&self.blocks)[..self.length]
    }
}

impl DerefMut for Vector {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut bytemuck::cast_slice_mut(&mut self.blocks)[..self.length]
    }
}

/// Arithmetic on a block at a time.
pub trait Lanes: Copy {
    /// A block in registers.
    type Value: Copy + Add<Output = Self::Value> + Mul<Output = Self::Value>;

    fn splat(self, x: f64) -> Self::Value;
    fn load(self, block: &Block) -> Self::Value;
    fn store(self, value: Self::Value) -> Block;
    fn mul_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    fn sum(self, value: Self::Value) -> f64;

    /// Sets `to` to the product of `a` and `b`, element by element.
    #[inline(always)]
    fn multiply(self, to: &mut [Block], a: &[Block], b: &[Block]) {
        for ((to, a), b) in to.iter_mut().zip(a).zip(b) {
            *to = self.store(self.load(a) * self.load(b));
        }
    }

    #[inline(always)]
    fn multiply_by(self, to: &mut [Block], factors: &[Block]) {
        for (to, factor) in to.iter_mut().zip(factors) {
            *to = self.store(self.load(to) * self.load(factor));
        }
    }

    /// Adds `factor * from` to `to`.
    #[inline(always)]
    fn add_scaled(self, to: &mut [Block], factor: f64, from: &[Block]) {
        let factor = self.splat(factor);
        for (to, from) in to.iter_mut().zip(from) {
            *to = self.store(self.mul_add(factor, self.load(from), self.load(to)));
        }
    }
}

/// The processor's vector instructions.
#[derive(Clone, Copy)]
pub struct Wide<S>(pub S);

impl<S: Simd> Lanes for Wide<S> {
    type Value = f64x8<S>;

    #[inline(always)]
    fn splat(self, x: f64) -> Self::Value {
        f64x8::splat(self.0, x)
    }

    #[inline(always)]
    fn load(self, block: &Block) -> Self::Value {
        f64x8::from_slice(self.0, &block.0)
    }

    #[inline(always)]
    fn store(self, value: Self::Value) -> Block {
        Block(value.into())
    }

    #[inline(always)]
    fn mul_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn sum(self, value: Self::Value) -> f64 {
        value.reduce_sum()
    }
}

/// Scalar arithmetic, which an unoptimised build runs far faster than the vector wrappers.
#[derive(Clone, Copy)]
pub struct Plain;

macro_rules! elementwise {
    ($name:ident, $method:ident, $operator:tt; $($lane:literal)*) => {
        impl $name for Block {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([$(self.0[$lane] $operator other.0[$lane]),*])
            }
        }
    };
}

elementwise!(Add, add, +; 0 1 2 3 4 5 6 7);
elementwise!(Mul, mul, *; 0 1 2 3 4 5 6 7);

impl Lanes for Plain {
    type Value = Block;

    #[inline(always)]
    fn splat(self, x: f64) -> Block {
        Block([x, x, x, x, x, x, x, x])
    }

    #[inline(always)]
    fn load(self, block: &Block) -> Block {
        *block
    }

    #[inline(always)]
    fn store(self, value: Block) -> Block {
        value
    }

    #[inline(always)]
    fn mul_add(self, a: Block, b: Block, c: Block) -> Block {
        a * b + c
    }

    #[inline(always)]
    fn sum(self, Block([a, b, c, d, e, f, g, h]): Block) -> f64 {
        a + b + c + d + e + f + g + h
    }
}

/// Runs the body with the best [`Lanes`] of this processor. Only what is inlined into the body
/// gets the vector instructions, so it must call no closure and only `#[inline(always)]` code.
macro_rules! vectorised {
    ($lanes:ident => $body:expr) => {
        if cfg!(debug_assertions) {
            let $lanes = $crate::sampler::vector::Plain;
            $body
        } else {
            fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                let $lanes = $crate::sampler::vector::Wide(simd);
                $body
            })
        }
    };
}

pub(super) use vectorised;

#[cfg(test)]
mod tests {
    use super::*;

    fn squares_of_update(lanes: impl Lanes) -> f64 {
        let mut x = Vector::from_fn(5, |i| i as f64);
        lanes.add_scaled(&mut x.blocks, 2.0, &Vector::from_fn(5, |_| 0.5).blocks);
        let x = lanes.load(&x.blocks[0]);
        lanes.sum(x * x + lanes.splat(1.0))
    }

    #[test]
    fn plain_and_wide_lanes_compute_the_same() {
        let expected = 1.0 + 4.0 + 9.0 + 16.0 + 25.0 + 8.0;
        assert_eq!(squares_of_update(Plain), expected);
        assert_eq!(vectorised!(lanes => squares_of_update(lanes)), expected);
    }
}
