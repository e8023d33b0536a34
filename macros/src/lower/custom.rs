//! `Custom(|y| ln_density)`, whose closure may be written for an element or for a whole array.

use super::Lower;
use super::distribution::{Distribution, Form, Outline, Shared, made};
use super::value::{Closure, Operand, Tensor};
use crate::check::Outcome;

impl<'a> Lower<'a> {
    pub(super) fn custom_density(&mut self, closure: &Closure<'a>, x: &Tensor) -> Outcome<Operand> {
        let value = self.sealing("the closure of a distribution", |this| {
            this.apply(closure, vec![x.clone().into()])
        })?;
        let density = self.as_operand(value, &closure.body.source)?;
        self.require_numbers(&density).map(|()| density)
    }

    /// A `Custom` as a distribution of the largest parts of `x`, of at most `most` axes, for which
    /// its closure gives one number. `None` if those are single elements.
    pub(super) fn custom_of_arrays(
        &mut self,
        distribution: &Distribution<'a>,
        x: &Operand,
        most: usize,
    ) -> Option<Shared<'a>> {
        let Form::Custom(closure) = &distribution.form else { return None };
        // One that ignores its argument would suit any part.
        let names = closure.body.source.names();
        if !closure.patterns[0].names().into_iter().any(|name| names.contains(name)) {
            return None;
        }
        let rank =
            (1..=x.rank().min(most)).rev().find(|&rank| self.gives_one_number(closure, x, rank))?;
        let outline = Outline { rank, ..distribution.outline.clone() };
        Some(made(Form::Custom(closure.clone()), outline, &distribution.source))
    }

    /// Tries the closure on a part of `x`, and leaves no statements or errors behind.
    fn gives_one_number(&mut self, closure: &Closure<'a>, x: &Operand, rank: usize) -> bool {
        let (reports, mutables) = (self.diagnostics.count(), self.mutables);
        let shape = self.graph().shape(&x.view);
        let mut is_scalar = false;
        self.builder.open(None, &[]);
        let tried = self.each(&shape[..shape.len() - rank], &mut |this, index| {
            let part = x.narrowed(this.graph().part(&x.view, index));
            let part = this.unwrapped(&part);
            is_scalar = this.custom_density(closure, &part)?.rank() == 0;
            Ok(())
        });
        self.builder.close();
        self.mutables = mutables;
        if self.exhausted.is_none() {
            self.diagnostics.retract_to(reports);
        }
        tried.is_ok() && is_scalar
    }
}
