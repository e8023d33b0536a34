//! A series whose hidden states are summed out.

use super::Lower;
use super::density::{Event, Stray, Unit};
use super::distribution::{Distribution, Form};
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use crate::syntax::ast::Expr;
use probity_autodiff::graph::{Routine, Stage, Statement, Traced, View};
use probity_distributions::generic::{Domain, Family};
use proc_macro2::Ident;

impl<'a> Lower<'a> {
    /// The log likelihood of a series, and the probability of each state at each step.
    pub(super) fn hidden_markov(
        &mut self,
        distribution: &Distribution<'a>,
        event: Event<'_>,
    ) -> Outcome<(Traced, View)> {
        let Form::HiddenMarkov { initial, transition, emission } = &distribution.form else {
            bail!(
                self,
                &distribution.source,
                "`{}` has no hidden states; only a `HiddenMarkov` does",
                distribution.source
            );
        };
        self.require_rank(initial, 1..=1).and(self.require_rank(transition, 2..=2))?;
        event.iter().try_for_each(|series| self.require_rank(series, 1..=usize::MAX))?;
        let (states, steps) =
            (self.graph().shape(&initial.view)[0], self.graph().shape(&event[0].view)[0]);
        let rows = self.conform(transition, 0, &[states; 2], &format!("`{}`", initial.source))?;
        self.require_like(
            Family::Categorical,
            initial,
            "the initial probabilities of a `HiddenMarkov`",
        )?;
        self.each(&[states], &mut |this, from| {
            let row = Operand {
                tensor: rows.narrowed(this.graph().part(&rows.view, from)),
                source: transition.source.clone(),
            };
            this.require_like(
                Family::Categorical,
                &row,
                "each row of the transition matrix of a `HiddenMarkov`",
            )
        })?;
        let owner = format!("`{}`", event[0].source);
        let ln_emission = self.tabulate(&[states, steps], &mut |this, index| {
            let step = Unit { shape: &[steps], index: &index[1..], owner: &owner };
            let outcomes: Vec<Operand> = event
                .iter()
                .map(|series| this.pick(series, series.rank() - 1, step))
                .collect::<Outcome<_>>()?;
            let component = this.component(emission, &[index[1], index[0]])?;
            let one = Unit { owner: &format!("a step of {owner}"), ..Unit::default() };
            Ok(this.ln_density(&component, &outcomes, one, Stray::Impossible)?.0.into())
        })?;
        let inputs = [&initial.reals(self.graph()), &rows.reals(self.graph()), &ln_emission];
        let shapes = [Vec::new(), vec![states], vec![states; 2], vec![states, steps]];
        let stage = inputs
            .iter()
            .map(|view| self.builder.graph.stage(view.element))
            .fold(Stage::Data, Stage::max);
        let (call, mut results) = self.builder.prepare_call(
            Routine::HiddenMarkov,
            &[states, steps],
            &inputs,
            &shapes,
            stage,
        );
        self.builder.push(Statement::Call(Box::new(call)));
        Ok((Traced(results[0].element), results.remove(3)))
    }

    /// `D.state_probabilities(y)`, as `[step][state]`.
    pub(super) fn state_probabilities(
        &mut self,
        distribution: &Distribution<'a>,
        name: &Ident,
        arguments: &'a [Expr],
    ) -> Outcome<Tensor> {
        let [series] = self.exactly(name, arguments, "y")?;
        let event = self.event(series)?;
        let outer = std::mem::replace(&mut self.querying, true);
        let found = self.hidden_markov(distribution, &event);
        self.querying = outer;
        let mut by_state = found?.1;
        by_state.axes.reverse();
        let array = self.builder.copy("state_probabilities", &by_state, Stage::Data);
        if self.graph().is_parametric(by_state.element) {
            self.barred.push((
                array,
                name.into(),
                "state probabilities can be kept with `pub let`, but the density cannot read them",
            ));
        }
        Ok(Tensor { domain: Some(Domain::Simplex), ..Tensor::real(self.graph().view(array)) })
    }
}
