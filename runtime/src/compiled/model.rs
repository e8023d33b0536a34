//! A model with its data, as samplers and fits see it.

use super::discrete::{Discrete, Marginal};
use super::generative::{self, Likelihood};
use super::inputs::Inputs;
use super::layout::Layout;
use super::{CompiledEvaluator, LaneKind, Prepared, Reference, explain, inverse};
use crate::binding::Bound;
use crate::density::AnyEvaluator;
use crate::{Error, Evaluator, LogDensity, Rows, Structure, Table, VariableInfo};
use probity_autodiff::graph::Program;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Once, OnceLock};

/// What the type of every `prob!` model wraps. It is not generic, so it compiles once.
#[derive(Clone)]
pub struct Compiled(pub(super) Arc<Instance>);

pub(super) struct Instance {
    pub inputs: Arc<Inputs>,
    pub layout: Layout,
    pub discrete: Discrete,
    prepared: Prepared,
    centred: Vec<usize>,
    likelihood: OnceLock<Result<Likelihood, Error>>,
}

impl Compiled {
    pub(super) fn new(inputs: Inputs, bound: &[Bound]) -> Result<Self, Error> {
        let program = &inputs.blueprint.description().density;
        let slices: Vec<&[f64]> = inputs.values.iter().map(Vec::as_slice).collect();
        let Some(prepared) = (inputs.blueprint.code.prepare)(&slices) else {
            explain::measure(program, &inputs, bound, &[])?;
            return Err(Error::Data("the data breaks one of the model's conditions".to_owned()));
        };
        let layout = Layout::new(program, &inputs, prepared.measures.clone());
        let spans = program.coordinates.iter().zip(&layout.coordinates);
        let centred = spans.filter(|(span, _)| span.centring.is_some());
        let centred = centred.flat_map(|(_, coordinates)| coordinates.clone()).collect();
        let discrete = Discrete::new(&inputs, &layout, prepared.cost);
        let (inputs, likelihood) = (Arc::new(inputs), OnceLock::new());
        Ok(Self(Arc::new(Instance { inputs, layout, discrete, prepared, centred, likelihood })))
    }

    pub(crate) fn variables(&self) -> &[VariableInfo] {
        &self.0.layout.variables
    }

    /// The emitted code on these lanes, if this build and this processor have them.
    pub fn on_lanes(&self, lanes: LaneKind) -> Option<CompiledEvaluator<'_>> {
        self.0.on_lanes(lanes)
    }

    /// The model as it was written, on the interpreter.
    pub fn reference(&self) -> Reference<'_> {
        self.0.reference()
    }
}

impl Instance {
    pub fn density(&self) -> &'static Program {
        &self.inputs.blueprint.description().density
    }

    fn on_lanes(&self, lanes: LaneKind) -> Option<CompiledEvaluator<'_>> {
        CompiledEvaluator::new(
            &self.inputs.blueprint.code,
            &self.prepared,
            self.layout.dim(),
            lanes,
        )
    }

    fn likelihood(&self) -> Result<&Likelihood, Error> {
        self.likelihood.get_or_init(|| Likelihood::new(self)).as_ref().map_err(Error::clone)
    }

    pub fn reference(&self) -> Reference<'_> {
        Reference::new(self)
    }

    pub fn evaluator(&self) -> impl Evaluator {
        let fastest = LaneKind::ALL.into_iter().find_map(|lanes| self.on_lanes(lanes));
        fastest.expect("plain numbers are always there")
    }
}

impl LogDensity for Compiled {
    fn dim(&self) -> usize {
        let Instance { discrete, layout, .. } = &*self.0;
        if discrete.is_summed() { discrete.continuous } else { layout.dim() }
    }

    fn evaluator(&self) -> impl Evaluator {
        static NOTE: Once = Once::new();
        if cfg!(debug_assertions) {
            NOTE.call_once(|| {
                eprintln!(
                    "note: this build is not optimised; sampling is much faster with `--release`"
                );
            });
        }
        let (discrete, joint) = (&self.0.discrete, self.0.evaluator());
        AnyEvaluator(match discrete.is_summed() {
            true => Box::new(Marginal::new(discrete, joint)),
            false => Box::new(joint),
        })
    }

    fn structure(&self) -> Option<Arc<dyn Structure>> {
        Some(self.0.clone())
    }

    fn compiled(&self) -> Result<Option<&Compiled>, Error> {
        Ok(Some(self))
    }
}

impl Structure for Instance {
    fn name(&self) -> &str {
        &self.inputs.blueprint.description().name
    }

    fn variables(&self) -> &[VariableInfo] {
        &self.layout.variables
    }

    fn centred(&self) -> &[usize] {
        &self.centred
    }

    fn unconstrain(&self, given: &[(String, Vec<f64>)], position: &mut [f64]) -> Result<(), Error> {
        let mut whole = self.discrete.completed(position);
        inverse::unconstrain(self, given, &mut whole)?;
        position.copy_from_slice(&whole[..position.len()]);
        Ok(())
    }

    fn guess_discrete(&self, position: &mut [f64], radius: f64, rng: &mut dyn rand::Rng) {
        self.discrete.guess(position, radius, rng);
    }

    fn owner(&self, coordinate: usize) -> Option<&str> {
        let span = self.layout.coordinates.iter().position(|span| span.contains(&coordinate))?;
        Some(&self.density().coordinates[span].name)
    }

    fn positions(&self, draws: &[&[f64]]) -> Result<Vec<Vec<f64>>, Error> {
        let mut positions = inverse::positions(self, draws);
        if self.discrete.is_summed() {
            positions.iter_mut().for_each(|position| position.truncate(self.discrete.continuous));
        }
        Ok(positions)
    }

    fn prior_positions(&self, count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        let draws = generative::parameters(self, count, seed)?;
        self.positions(&Vec::from_iter(draws.iter().map(Vec::as_slice)))
    }

    fn explain(&self, position: &[f64]) -> Option<String> {
        explain::position(self, &self.discrete.completed(position))
    }

    fn gradient_cost(&self) -> Option<f64> {
        Some(self.discrete.cost(self.prepared.cost))
    }

    fn observed(&self) -> Result<Rows, Error> {
        generative::observed(self)
    }

    fn likelihood_terms(&self) -> Result<Vec<VariableInfo>, Error> {
        Ok(self.likelihood()?.task.results.clone())
    }

    fn log_likelihood(
        &self,
        draws: &[&[f64]],
        terms: Range<usize>,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.likelihood().map(|likelihood| likelihood.fill(draws, terms, out))
    }

    fn simulate_prior(&self, draws: usize, seed: u64) -> Result<Rows, Error> {
        generative::prior(self, draws, seed)
    }

    fn simulate(&self, draws: &[&[f64]], data: Option<&Table>, seed: u64) -> Result<Rows, Error> {
        match data {
            Some(table) => generative::predict(self, draws, table, seed),
            None => generative::posterior_predictive(self, draws, seed),
        }
    }
}

/// Shows the sizes, since the data would fill pages.
impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inputs { blueprint, values, .. } = &*self.0.inputs;
        let mut sizes = f.debug_map();
        for (number, size) in blueprint.description().sizes.iter().enumerate() {
            let value = values[Inputs::cell(blueprint, number)][0] as usize;
            sizes.entry(&format_args!("{}", size.name), &value);
        }
        sizes.finish()
    }
}
