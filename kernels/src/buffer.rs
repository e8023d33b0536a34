//! Storage that whole vectors can be loaded from at any element.

use std::ops::{Deref, DerefMut};

/// Elements in a cache line, and in a vector.
const LINE: usize = 8;

/// Zeroed numbers, aligned to 64 bytes and followed by at least eight elements of padding.
///
/// It dereferences to the whole slice, padding included, whose length is a multiple of eight.
#[derive(Debug)]
pub struct Buffer {
    storage: Vec<f64>,
    /// The first aligned element of `storage`.
    start: usize,
}

impl Buffer {
    /// Room for `length` numbers. It fails as a `Vec` does if there is no memory for them.
    pub fn new(length: usize) -> Self {
        Self::aligned(vec![0.0; Self::stored(length)])
    }

    /// Room for `length` numbers, or `None` if there is no memory for them.
    pub fn try_new(length: usize) -> Option<Self> {
        let mut storage = Vec::new();
        storage.try_reserve_exact(Self::stored(length)).ok()?;
        storage.resize(Self::stored(length), 0.0);
        Some(Self::aligned(storage))
    }

    /// Whole lines for the numbers, one of padding, and one that alignment uses up.
    fn stored(length: usize) -> usize {
        (length.div_ceil(LINE) + 2).saturating_mul(LINE)
    }

    fn aligned(mut storage: Vec<f64>) -> Self {
        let start = storage.as_ptr().addr().wrapping_neg() / size_of::<f64>() % LINE;
        storage.truncate(start + storage.len() - LINE);
        Self { storage, start }
    }
}

impl Default for Buffer {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.len() - LINE);
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Buffer {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}
