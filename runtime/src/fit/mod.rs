//! The result of sampling a model.

use crate::{Run, Structure};
use std::marker::PhantomData;
use std::sync::Arc;

/// The posterior draws of a model `M`.
pub struct Fit<M> {
    run: Run,
    structure: Option<Arc<dyn Structure>>,
    // A function type, so that a fit is `Send` and `Sync` whatever the model is.
    model: PhantomData<fn() -> M>,
}

impl<M> Fit<M> {
    /// Wraps what a sampler made. Nothing is computed until it is asked for.
    pub fn new(run: Run, structure: Option<Arc<dyn Structure>>) -> Self {
        Self { run, structure, model: PhantomData }
    }

    /// The draws and statistics as the sampler left them.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The model's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.structure.as_deref().map(Structure::name)
    }
}
