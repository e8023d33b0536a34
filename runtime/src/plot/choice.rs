//! Which elements a plot shows.

use super::canvas::Canvas;
use crate::fit::names;
use crate::{Draws, Error, SummaryRow, Undefined, Variable};
use rustc_hash::FxHashSet;

/// The most elements that get a panel each.
pub(super) const MOST_PANELS: usize = 24;

pub(super) struct Element<'a> {
    pub row: &'a SummaryRow,
    pub draws: Variable,
}

/// The elements to show, and how many there were to choose from.
pub(super) struct Choice<'a> {
    pub elements: Vec<Element<'a>>,
    of: usize,
}

impl Choice<'_> {
    /// A page that starts by saying whether elements were left out.
    pub fn canvas(&self) -> Canvas {
        let (mut canvas, shown) = (Canvas::default(), self.elements.len());
        if shown < self.of {
            canvas.note(&format!(
                "{shown} of {} elements: scalars, and those that converged worst.",
                self.of
            ));
        }
        canvas
    }
}

impl Draws {
    /// The columns of the named variables or elements. No names mean all that vary.
    pub(super) fn named_columns(&self, wanted: &[&str]) -> Result<Vec<usize>, Error> {
        let rows = self.cached_summary().rows();
        let mut columns = Vec::new();
        for name in wanted {
            columns.extend(names::columns(self.variables(), name)?);
        }
        if wanted.is_empty() {
            columns.extend(
                (0..rows.len()).filter(|&at| rows[at].undefined != Some(Undefined::Constant)),
            );
        }
        if self.is_empty() || columns.is_empty() {
            return Err(Error::Settings(
                "there is nothing to plot: no draws, or none that vary".to_owned(),
            ));
        }
        Ok(columns)
    }

    /// At most `most` of the named elements, in order. It takes in turn from the scalars, from those
    /// with the worst R-hat, and from those with the worst ESS.
    pub(super) fn choose(&self, wanted: &[&str], most: usize) -> Result<Choice<'_>, Error> {
        let (mut columns, rows) = (self.named_columns(wanted)?, self.cached_summary().rows());
        let of = columns.len();
        let scalars =
            names::spans(self.variables()).filter(|(variable, _)| variable.axes.is_empty());
        let scalars: FxHashSet<usize> = scalars.map(|(_, span)| span.start).collect();
        let worst_first = |badness: &dyn Fn(usize) -> f64| {
            let mut ordered = columns.clone();
            let badness =
                |column| Some(badness(column)).filter(|b| !b.is_nan()).unwrap_or(f64::MIN);
            ordered.sort_by(|&a, &b| badness(b).total_cmp(&badness(a)));
            ordered
        };
        let (r_hat, ess) =
            (worst_first(&|at| rows[at].r_hat), worst_first(&|at| -rows[at].least_ess()));
        let mut scalars = columns.iter().filter(|column| scalars.contains(column));
        let turns = r_hat
            .iter()
            .zip(&ess)
            .flat_map(|(a, b)| [Some(a), scalars.next(), Some(b), scalars.next()]);
        let mut seen = FxHashSet::default();
        let mut kept: FxHashSet<usize> =
            turns.flatten().copied().filter(|&at| seen.insert(at)).take(most).collect();
        columns.retain(|column| kept.remove(column));
        let element = |column: usize| Element { row: &rows[column], draws: self.column(column) };
        Ok(Choice { elements: columns.into_iter().map(element).collect(), of })
    }
}
