//! Gibbs sampling: a transition updates each block of parameters in turn, given all the others.

mod block;
mod conditional;
mod scheme;
mod site;
mod sweep;

pub use conditional::State;

use super::chain::{Course, Sampler, Settings, shared_methods};
use super::{Hmc, Metropolis, Nuts};
use crate::Error;
use crate::compiled::Compiled;
use conditional::Conditional;
use std::sync::Arc;

/// How the parameters of a [`Gibbs`] block move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update {
    /// Each element from its normal, gamma, inverse gamma, beta or Dirichlet conditional.
    Conjugate,
    /// Each element from the weights of all its values, which must be finitely many.
    Enumeration,
    /// Each element by slice sampling, with a width that warm-up learns.
    Slice,
    /// All together. Of this sampler's settings, those that all samplers share are not read.
    Nuts(Nuts),
    /// Likewise.
    Hmc(Hmc),
    /// Likewise.
    Metropolis(Metropolis),
}

impl From<Nuts> for Update {
    fn from(sampler: Nuts) -> Self {
        Self::Nuts(sampler)
    }
}

impl From<Hmc> for Update {
    fn from(sampler: Hmc) -> Self {
        Self::Hmc(sampler)
    }
}

impl From<Metropolis> for Update {
    fn from(sampler: Metropolis) -> Self {
        Self::Metropolis(sampler)
    }
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each block")]
enum Choice {
    Update(Update),
    Conditional(Conditional),
}

/// The Gibbs sampler. A parameter that is in no block gets the first [`Update`] that suits it, of
/// `Conjugate`, `Enumeration` and `Slice`; the fit says which.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Gibbs {
    settings: Settings,
    blocks: Vec<(Vec<String>, Choice)>,
}

impl Gibbs {
    shared_methods!();

    pub(super) fn with_settings(settings: Settings) -> Self {
        Self { settings, blocks: Vec::new() }
    }

    /// Says how the parameters with these names move. Blocks run in the order that they are given.
    pub fn block(
        mut self,
        names: impl IntoIterator<Item: Into<String>>,
        update: impl Into<Update>,
    ) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        self.blocks.push((names, Choice::Update(update.into())));
        self
    }

    /// Draws one parameter by a function of your own.
    ///
    /// `draw(state, values, rng)` overwrites `values`, the parameter's elements on the model's own
    /// scale, with a draw from their distribution given the rest of `state`. A later draw outside
    /// the support is refused and counts as a divergence.
    pub fn conditional(
        mut self,
        name: impl Into<String>,
        draw: impl Fn(&State, &mut [f64], &mut dyn rand::Rng) + Send + Sync + 'static,
    ) -> Self {
        self.blocks.push((vec![name.into()], Choice::Conditional(Conditional(Arc::new(draw)))));
        self
    }
}

impl Sampler for Gibbs {
    fn course(&self, compiled: Option<&Compiled>, dim: usize) -> Result<Course, Error> {
        scheme::course(self, compiled, dim)
    }
}
