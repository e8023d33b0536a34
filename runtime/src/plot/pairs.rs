//! Elements against each other.

use super::Plot;
use super::canvas::*;
use super::choice::{Choice, Element};
use super::scale::Scale;
use crate::text::{counted, shortened};
use crate::{Draws, Error};

const MOST_ELEMENTS: usize = 6;

/// The most draws of either kind, divergent or not, in one panel.
const MOST_POINTS: usize = 1500;

impl Draws {
    /// The draws of each element against each other one, with the divergences marked. One that is
    /// positive and of widely varying size is shown as its logarithm. Of more than six elements it
    /// shows the scalars and those that converged worst.
    pub fn plot_pairs(&self, names: &[&str]) -> Result<Plot, Error> {
        self.pairs(&self.choose(names, MOST_ELEMENTS)?)
    }

    pub(super) fn pairs(&self, choice: &Choice<'_>) -> Result<Plot, Error> {
        let elements: Vec<_> = choice.elements.iter().map(spread_out).collect();
        if elements.len() < 2 {
            return Err(Error::Settings("a pairs plot needs at least two elements".to_owned()));
        }
        let pick = |diverged: bool| -> Vec<usize> {
            let all = self.statistics().enumerate().filter(|(_, s)| s.diverged == diverged);
            let all: Vec<usize> = all.map(|(at, _)| at).collect();
            all.iter().copied().step_by(all.len().div_ceil(MOST_POINTS).max(1)).collect()
        };
        let layers =
            [(pick(false), stroke(ACCENT, 2.6, 0.45)), (pick(true), stroke(ALARM, 4.5, 0.9))];
        let mut canvas = choice.canvas();
        if self.divergences() > 0 {
            canvas.legend(&[(ALARM, counted(self.divergences(), "divergence"))]);
        }
        let cells = elements.len() - 1;
        let (width, height) = (800.0 / cells as f64, (600.0 / cells as f64).clamp(140.0, 420.0));
        let top = canvas.strip(height * cells as f64 + 44.0);
        let shown = || layers.iter().flat_map(|(picked, _)| picked);
        let scale = |at: usize| Scale::of(shown().map(|&draw| elements[at].1[draw])).padded();
        for (row, column) in (1..=cells).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let (left, top) =
                (90.0 + column as f64 * width, top + (row - 1) as f64 * height + 26.0);
            let area = Area { left, top, width: width - 20.0, height: height - 26.0 };
            let mut panel = canvas.panel(area, scale(column), scale(row));
            let (x, y) = (&elements[column].1, &elements[row].1);
            panel.frame();
            for (picked, style) in &layers {
                panel.dots(picked.iter().map(|&at| (x[at], y[at])), style);
            }
            let name =
                |at: usize, room: f64| shortened(&elements[at].0, (room / CHARACTER) as usize);
            if column == 0 {
                panel.y_axis();
                panel.canvas.text(
                    (16.0, top - 9.0),
                    "start",
                    INK,
                    &format!("↑ {}", name(row, 500.0)),
                );
            }
            if row == cells {
                panel.x_axis();
                let place = (left + area.width / 2.0, top + area.height + 36.0);
                panel.canvas.text(
                    place,
                    "middle",
                    INK,
                    &format!("{} →", name(column, area.width - 10.0)),
                );
            }
        }
        Ok(canvas.finish("Pairs plot"))
    }
}

/// An element's name and draws, as logarithms if it is positive and spans orders of magnitude.
/// Otherwise the neck of a funnel would be squeezed against the axis.
fn spread_out(Element { row, draws }: &Element<'_>) -> (String, Vec<f64>) {
    if draws.quantile(0.0) > 0.0 && draws.quantile(0.99) > 30.0 * draws.quantile(0.01) {
        (format!("ln {}", row.name), draws.values().iter().map(|value| value.ln()).collect())
    } else {
        (row.name.clone(), draws.values().to_vec())
    }
}
