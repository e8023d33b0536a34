//! The derivatives of a Rust function, each in one call.
//!
//! A function generic over [`Real`] is passed as `|x| function(x)`. Matrices are lists of rows.

use crate::{Dual, Real, Tape, Var};
use std::{error::Error, fmt};

/// The columns of a Hessian that one sweep finds.
const COLUMNS: usize = 4;

/// A vector whose length does not fit the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LengthError {
    vector: &'static str,
    length: usize,
    side: &'static str,
    expected: usize,
}

impl fmt::Display for LengthError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vector, length, side, expected } = self;
        write!(
            formatter,
            "`{vector}` has length {length}, but the function's {side} has length {expected}"
        )
    }
}

impl Error for LengthError {}

/// The value of `function` at `x`, and its gradient. A [`Tape`] keeps its memory between calls.
///
/// ```
/// let (value, slopes) = probity_autodiff::gradient(|x| x[0] * x[1], &[2.0, 5.0]);
/// assert_eq!((value, slopes), (10.0, vec![5.0, 2.0]));
/// ```
pub fn gradient(
    function: impl for<'t> FnOnce(&[Var<'t>]) -> Var<'t>,
    x: &[f64],
) -> (f64, Vec<f64>) {
    let mut tape = Tape::new();
    let (value, gradient) = tape.gradient(function, x);
    (value, gradient.to_vec())
}

/// The values of `function` at `x`, and the gradient of each.
pub fn jacobian(
    function: impl for<'t> FnOnce(&[Var<'t>]) -> Vec<Var<'t>>,
    x: &[f64],
) -> (Vec<f64>, Vec<Vec<f64>>) {
    Tape::new().jacobian(function, x)
}

/// The values of `function` at `x`, and its Jacobian times `direction`.
///
/// # Errors
/// Unless `direction` is as long as `x`.
pub fn jvp(
    function: impl FnOnce(&[Dual]) -> Vec<Dual>,
    x: &[f64],
    direction: &[f64],
) -> Result<(Vec<f64>, Vec<f64>), LengthError> {
    let outputs = function(&moving(x, direction)?);
    Ok(outputs.iter().map(|output| (output.primal, output.tangents[0])).unzip())
}

/// The values of `function` at `x`, and `weights` times its Jacobian.
///
/// # Errors
/// Unless there is one weight for each value.
pub fn vjp(
    function: impl for<'t> FnOnce(&[Var<'t>]) -> Vec<Var<'t>>,
    x: &[f64],
    weights: &[f64],
) -> Result<(Vec<f64>, Vec<f64>), LengthError> {
    let mut values = Vec::new();
    let (_, product) = gradient(
        |x| {
            let outputs = function(x);
            values.extend(outputs.iter().map(|output| output.value()));
            outputs.iter().zip(weights).map(|(&output, &weight)| output * weight).sum()
        },
        x,
    );
    let (length, expected) = (weights.len(), values.len());
    if length != expected {
        return Err(LengthError { vector: "weights", length, side: "output", expected });
    }
    Ok((values, product))
}

/// The value of `function` at `x`, and its second derivatives.
pub fn hessian(
    mut function: impl for<'t> FnMut(&[Var<'t, Dual<COLUMNS>>]) -> Var<'t, Dual<COLUMNS>>,
    x: &[f64],
) -> (f64, Vec<Vec<f64>>) {
    let (n, mut tape) = (x.len(), Tape::new());
    let (mut value, mut rows) = (f64::NAN, vec![vec![0.0; n]; n]);
    for first in (0..n.max(1)).step_by(COLUMNS) {
        let seed = |(i, &x): (usize, &f64)| Dual::variable(x, i.wrapping_sub(first));
        let x: Vec<_> = x.iter().enumerate().map(seed).collect();
        let (output, slopes) = tape.gradient(&mut function, &x);
        value = output.primal;
        // Mirroring one triangle makes the result symmetric to the last digit.
        for (i, slope) in slopes.iter().enumerate() {
            for (j, tangent) in (first..=i).zip(slope.tangents) {
                (rows[i][j], rows[j][i]) = (tangent, tangent);
            }
        }
    }
    (value, rows)
}

/// The value of `function` at `x`, and its Hessian times `direction`, from one sweep.
///
/// # Errors
/// Unless `direction` is as long as `x`.
pub fn hessian_vector_product(
    function: impl for<'t> FnOnce(&[Var<'t, Dual>]) -> Var<'t, Dual>,
    x: &[f64],
    direction: &[f64],
) -> Result<(f64, Vec<f64>), LengthError> {
    let mut tape = Tape::new();
    let (output, slopes) = tape.gradient(function, &moving(x, direction)?);
    Ok((output.primal, slopes.iter().map(|slope| slope.tangents[0]).collect()))
}

fn moving(x: &[f64], direction: &[f64]) -> Result<Vec<Dual>, LengthError> {
    let (length, expected) = (direction.len(), x.len());
    if length != expected {
        return Err(LengthError { vector: "direction", length, side: "input", expected });
    }
    Ok(x.iter()
        .zip(direction)
        .map(|(&primal, &slope)| Dual { primal, tangents: [slope] })
        .collect())
}
