//! Reverse-mode differentiation of ordinary Rust functions.
//!
//! A [`Var`] exists only inside the closure that a [`Tape`] runs. Its lifetime is particular to
//! that one call, so the compiler refuses a variable of another tape or of an earlier call.

mod recording;
mod sweep;
mod var;

pub use var::Var;

use crate::Real;
use recording::{Join, Recording};
use sweep::sweep;

/// The memory for taking gradients. Once it has grown to fit a function, it allocates no more.
///
/// `T` may be a [`Dual`](crate::Dual) or another tape's [`Var`], for derivatives of higher order.
///
/// ```
/// use probity_autodiff::Tape;
///
/// let mut tape = Tape::new();
/// assert_eq!(tape.gradient(|x| x[0] * x[1], &[2.0, 5.0]), (10.0, &[5.0, 2.0][..]));
/// assert_eq!(tape.gradient(|x| x[0] * x[0], &[3.0]), (9.0, &[6.0][..]));
/// ```
///
/// A variable cannot outlive its call:
///
/// ```compile_fail,E0521
/// let mut kept = None;
/// probity_autodiff::Tape::new().gradient(|x| *kept.insert(x[0]), &[2.0]);
/// ```
///
/// Nor can it meet a variable of another tape:
///
/// ```compile_fail,E0521
/// use probity_autodiff::Tape;
///
/// Tape::new().gradient(|x| x[0] * Tape::new().gradient(|y| y[0] * x[0], &[1.0]).0, &[2.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Tape<T = f64> {
    nodes: Vec<Join<T>>,
    adjoints: Vec<T>,
    /// The memory of the inputs between calls. It has the layout of a `Var`, without its lifetime.
    spare: Vec<(T, T, usize, u32)>,
}

impl<T: Real> Tape<T> {
    /// An empty tape.
    pub fn new() -> Self {
        Self { nodes: Vec::new(), adjoints: Vec::new(), spare: Vec::new() }
    }

    /// The value of `function` at `x`, and its gradient.
    ///
    /// # Panics
    /// If the function combines two variables more than four billion times.
    pub fn gradient(
        &mut self,
        function: impl for<'t> FnOnce(&[Var<'t, T>]) -> Var<'t, T>,
        x: &[T],
    ) -> (T, &[T]) {
        let (value, edge) = Recording::run(&mut self.nodes, x.len(), |recording| {
            let mut inputs = recycle(std::mem::take(&mut self.spare));
            inputs.extend(Var::inputs(recording, x));
            let output = function(&inputs);
            self.spare = recycle(inputs);
            (output.primal(), output.edge())
        });
        (value, sweep(&self.nodes, x.len(), edge, &mut self.adjoints))
    }

    /// The values of `function` at `x`, and the gradient of each.
    ///
    /// # Panics
    /// As [`gradient`](Self::gradient) does.
    pub fn jacobian(
        &mut self,
        function: impl for<'t> FnOnce(&[Var<'t, T>]) -> Vec<Var<'t, T>>,
        x: &[T],
    ) -> (Vec<T>, Vec<Vec<T>>) {
        let (values, edges): (_, Vec<_>) = Recording::run(&mut self.nodes, x.len(), |recording| {
            let outputs = function(&Var::inputs(recording, x).collect::<Vec<_>>());
            outputs.iter().map(|output| (output.primal(), output.edge())).unzip()
        });
        let row = |edge| sweep(&self.nodes, x.len(), edge, &mut self.adjoints).to_vec();
        (values, edges.into_iter().map(row).collect())
    }
}

impl<T: Real> Default for Tape<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// An empty vector in the memory of `old`: `collect` keeps it when the two layouts agree.
fn recycle<Old, New>(mut old: Vec<Old>) -> Vec<New> {
    old.clear();
    old.into_iter().filter_map(|_| None).collect()
}
