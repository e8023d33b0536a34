//! Where models and samplers meet.

use crate::compiled::Compiled;
use crate::{Error, Table, VariableInfo};
use std::ops::Range;
use std::sync::Arc;

/// The least that a sampler needs: a log density and its gradient on an unconstrained space.
pub trait LogDensity: Sync {
    /// The number of coordinates.
    fn dim(&self) -> usize;

    /// A value that evaluates the density, with whatever scratch space one chain needs.
    fn evaluator(&self) -> impl Evaluator;

    /// What a compiled model knows beyond its density. Without it, the draws are the positions
    /// themselves, named `x[0]`, `x[1]` and so on.
    fn structure(&self) -> Option<Arc<dyn Structure>> {
        None
    }

    /// The compiled model behind the density, or why its data was refused.
    #[doc(hidden)]
    fn compiled(&self) -> Result<Option<&Compiled>, Error> {
        Ok(None)
    }
}

/// Evaluates a [`LogDensity`] for one chain. A closure with the signature of
/// [`log_density`](Self::log_density) is one.
pub trait Evaluator: Send {
    /// Returns the log density and overwrites `gradient`. Both slices have the length `dim()`.
    /// Minus infinity rejects the position, and leaves the gradient unspecified.
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64;

    /// Returns the log density for a sampler that needs no gradient. `scratch` has the length
    /// `dim()`, and nothing reads it afterwards.
    fn log_density_alone(&mut self, position: &[f64], scratch: &mut [f64]) -> f64 {
        self.log_density(position, scratch)
    }

    /// Returns one part of the log density, and overwrites `gradient` with that part's. A density
    /// that has no parts gives zero.
    fn log_density_part(&mut self, _part: Part, _position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        0.0
    }

    /// Writes the draw that `position` stands for: the elements of every variable, in order.
    fn values(&mut self, position: &[f64], _rng: &mut dyn rand::Rng, values: &mut [f64]) {
        values.copy_from_slice(position);
    }

    /// Sets the centring of each coordinate, from 0 (non-centred) to 1, and its anchor; see
    /// [`Standardised`]. The default, 1 and 0, is the model as written. Both slices have the length
    /// `dim()`; only the [`Structure::centred`] entries are read.
    fn set_centring(&mut self, _centring: &[f64], _anchors: &[f64]) {}

    /// Takes the [`Structure::centred`] coordinates of `position` apart, into slices of the length
    /// `dim()` whose other entries are left alone.
    fn standardise(&mut self, _position: &[f64], _parts: Standardised<'_>) {}

    /// How many ODE solves have failed, and so rejected a position.
    fn failed_solves(&self) -> u64 {
        0
    }
}

/// Some of the terms of a log density.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The priors of the coordinates, Jacobian included. The rest is the likelihood and `factor`s.
    /// It is NaN where discrete parameters are summed out.
    Prior,
    /// The log Jacobian of the map from coordinates to parameters, at centring 1.
    Jacobian,
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64 + Send> Evaluator for F {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self(position, gradient)
    }
}

/// An evaluator whose type is chosen at run time.
pub(crate) struct AnyEvaluator<'a>(pub Box<dyn Evaluator + 'a>);

impl Evaluator for AnyEvaluator<'_> {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.log_density(position, gradient)
    }

    fn log_density_alone(&mut self, position: &[f64], scratch: &mut [f64]) -> f64 {
        self.0.log_density_alone(position, scratch)
    }

    fn log_density_part(&mut self, part: Part, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.log_density_part(part, position, gradient)
    }

    fn values(&mut self, position: &[f64], rng: &mut dyn rand::Rng, values: &mut [f64]) {
        self.0.values(position, rng, values);
    }

    fn set_centring(&mut self, centring: &[f64], anchors: &[f64]) {
        self.0.set_centring(centring, anchors);
    }

    fn standardise(&mut self, position: &[f64], parts: Standardised<'_>) {
        self.0.standardise(position, parts);
    }

    fn failed_solves(&self) -> u64 {
        self.0.failed_solves()
    }
}

/// Coordinates with a location-scale prior, in a form that does not depend on their centring.
///
/// Under the centring `c` the coordinate is `r * standard - c * scale * (anchor - location) / r`,
/// where `r² = 1 - c + c * scale²`.
pub struct Standardised<'a> {
    /// The value less its location, over its scale.
    pub standard: &'a mut [f64],
    /// The prior's location.
    pub location: &'a mut [f64],
    /// The logarithm of the prior's scale.
    pub ln_scale: &'a mut [f64],
}

/// What a compiled model adds to its density.
pub trait Structure: Send + Sync {
    /// The model's name.
    fn name(&self) -> &str;

    /// The variables of a draw, in the order of [`Evaluator::values`].
    fn variables(&self) -> &[VariableInfo];

    /// The coordinates whose centring can be set, in increasing order.
    fn centred(&self) -> &[usize];

    /// Overwrites the coordinates of the named parameters, at centring 1, so that they take the
    /// given values. The other coordinates stay.
    fn unconstrain(&self, given: &[(String, Vec<f64>)], position: &mut [f64]) -> Result<(), Error>;

    /// Gives the discrete coordinates of a random start, if there are any, values of their own kind.
    fn guess_discrete(&self, _position: &mut [f64], _radius: f64, _rng: &mut dyn rand::Rng) {}

    /// The name of the parameter that a coordinate belongs to.
    fn owner(&self, _coordinate: usize) -> Option<&str> {
        None
    }

    /// The position of each draw, at centring 1. It is not finite for a draw on the edge of its
    /// support. A draw is a row of [`variables`](Self::variables).
    fn positions(&self, _draws: &[&[f64]]) -> Result<Vec<Vec<f64>>, Error> {
        Err(unable(self.name(), "find the coordinates of a draw"))
    }

    /// Positions from the prior, as [`positions`](Self::positions) gives them. It is an error,
    /// however few are wanted, unless the prior is known to be normalised.
    fn prior_positions(&self, _count: usize, _seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        Err(unable(self.name(), "simulate from its prior"))
    }

    /// Names the statement, index and value that make the density or its gradient not finite at
    /// `position`, at centring 1. It is slow.
    fn explain(&self, position: &[f64]) -> Option<String>;

    /// A rough time for one gradient in nanoseconds, against which warm-up weighs the cost of a
    /// metric. It must come from the model and its data, never from a clock.
    fn gradient_cost(&self) -> Option<f64> {
        None
    }

    /// The observed variables, with one row: the data. A missing value is NaN.
    fn observed(&self) -> Result<Rows, Error> {
        Err(unable(self.name(), "list its observations"))
    }

    /// The names and shapes of the terms of the log likelihood, which are numbered through these
    /// variables in order. There is one term for each observation that could be left out: an
    /// element, a row of a multivariate family, or a whole series.
    fn likelihood_terms(&self) -> Result<Vec<VariableInfo>, Error> {
        Err(unable(self.name(), "split its likelihood by observation"))
    }

    /// Writes the log likelihood of term `terms.start + t` under draw `d` to
    /// `out[t * draws.len() + d]`. A draw is a row of [`variables`](Self::variables). A term that
    /// was not observed is NaN under every draw. Several threads call this at once.
    fn log_likelihood(
        &self,
        _draws: &[&[f64]],
        _terms: Range<usize>,
        _out: &mut [f64],
    ) -> Result<(), Error> {
        Err(unable(self.name(), "split its likelihood by observation"))
    }

    /// Simulates `draws` rows from the prior: parameters, kept values and observations.
    fn simulate_prior(&self, _draws: usize, _seed: u64) -> Result<Rows, Error> {
        Err(unable(self.name(), "simulate from its prior"))
    }

    /// Simulates one row of observations for each draw, for the rows of `data` if it is given and
    /// for the fitted rows otherwise. A draw is a row of [`variables`](Self::variables).
    fn simulate(
        &self,
        _draws: &[&[f64]],
        _data: Option<&Table>,
        _seed: u64,
    ) -> Result<Rows, Error> {
        Err(unable(self.name(), "simulate observations"))
    }
}

fn unable(model: &str, task: &str) -> Error {
    Error::Settings(format!("the model `{model}` cannot {task}"))
}

/// Variables, with any number of rows of their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// The variables of a row.
    pub variables: Vec<VariableInfo>,
    /// Row after row: the elements of every variable, in order.
    pub values: Vec<f64>,
}

/// A model whose draws have a Rust type.
pub trait Model: LogDensity {
    /// One draw.
    type Draw;

    /// Builds a draw from the elements of every variable, in order.
    fn draw(variables: &[VariableInfo], values: &[f64]) -> Self::Draw;
}
