//! The result of sampling a model.
//!
//! [`Draws`] does the work and is compiled once; [`Fit`] adds the model's type to it.

pub(crate) mod digits;
mod divergences;
mod draws;
pub(crate) mod names;
mod origin;
mod predict;
mod summary;
pub(crate) mod warnings;

pub use divergences::DivergenceSite;
pub use draws::Draws;
pub(crate) use origin::{Arrangement, Origin, derived, fingerprint};
pub(crate) use summary::HDI_PROBABILITY;
pub use summary::{Summary, SummaryRow};
pub use warnings::{Warning, WarningKind};

use crate::{Model, Run, Structure};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

/// The posterior draws of a model `M`. It has every method of [`Draws`].
pub struct Fit<M> {
    draws: Draws,
    // A function type, so that a fit is `Send` and `Sync` whatever the model is.
    model: PhantomData<fn() -> M>,
}

impl<M> Fit<M> {
    /// Wraps what a sampler made. Nothing is computed until it is asked for.
    pub fn new(run: Run, structure: Option<Arc<dyn Structure>>) -> Self {
        let model = structure.as_deref().map(|structure| structure.name().to_owned());
        Self::from_draws(Draws::with_origin(run, structure, Origin { model, ..Origin::default() }))
    }

    pub(crate) fn from_draws(draws: Draws) -> Self {
        Self { draws, model: PhantomData }
    }
}

impl<M: Model> Fit<M> {
    /// Every draw, chain after chain.
    pub fn draws(&self) -> impl ExactSizeIterator<Item = M::Draw> + DoubleEndedIterator + Clone {
        self.rows().map(|row| M::draw(self.variables(), row))
    }
}

impl<M> Deref for Fit<M> {
    type Target = Draws;

    fn deref(&self) -> &Draws {
        &self.draws
    }
}

impl<M> From<Fit<M>> for Draws {
    fn from(fit: Fit<M>) -> Self {
        fit.draws
    }
}

impl<M> Clone for Fit<M> {
    fn clone(&self) -> Self {
        Self::from_draws(self.draws.clone())
    }
}

impl<M> fmt::Debug for Fit<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draws.fmt(f)
    }
}
