//! What runs when a sampler is given a model, which depends on the model's discrete parameters.

use super::Algorithm;
use crate::compiled::Compiled;
use crate::sampler::gibbs::Gibbs;
use crate::{Error, Evaluator, LogDensity};

/// What a user builds and calls `sample` on.
pub trait Sampler {
    /// `dim` is that of the model's `LogDensity`.
    fn course(&self, compiled: Option<&Compiled>, dim: usize) -> Result<Course, Error>;
}

pub struct Course {
    pub algorithm: Box<dyn Algorithm>,
    /// What the fit says was done.
    pub name: String,
    /// It exceeds the model's own if the algorithm moves coordinates that could be summed out.
    pub dim: usize,
}

impl Course {
    pub fn evaluator<'m>(&self, model: &'m impl LogDensity) -> Box<dyn Evaluator + 'm> {
        match model.compiled() {
            Ok(Some(compiled)) if self.dim > model.dim() => Box::new(compiled.joint()),
            _ => Box::new(model.evaluator()),
        }
    }
}

impl<A: Algorithm + Clone + 'static> Sampler for A {
    fn course(&self, compiled: Option<&Compiled>, dim: usize) -> Result<Course, Error> {
        let (algorithm, name) = (Box::new(self.clone()), self.name());
        let Some(model) = compiled.filter(|model| !model.discrete().supports.is_empty()) else {
            return Ok(Course { algorithm, name: name.to_owned(), dim });
        };
        let names = |is_discrete: bool| {
            let mut parameters = model.parameters();
            let first = model.discrete().continuous;
            parameters.retain(|own| own.coordinates.iter().any(|&k| (k >= first) == is_discrete));
            Vec::from_iter(parameters.into_iter().map(|parameter| parameter.name))
        };
        let (continuous, discrete) = (names(false), names(true).join(", "));
        if model.discrete().is_summed() {
            return Ok(Course {
                algorithm,
                name: format!("{name} with {discrete} summed out"),
                dim,
            });
        }
        let Some(update) = self.as_update() else {
            return Err(Error::Settings(format!(
                "the sampler `{name}` moves only continuous parameters, and `{discrete}` cannot be summed out cheaply; use `Nuts`, `Hmc`, `Metropolis` or `Gibbs`"
            )));
        };
        let gibbs = Gibbs::with_settings(self.settings().clone());
        if continuous.is_empty() {
            return gibbs.course(compiled, dim);
        }
        let course = gibbs.block(continuous, update).course(compiled, dim)?;
        Ok(Course { name: format!("{name} with Gibbs steps for {discrete}"), ..course })
    }
}
