//! Draws by name, without the type of their model.

use super::summary::{Summary, SummaryRow};
use super::{Arrangement, Origin, Warning, fingerprint, names, warnings};
use crate::diagnostics::e_bfmi;
use crate::text::{counted, printable};
use crate::{Chain, Error, Run, Statistics, Structure, Variable, VariableInfo};
use rayon::prelude::*;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Columns gathered in one pass over the rows: one cache line of each row.
const BLOCK: usize = 8;

/// Named draws in chains: a posterior, a prediction, or the contents of a file.
#[derive(Clone)]
pub struct Draws {
    run: Arc<Run>,
    pub(super) structure: Option<Arc<dyn Structure>>,
    pub(crate) origin: Origin,
    width: usize,
    summary: Arc<OnceLock<Summary>>,
}

impl Draws {
    pub(crate) fn with_origin(
        run: Run,
        structure: Option<Arc<dyn Structure>>,
        origin: Origin,
    ) -> Self {
        let width = run.variables.iter().map(VariableInfo::size).sum();
        Self { run: Arc::new(run), structure, origin, width, summary: Arc::default() }
    }

    /// Attaches a model whose variables have the shapes of these.
    pub(crate) fn with_model(mut self, structure: Option<Arc<dyn Structure>>) -> Self {
        if let Some(structure) = &structure {
            Arc::make_mut(&mut self.run).variables = structure.variables().to_vec();
            self.origin.model = Some(structure.name().to_owned());
        }
        Self::with_origin(Arc::unwrap_or_clone(self.run), structure, self.origin)
    }

    /// The number of elements in a draw.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// A hash of the observations that were fitted, if they are known.
    pub(crate) fn fingerprint(&self) -> Option<u64> {
        self.origin.data.or_else(|| fingerprint(self.structure.as_deref()?))
    }

    /// The draws and statistics as the sampler left them.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The model's name, if it is known.
    pub fn name(&self) -> Option<&str> {
        self.origin.model.as_deref()
    }

    /// How the draws were made, and how many there are.
    pub(crate) fn description(&self) -> String {
        let chains = counted(self.run.chains.len(), "chain");
        let draws = counted(self.draws_per_chain(), "draw");
        let count = match self.origin.arrangement {
            Arrangement::Chains => format!("{chains} of {draws}, "),
            Arrangement::Unordered => format!("{draws}, "),
            Arrangement::Point => String::new(),
        };
        let headline = self.origin.headline.as_ref().map_or(String::new(), |it| format!("; {it}"));
        format!("{}, {count}seed {}{}", self.run.sampler, self.run.seed, printable(&headline))
    }

    /// The names and shapes of the variables.
    pub fn variables(&self) -> &[VariableInfo] {
        &self.run.variables
    }

    /// The number of draws, over all chains.
    pub fn len(&self) -> usize {
        self.run.chains.len() * self.draws_per_chain()
    }

    /// Whether there are no draws.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of draws in each chain.
    pub fn draws_per_chain(&self) -> usize {
        self.run.chains.first().map_or(0, |chain| chain.statistics.len())
    }

    /// Every draw, chain after chain, as the elements of every variable in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + DoubleEndedIterator + Clone {
        let (length, width) = (self.draws_per_chain(), self.width);
        (0..self.len())
            .map(move |at| &self.run.chains[at / length].values[at % length * width..][..width])
    }

    pub(crate) fn statistics(&self) -> impl Iterator<Item = &Statistics> {
        self.run.chains.iter().flat_map(|chain| &chain.statistics)
    }

    /// The draws of a scalar or of one element: `sigma`, `m[1,2]`, `alpha[Hennepin]`.
    ///
    /// Along an `Index`, an element goes by its label. A number that is not a label is a position
    /// from 0, unless some of the labels are numbers.
    pub fn variable(&self, name: &str) -> Result<Variable, Error> {
        Ok(self.column(names::column(self.variables(), name)?))
    }

    /// The draws of every element of a variable, by position, last axis fastest.
    pub fn elements(&self, name: &str) -> Result<Vec<Variable>, Error> {
        Ok(self.map_columns(names::columns(self.variables(), name)?, |_, variable| variable))
    }

    pub(crate) fn column(&self, column: usize) -> Variable {
        self.arranged(self.rows().map(|row| row[column]).collect())
    }

    fn arranged(&self, values: Vec<f64>) -> Variable {
        match self.origin.arrangement {
            Arrangement::Chains => Variable::new(values, self.run.chains.len()),
            Arrangement::Unordered | Arrangement::Point => Variable::unordered(values),
        }
    }

    /// Applies `function` to columns in parallel, holding only a few of them at a time.
    pub(crate) fn map_columns<T: Send>(
        &self,
        columns: Range<usize>,
        function: impl Fn(usize, Variable) -> T + Sync,
    ) -> Vec<T> {
        let block = columns.len().div_ceil(rayon::current_num_threads()).clamp(1, BLOCK);
        let function = &function;
        let gather = |start: usize| {
            let block = start..columns.end.min(start + block);
            let mut gathered = vec![vec![0.0; self.len()]; block.len()];
            let rows = self.run.chains.iter().flat_map(|c| c.values.chunks_exact(self.width));
            for (at, row) in rows.enumerate() {
                for (column, value) in gathered.iter_mut().zip(&row[block.clone()]) {
                    column[at] = *value;
                }
            }
            block.zip(gathered).map(move |(at, values)| function(at, self.arranged(values)))
        };
        columns.clone().into_par_iter().step_by(block).flat_map_iter(gather).collect()
    }

    /// A table of estimates and diagnostics, followed by the warnings.
    pub fn summary(&self) -> Summary {
        self.cached_summary().clone()
    }

    pub(crate) fn cached_summary(&self) -> &Summary {
        if let Some(summary) = self.summary.get() {
            return summary;
        }
        // Outside the cell: a thread that waits for parallel work may take up a task that asks for
        // this same summary.
        let names: Vec<String> = names::all(self.variables()).collect();
        let rows = self.map_columns(0..self.width, |at, draws| SummaryRow::new(&names[at], &draws));
        let warnings = warnings::find(self, &rows);
        self.summary.get_or_init(|| Summary::new(self, rows, warnings))
    }

    /// The reasons to distrust these draws, gravest first. A healthy fit has none.
    pub fn warnings(&self) -> Vec<Warning> {
        self.cached_summary().warnings().to_vec()
    }

    /// The number of kept draws whose trajectory diverged.
    pub fn divergences(&self) -> usize {
        self.statistics().filter(|statistics| statistics.diverged).count()
    }

    /// The gradients that the run evaluated, warm-up included.
    pub fn gradient_evaluations(&self) -> u64 {
        self.run.chains.iter().map(|chain| chain.gradient_evaluations).sum()
    }

    /// The seed that reproduces the run.
    pub fn seed(&self) -> u64 {
        self.run.seed
    }

    /// The mean probability of accepting a proposal, for each chain.
    pub fn acceptance_rates(&self) -> Vec<f64> {
        let rate = |chain: &Chain| {
            chain.statistics.iter().map(|s| s.acceptance).sum::<f64>()
                / chain.statistics.len() as f64
        };
        self.run.chains.iter().map(rate).collect()
    }

    /// The energy Bayesian fraction of missing information, for each chain. Below 0.3, the sampler
    /// has trouble reaching the tails. NaN for a sampler without an energy.
    pub fn e_bfmi(&self) -> Vec<f64> {
        let energy = |chain: &Chain| chain.statistics.iter().map(|s| s.energy).collect::<Vec<_>>();
        self.run.chains.iter().map(|chain| e_bfmi(&energy(chain))).collect()
    }
}

/// One line that says what the draws are.
impl fmt::Display for Draws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            write!(f, "{name}: ")?;
        }
        f.write_str(&self.description())
    }
}

debug_as_display!(Draws);
