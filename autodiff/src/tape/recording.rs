//! The nodes of one call, as it runs.
//!
//! Nodes are numbered from the inputs on through the joins. The inputs have slots that nothing
//! reads, so that a node's number is its position.

use crate::Real;
use std::cell::{Cell, RefCell};

/// A dependence on one node.
#[derive(Clone, Copy, Debug)]
pub struct Edge<T> {
    pub node: u32,
    pub slope: T,
}

/// A value that depends on two earlier nodes.
#[derive(Clone, Copy, Debug)]
pub struct Join<T> {
    pub slopes: [T; 2],
    pub parents: [u32; 2],
}

/// Writes joins to the slots that earlier calls left, which costs far less than pushing to a
/// shared vector.
pub struct Recording<'t, T> {
    slots: &'t [Cell<Join<T>>],
    count: Cell<usize>,
    /// The joins for which there was no slot.
    overflow: RefCell<Vec<Join<T>>>,
}

impl<T: Real> Recording<'_, T> {
    /// Lends `slots` to `run`, and leaves all that it recorded in them.
    #[inline(always)]
    pub fn run<R>(
        slots: &mut Vec<Join<T>>,
        inputs: usize,
        run: impl for<'t> FnOnce(&'t Recording<'t, T>) -> R,
    ) -> R {
        if slots.len() < inputs {
            slots.resize(
                node_number(inputs) as usize,
                Join { slopes: [T::zero(); 2], parents: [0; 2] },
            );
        }
        let recording = Recording {
            slots: Cell::from_mut(slots.as_mut_slice()).as_slice_of_cells(),
            count: Cell::new(inputs),
            overflow: RefCell::default(),
        };
        let result = run(&recording);
        let overflow = recording.overflow.take();
        slots.extend(overflow);
        result
    }

    /// Adds a node whose change is the sum of the changes along two edges.
    #[inline(always)]
    pub fn join(&self, a: Edge<T>, b: Edge<T>) -> Edge<T> {
        let node = self.count.get();
        match self.slots.get(node) {
            Some(slot) => slot.set(Join { slopes: [a.slope, b.slope], parents: [a.node, b.node] }),
            None => self.spill(a, b),
        }
        self.count.set(node + 1);
        Edge { node: node as u32, slope: T::one() }
    }

    #[cold]
    #[inline(never)]
    fn spill(&self, a: Edge<T>, b: Edge<T>) {
        node_number(self.count.get());
        let join = Join { slopes: [a.slope, b.slope], parents: [a.node, b.node] };
        self.overflow.borrow_mut().push(join);
    }
}

fn node_number(count: usize) -> u32 {
    u32::try_from(count).expect("a tape holds at most 2^32 inputs and operations")
}

/// The product of two slopes. What does not move contributes nothing, even against an infinite
/// slope.
#[inline(always)]
pub fn chain<T: Real>(a: T, b: T) -> T {
    let product = a * b;
    if product.is_nan() {
        std::hint::cold_path();
        if a.is_zero() || b.is_zero() {
            return T::zero();
        }
    }
    product
}
