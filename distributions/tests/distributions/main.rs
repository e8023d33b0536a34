//! The crate's integration tests, in one binary.

mod arguments;
mod combinations;
mod draws;
mod hard_cases;
mod oracle;
mod transforms;

use probity_autodiff::{DenseMatrix, Real};
use probity_distributions::generic::Value;

fn scalars<T: Real>(numbers: &[T]) -> Vec<Value<T>> {
    numbers.iter().copied().map(Value::Scalar).collect()
}

/// A value of this rank from its numbers; a matrix is square.
fn shaped<T: Real>(rank: usize, numbers: &[T]) -> Value<T> {
    let size = numbers.len().isqrt();
    match rank {
        0 => Value::Scalar(numbers[0]),
        1 => Value::Vector(numbers.into()),
        _ => Value::Matrix(DenseMatrix::from_fn(size, size, |i, j| numbers[i * size + j])),
    }
}

#[track_caller]
fn assert_close(got: f64, expected: f64, relative: f64) {
    let close = got == expected || (got - expected).abs() <= relative * expected.abs();
    assert!(close, "{got:e} against {expected:e}");
}
