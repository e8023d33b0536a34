//! The functions that `prob!` emits for a model, and the memory that they work in.

use super::Routines;
use crate::Standardised;
use probity_kernels::{Buffer, Positions};

/// A model's compiled functions. A position has the length `dim()`. A centring has a level for each
/// coordinate, and then an anchor for each.
#[derive(Clone, Copy)]
pub struct Code {
    /// Does all the work that the inputs alone decide. `None` if they break a check.
    pub prepare: fn(&[&[f64]]) -> Option<Prepared>,
    /// The gradient on these lanes, if this build and this processor have them.
    pub gradient: fn(LaneKind) -> Option<Gradient>,
    /// The same without the gradient, which it leaves alone.
    pub density: fn(LaneKind) -> Option<Gradient>,
    /// The gradient of [`Part::Prior`](crate::Part::Prior), which may return NaN.
    pub prior: Gradient,
    /// The same for [`Part::Jacobian`](crate::Part::Jacobian).
    pub jacobian: Gradient,
    /// Writes the draw of a position and a centring, over values that are NaN.
    pub values: Values,
    /// Takes the centred coordinates of a position and a centring apart.
    pub standardise: fn(&Prepared, &mut Workspace, &[f64], &[f64], Standardised<'_>),
}

/// Returns the log density of a position and a centring, never NaN, and overwrites the gradient.
pub type Gradient = fn(&Prepared, &mut Workspace, &[f64], &[f64], &mut [f64]) -> f64;

/// See [`Code::values`].
pub type Values = fn(&Prepared, &mut Workspace, &[f64], &[f64], &mut dyn rand::Rng, &mut [f64]);

/// The lanes that a gradient is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneKind {
    /// AVX-512.
    Wide,
    /// AVX2 or NEON.
    Narrow,
    /// One number at a time, which is always there.
    Scalar,
}

impl LaneKind {
    /// Every kind, fastest first.
    pub const ALL: [Self; 3] = [Self::Wide, Self::Narrow, Self::Scalar];
}

/// The data, laid out as the other functions read it.
#[derive(Clone, Debug, Default)]
pub struct Prepared {
    /// Arrays and columns.
    pub arrays: Vec<Buffer>,
    /// Columns of positions in other arrays.
    pub positions: Vec<Positions>,
    /// Single values.
    pub numbers: Vec<f64>,
    /// The values of the density's `Program::measures`.
    pub measures: Vec<f64>,
    /// A rough time for one gradient, in nanoseconds.
    pub cost: f64,
}

/// One chain's working memory. It grows during the first call of each function, and then stays.
#[derive(Default)]
pub struct Workspace {
    /// The arrays of all functions.
    pub arrays: Vec<Buffer>,
    /// What the routines keep.
    pub routines: Routines,
    /// The same, for the routines that an ODE's right-hand side calls.
    pub inner_routines: Routines,
}
