//! Streams the log likelihood, observation by observation.

use crate::diagnostics::Moments;
use crate::fit::digits::{fixed, write_table};
use crate::fit::{derived, names};
use crate::text::{counted, list, quoted};
use crate::{Draws, Error, Rows, VariableInfo};
use rayon::prelude::*;
use std::fmt;

/// The values that one thread holds at a time: 16 MB. A model repeats its work on each draw for
/// every block, so blocks should not be small.
const BLOCK_VALUES: usize = 1 << 21;

/// The variable in which Stan's programs, by custom, keep their pointwise log likelihood.
const STORED: &str = "log_lik";

/// The observations that a criterion covers.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Terms {
    variables: Vec<VariableInfo>,
    /// The numbers of the terms that were observed.
    pub present: Vec<usize>,
}

impl Terms {
    /// The name of observation `index` among those present.
    pub fn name(&self, index: usize) -> Option<String> {
        names::of_column(&self.variables, *self.present.get(index)?)
    }

    /// Counts the observations whose value exceeds `limit`, and names the worst.
    pub fn above(&self, values: &[f64], limit: f64) -> Option<String> {
        let mut high: Vec<usize> = (0..values.len()).filter(|&at| values[at] > limit).collect();
        high.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let name = |&at: &usize| {
            format!("{} ({:.2})", quoted(&self.name(at).unwrap_or_default()), values[at])
        };
        let all = counted(values.len(), "observation");
        (!high.is_empty())
            .then(|| format!("{} of {all}: {}", high.len(), list(high.iter().map(name), 3)))
    }
}

impl Draws {
    /// The log likelihood of each observation under each draw, named and shaped as the
    /// observations are. It is held whole, which [`loo`](Self::loo) and [`waic`](Self::waic) avoid.
    pub fn log_likelihood(&self) -> Result<Draws, Error> {
        let structure = self.model("the log likelihood")?;
        let variables = structure.likelihood_terms()?;
        let width: usize = variables.iter().map(VariableInfo::size).sum();
        let rows: Vec<&[f64]> = self.rows().collect();
        let mut values = Vec::new();
        values.try_reserve_exact(width.saturating_mul(rows.len())).map_err(|_| {
            Error::Settings(format!(
                "the log likelihood of {width} observations under {} draws does not fit in \
                 memory; `thin` the draws first, or use `loo`, which streams it",
                rows.len()
            ))
        })?;
        for draws in rows.chunks((BLOCK_VALUES / width.max(1)).max(1)) {
            let mut block = vec![0.0; width * draws.len()];
            structure.log_likelihood(draws, 0..width, &mut block)?;
            for draw in 0..draws.len() {
                values.extend(block.iter().skip(draw).step_by(draws.len()));
            }
        }
        self.derive(derived::LOG_LIKELIHOOD, Rows { variables, values })
    }

    /// Applies `function` to each observation's log likelihood under every draw.
    pub(super) fn map_terms<T: Send>(
        &self,
        function: impl Fn(&mut [f64]) -> T + Sync,
    ) -> Result<(Terms, Vec<T>), Error> {
        let rows: Vec<&[f64]> = self.rows().collect();
        if rows.len() < 2 {
            return Err(Error::Settings("LOO and WAIC need at least two draws".to_owned()));
        }
        let source = match (self.model("LOO or WAIC"), names::whole(self.variables(), STORED)) {
            (Err(_), Ok(stored)) => Source::Stored(stored.0, stored.1.start),
            (model, _) => Source::Model(model?),
        };
        let variables = source.variables()?;
        let count: usize = variables.iter().map(VariableInfo::size).sum();
        let length =
            (BLOCK_VALUES / rows.len()).min(count.div_ceil(rayon::current_num_threads())).max(1);
        let block = |buffer: &mut Vec<f64>, start: usize| {
            let terms = start..count.min(start + length);
            buffer.resize(terms.len() * rows.len(), 0.0);
            source.fill(&rows, terms.clone(), buffer)?;
            let mut results = Vec::new();
            for (term, values) in terms.zip(buffer.chunks_exact_mut(rows.len())) {
                match values.iter().filter(|value| value.is_nan()).count() {
                    0 => results.push((term, function(values))),
                    all if all == rows.len() => {}
                    some => return Err(undefined(&variables, term, some)),
                }
            }
            Ok(results)
        };
        let starts = (0..count).into_par_iter().step_by(length);
        let blocks = starts.map_init(Vec::new, block).collect::<Result<Vec<_>, Error>>()?;
        let (present, results): (Vec<usize>, Vec<T>) = blocks.into_iter().flatten().unzip();
        if present.is_empty() {
            return Err(Error::Settings(
                "LOO and WAIC need observations, and there are none".to_owned(),
            ));
        }
        Ok((Terms { variables, present }, results))
    }
}

enum Source<'a> {
    Model(&'a dyn crate::Structure),
    /// A variable of the draws themselves, and its first column.
    Stored(&'a VariableInfo, usize),
}

impl Source<'_> {
    fn variables(&self) -> Result<Vec<VariableInfo>, Error> {
        match *self {
            Self::Model(model) => model.likelihood_terms(),
            Self::Stored(variable, _) => Ok(vec![variable.clone()]),
        }
    }

    fn fill(
        &self,
        rows: &[&[f64]],
        terms: std::ops::Range<usize>,
        out: &mut [f64],
    ) -> Result<(), Error> {
        match *self {
            Self::Model(model) => model.log_likelihood(rows, terms, out),
            Self::Stored(_, first) => {
                // Eight terms at a time, to use all of each cache line that a row brings in.
                for (start, out) in terms.step_by(8).zip(out.chunks_mut(8 * rows.len())) {
                    let count = out.len() / rows.len();
                    for (draw, row) in rows.iter().enumerate() {
                        for (term, value) in row[first + start..][..count].iter().enumerate() {
                            out[term * rows.len() + draw] = *value;
                        }
                    }
                }
                Ok(())
            }
        }
    }
}

fn undefined(variables: &[VariableInfo], term: usize, draws: usize) -> Error {
    let name = quoted(&names::of_column(variables, term).unwrap_or_default());
    Error::Inference(format!(
        "the log likelihood of {name} is NaN under {}",
        counted(draws, "draw")
    ))
}

/// The standard error of the sum of `values`.
pub(super) fn standard_error(values: &[f64]) -> f64 {
    (Moments::of(values).variance * (values.len() - 1) as f64).sqrt()
}

/// Writes a criterion's estimate and its effective number of parameters.
pub(super) fn write_estimates(
    f: &mut fmt::Formatter<'_>,
    criterion: &str,
    pointwise: &[f64],
    parameters: f64,
) -> fmt::Result {
    let (elpd, se) = (pointwise.iter().sum(), standard_error(pointwise));
    let rows = [
        ["", "estimate", "se"].map(str::to_owned).to_vec(),
        vec![format!("elpd_{criterion}"), fixed(elpd, 1), fixed(se, 1)],
        vec![format!("p_{criterion}"), fixed(parameters, 1)],
    ];
    write_table(f, &rows)
}
