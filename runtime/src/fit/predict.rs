//! Draws that are simulated from a model.

use super::{Origin, derived};
use crate::{
    Chain, Draws, Error, LogDensity, Rows, Run, Statistics, Structure, Table, VariableInfo,
};

/// Keeps a simulation's random numbers apart from those that the sampler made from the same seed.
const SIMULATION: u64 = 0x9e37_79b9_7f4a_7c15;

const PRIOR_DRAWS: usize = 1000;

impl Draws {
    /// Simulates the observations again under each draw. The same fit gives the same result.
    pub fn posterior_predictive(&self) -> Result<Draws, Error> {
        self.simulate(derived::POSTERIOR_PREDICTIVE, None)
    }

    /// Simulates outcomes for new rows under each draw. The table needs no outcomes.
    pub fn predict(&self, table: &Table) -> Result<Draws, Error> {
        self.simulate(derived::PREDICTION, Some(table))
    }

    fn simulate(&self, what: &str, table: Option<&Table>) -> Result<Draws, Error> {
        let rows: Vec<&[f64]> = self.rows().collect();
        let model = self.model(&format!("a {what}"))?;
        self.derive(what, model.simulate(&rows, table, self.seed() ^ SIMULATION)?)
    }

    /// Simulates 1000 sets of parameters and observations from this fit's prior.
    pub fn prior_predictive(&self) -> Result<Draws, Error> {
        prior(self.model("a prior predictive")?, PRIOR_DRAWS, self.seed())
    }

    /// Simulates parameters and observations from a model's prior, without fitting it.
    pub fn from_prior(model: &impl LogDensity, draws: usize, seed: u64) -> Result<Draws, Error> {
        prior(&*model.structure().ok_or_else(|| no_model("a prior predictive"))?, draws, seed)
    }

    /// Keeps every `step`th draw of each chain, to make predictions for many rows fit in memory.
    /// The warnings stay those of all the draws.
    pub fn thin(&self, step: usize) -> Result<Draws, Error> {
        if step == 0 {
            return Err(Error::Settings("`thin` takes a step of at least 1".to_owned()));
        }
        let thin = |chain: &Chain| Chain {
            values: chain
                .values
                .chunks(self.width().max(1))
                .step_by(step)
                .flatten()
                .copied()
                .collect(),
            statistics: chain.statistics.iter().step_by(step).copied().collect(),
            ..*chain
        };
        let Run { sampler, seed, variables, chains } = self.run();
        let chains = chains.iter().map(thin).collect();
        let run =
            Run { sampler: sampler.clone(), seed: *seed, variables: variables.clone(), chains };
        Ok(Draws::with_origin(run, self.structure.clone(), self.bequest()))
    }

    /// The model, which `task` needs.
    pub(crate) fn model(&self, task: &str) -> Result<&dyn Structure, Error> {
        self.structure.as_deref().ok_or_else(|| no_model(task))
    }

    fn bequest(&self) -> Origin {
        Origin { inherited: Some(self.warnings()), ..self.origin.clone() }
    }

    /// Arranges one row for each draw in this fit's chains, with this fit's warnings.
    pub(crate) fn derive(&self, what: &str, rows: Rows) -> Result<Draws, Error> {
        let Rows { variables, mut values } = checked(rows, self.len())?;
        let per_chain = values.len() / self.run().chains.len().max(1);
        // From the back, so that only one chain's values exist twice at a time.
        let take = |chain: &Chain| {
            let own = values.split_off(values.len() - per_chain);
            values.shrink_to_fit();
            Chain { values: own, statistics: chain.statistics.clone(), ..*chain }
        };
        let mut chains: Vec<Chain> = self.run().chains.iter().rev().map(take).collect();
        chains.reverse();
        let run = Run { sampler: what.to_owned(), seed: self.seed(), variables, chains };
        Ok(Draws::with_origin(run, None, self.bequest()))
    }
}

fn no_model(task: &str) -> Error {
    Error::Settings(format!(
        "{task} needs the fit of a `prob!` model; for saved draws, use `Fit::open(path, &model)`"
    ))
}

fn prior(model: &dyn Structure, draws: usize, seed: u64) -> Result<Draws, Error> {
    let Rows { variables, values } =
        checked(model.simulate_prior(draws, seed ^ SIMULATION)?, draws)?;
    let chain = Chain { values, statistics: vec![Statistics::UNKNOWN; draws], ..Chain::default() };
    let run = Run { sampler: derived::PRIOR.to_owned(), seed, variables, chains: vec![chain] };
    // Independent draws have nothing to converge to.
    let origin = Origin {
        model: Some(model.name().to_owned()),
        inherited: Some(Vec::new()),
        ..Origin::default()
    };
    Ok(Draws::with_origin(run, None, origin))
}

fn checked(rows: Rows, draws: usize) -> Result<Rows, Error> {
    let expected = draws * rows.variables.iter().map(VariableInfo::size).sum::<usize>();
    if rows.values.len() != expected {
        let found = rows.values.len();
        return Err(Error::Inference(format!(
            "the model gave {found} values in place of {expected}"
        )));
    }
    Ok(rows)
}
