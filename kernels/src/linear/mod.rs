//! Dense linear algebra with its reverse rules.
//!
//! Small problems run in our own loops, because `faer` takes longer to plan them than to solve
//! them. Singular input gives NaN or infinity. A reverse rule whose incoming adjoint is all zero
//! adds nothing, so a result that is never used cannot put NaN into a gradient.

mod cholesky;
mod lu;
mod product;
mod triangular;

pub use cholesky::{cholesky, cholesky_reverse};
pub use lu::{ln_det, ln_det_reverse, solve, solve_reverse};
pub use product::{product, product_reverse};
pub use triangular::{solve_lower, solve_lower_reverse};

use faer::{MatMut, MatRef};

/// Whether `faer` should take a problem that is `large`. Unoptimised, it is slower at every size.
fn for_faer(large: bool) -> bool {
    large && !cfg!(debug_assertions)
}

fn view(entries: &[f64], rows: usize, columns: usize) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(&entries[..rows * columns], rows, columns)
}

fn view_mut(entries: &mut [f64], rows: usize, columns: usize) -> MatMut<'_, f64> {
    MatMut::from_row_major_slice_mut(&mut entries[..rows * columns], rows, columns)
}

fn is_zero(adjoint: &[f64]) -> bool {
    adjoint.iter().all(|&entry| entry == 0.0)
}

fn add(target: &mut [f64], source: &[f64]) {
    for (target, source) in target[..source.len()].iter_mut().zip(source) {
        *target += source;
    }
}

/// Writes the transpose of a square matrix, by tiles that stay in the cache.
fn transpose(n: usize, source: &[f64], target: &mut [f64]) {
    for start in (0..n).step_by(16) {
        for row in 0..n {
            for column in start..n.min(start + 16) {
                target[row * n + column] = source[column * n + row];
            }
        }
    }
}
