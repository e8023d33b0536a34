//! The table of estimates and diagnostics.

use super::digits::{fixed, rounded, write_table};
use super::{Arrangement, Draws, Warning, names, warnings};
use crate::{Error, Undefined, Variable, VariableInfo};
use std::fmt;
use std::ops::Range;

/// The share of the draws inside the interval that summaries and plots show.
pub(crate) const HDI_PROBABILITY: f64 = 0.94;

/// A table longer than this is abridged.
const MOST_ROWS: usize = 40;

/// The leading elements that an abridged array keeps.
const LEADING: usize = 4;

/// Estimates and diagnostics for every element, and the warnings. Print it with `{}`.
///
/// A long table prints only the first elements of each array and those that converged worst.
#[derive(Clone)]
pub struct Summary {
    title: String,
    variables: Vec<VariableInfo>,
    rows: Vec<SummaryRow>,
    warnings: Vec<Warning>,
    abridged: bool,
    arrangement: Arrangement,
}

/// The estimates and diagnostics of one element. Those that are undefined are NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SummaryRow {
    /// The name that [`Draws::variable`](crate::Draws::variable) takes.
    pub name: String,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The narrowest interval that holds 94% of the draws.
    pub hdi: (f64, f64),
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
    /// The effective sample size for the centre.
    pub ess_bulk: f64,
    /// The effective sample size for the tails.
    pub ess_tail: f64,
    /// The rank-normalised split R-hat.
    pub r_hat: f64,
    /// Why the diagnostics are NaN.
    pub undefined: Option<Undefined>,
    pub(super) stuck_chains: Vec<usize>,
}

impl SummaryRow {
    pub(super) fn new(name: &str, draws: &Variable) -> Self {
        Self {
            name: name.to_owned(),
            mean: draws.mean(),
            sd: draws.sd(),
            hdi: draws.hdi(HDI_PROBABILITY),
            mcse_mean: draws.mcse_mean(),
            ess_bulk: draws.ess_bulk(),
            ess_tail: draws.ess_tail(),
            r_hat: draws.r_hat(),
            undefined: draws.undefined(),
            stuck_chains: draws.stuck_chains(),
        }
    }

    pub(crate) fn least_ess(&self) -> f64 {
        self.ess_bulk.min(self.ess_tail)
    }

    /// R-hat for printing with three decimals: one above the limit never rounds down to it.
    pub(crate) fn shown_r_hat(&self) -> f64 {
        let limit = warnings::MOST_R_HAT;
        if self.r_hat > limit { self.r_hat.max(limit + 0.001) } else { self.r_hat }
    }

    /// The scale on which this element's estimates are worth telling apart.
    pub(crate) fn spread(&self) -> f64 {
        // Heavy tails inflate the standard deviation, and would cost the interval its digits.
        match self.hdi.1 - self.hdi.0 {
            _ if self.undefined == Some(Undefined::Constant) => 0.0,
            width if width > 0.0 => self.sd.min(width),
            _ => self.sd,
        }
    }

    pub(crate) fn cells(&self) -> Vec<String> {
        let estimate = |value| rounded(value, self.spread(), 3);
        vec![
            self.name.clone(),
            estimate(self.mean),
            estimate(if self.spread() == 0.0 { 0.0 } else { self.sd }),
            estimate(self.hdi.0),
            estimate(self.hdi.1),
            rounded(self.mcse_mean, self.mcse_mean, 2),
            fixed(self.ess_bulk.floor(), 0),
            fixed(self.ess_tail.floor(), 0),
            fixed(self.shown_r_hat(), 3),
        ]
    }
}

impl Summary {
    pub(crate) const HEADINGS: [&str; 9] =
        ["", "mean", "sd", "hdi 3%", "hdi 97%", "mcse", "ess bulk", "ess tail", "r-hat"];

    pub(super) fn new(draws: &Draws, rows: Vec<SummaryRow>, warnings: Vec<Warning>) -> Self {
        let abridged = rows.len() > MOST_ROWS;
        let (title, variables) = (draws.to_string(), draws.variables().to_vec());
        Self { title, variables, rows, warnings, abridged, arrangement: draws.origin.arrangement }
    }

    /// One row for each element.
    pub fn rows(&self) -> &[SummaryRow] {
        &self.rows
    }

    /// The warnings of the whole fit, whichever rows are shown.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Prints every row, however many there are.
    pub fn full(self) -> Self {
        Self { abridged: false, ..self }
    }

    /// Keeps the named variables or elements, in the order given, and prints them in full.
    pub fn filter(self, wanted: &[&str]) -> Result<Self, Error> {
        let (mut variables, mut rows) = (Vec::new(), Vec::new());
        for name in wanted {
            let columns = names::columns(&self.variables, name)?;
            let owner =
                names::spans(&self.variables).find(|(_, span)| span.contains(&columns.start));
            match owner {
                Some((variable, span)) if span == columns => variables.push(variable.clone()),
                Some((variable, _)) if !columns.is_empty() => {
                    let name = self.rows[columns.start].name.clone();
                    variables.push(VariableInfo { name, axes: Vec::new(), ..*variable });
                }
                _ => {}
            }
            rows.extend_from_slice(&self.rows[columns]);
        }
        Ok(Self { variables, rows, abridged: false, ..self })
    }

    /// The first `leading` rows of a span, and those with the worst R-hat and the worst ESS.
    fn notable(&self, span: Range<usize>, leading: usize) -> Vec<usize> {
        let worst = |badness: fn(&SummaryRow) -> f64| {
            let scored = span.clone().map(|at| (at, badness(&self.rows[at])));
            scored.filter(|(_, score)| !score.is_nan()).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let worst = worst(|row| row.r_hat).into_iter().chain(worst(|row| -row.least_ess()));
        let mut kept: Vec<_> = span.clone().take(leading).chain(worst.map(|(at, _)| at)).collect();
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    /// The cells to print. A row of one cell says what was left out.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let headings: &[&str] = match self.arrangement {
            Arrangement::Chains => &Self::HEADINGS,
            Arrangement::Unordered => &Self::HEADINGS[..5],
            Arrangement::Point => &["", "value"],
        };
        let cells = |row: &SummaryRow| match self.arrangement {
            Arrangement::Point => vec![row.name.clone(), rounded(row.mean, row.mean, 5)],
            _ => row.cells().into_iter().take(headings.len()).collect(),
        };
        let mut table = vec![headings.iter().map(|&heading| heading.to_owned()).collect()];
        let mut add = |span: Range<usize>, leading: usize, what: &str| {
            let short = !self.abridged || span.len() <= 2 * LEADING.max(leading / 2);
            let kept =
                if short { span.clone().collect() } else { self.notable(span.clone(), leading) };
            table.extend(kept.iter().map(|&at| cells(&self.rows[at])));
            if kept.len() < span.len() {
                table.push(vec![format!("… and {} more {what}", span.len() - kept.len())]);
            }
        };
        if self.variables.len() > MOST_ROWS {
            add(0..self.rows.len(), MOST_ROWS / 2, "elements");
        } else {
            for (variable, span) in names::spans(&self.variables) {
                add(span, LEADING, &format!("of {}", variable.name));
            }
        }
        table
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.title)?;
        let table = self.table();
        write_table(f, &table)?;
        if table.iter().any(|row| row.len() == 1) {
            let worst = match self.arrangement {
                Arrangement::Chains => "The worst R-hat and ESS are among the rows shown; ",
                _ => "",
            };
            write!(f, "\n\n{worst}`.full()` prints every row.")?;
        }
        warnings::write_all(f, &self.warnings)
    }
}

debug_as_display!(Summary);
