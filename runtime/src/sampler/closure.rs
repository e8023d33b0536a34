//! A density written by hand.

use crate::{Evaluator, LogDensity};

/// A [`LogDensity`] made from a closure, of which each chain gets a clone.
///
/// ```
/// use probity_runtime::{DensityFn, Nuts};
///
/// let normal = DensityFn::new(1, |x, gradient| {
///     gradient[0] = -x[0];
///     -0.5 * x[0] * x[0]
/// });
/// let fit = Nuts::new().seed(1).sample(&normal)?;
/// # Ok::<(), probity_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct DensityFn<F> {
    dim: usize,
    function: F,
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64 + Clone + Send + Sync> DensityFn<F> {
    /// `function` takes a position of `dim` coordinates, overwrites its second argument with the
    /// gradient, and returns the log density. Samplers without gradients ignore what it writes.
    pub fn new(dim: usize, function: F) -> Self {
        Self { dim, function }
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64 + Clone + Send + Sync> LogDensity for DensityFn<F> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn evaluator(&self) -> impl Evaluator {
        self.function.clone()
    }
}
