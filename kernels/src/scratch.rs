//! Working memory that routines share.

use crate::Buffer;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};

/// Working memory. It grows to the largest call and carries nothing from one call to the next.
#[derive(Default)]
pub struct Scratch {
    pub(crate) numbers: Numbers,
    pub(crate) indices: Vec<usize>,
    pub(crate) stack: Stack,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Scratch").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub struct Numbers(Buffer);

impl Numbers {
    /// Aligned slices of these lengths, holding whatever was there before.
    #[inline(always)]
    pub fn take<const N: usize>(&mut self, lengths: [usize; N]) -> [&mut [f64]; N] {
        let total = lengths.iter().map(|length| length.next_multiple_of(8)).sum();
        if self.0.len() < total {
            self.0 = Buffer::new(total);
        }
        let mut rest = &mut *self.0;
        let mut parts = [(); N].map(|()| <&mut [f64]>::default());
        for (part, length) in parts.iter_mut().zip(lengths) {
            let (padded, tail) = rest.split_at_mut(length.next_multiple_of(8));
            (*part, rest) = (&mut padded[..length], tail);
        }
        parts
    }
}

/// The working memory of `faer`.
#[derive(Default)]
pub struct Stack(Option<MemBuffer>);

impl Stack {
    pub fn take(&mut self, need: StackReq) -> &mut MemStack {
        self.0.take_if(|memory| !MemStack::new(memory).can_hold(need));
        MemStack::new(self.0.get_or_insert_with(|| MemBuffer::new(need)))
    }
}
