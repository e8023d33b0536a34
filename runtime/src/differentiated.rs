//! A density written as an ordinary function, with its gradient from a tape.

use crate::{Evaluator, LogDensity};
use probity_autodiff::{Tape, Var};

/// A [`LogDensity`] made from a function of unconstrained coordinates. Each chain has a tape of
/// its own.
///
/// ```
/// use probity_autodiff::Real;
/// use probity_runtime::{Differentiated, Nuts};
///
/// fn banana<T: Real>(x: &[T]) -> T {
///     -(x[0].powi(2) + (x[1] - x[0].powi(2) * 0.2).powi(2)) * 0.5
/// }
///
/// let fit = Nuts::new().seed(1).sample(&Differentiated::new(2, |x| banana(x)))?;
/// # Ok::<(), probity_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Differentiated<F> {
    dim: usize,
    function: F,
}

impl<F: for<'t> Fn(&[Var<'t>]) -> Var<'t> + Sync> Differentiated<F> {
    /// `function` takes a position of `dim` coordinates and returns the log density, or minus
    /// infinity to reject it. A generic function is passed as `|x| function(x)`.
    pub fn new(dim: usize, function: F) -> Self {
        Self { dim, function }
    }
}

impl<F: for<'t> Fn(&[Var<'t>]) -> Var<'t> + Sync> LogDensity for Differentiated<F> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn evaluator(&self) -> impl Evaluator {
        let mut tape = Tape::new();
        move |position: &[f64], gradient: &mut [f64]| {
            let (value, slopes) = tape.gradient(&self.function, position);
            gradient.copy_from_slice(slopes);
            value
        }
    }
}
