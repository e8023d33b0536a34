//! Plots that show how the chains mixed.

use super::canvas::*;
use super::choice::{Choice, Element, MOST_PANELS};
use super::scale::Scale;
use super::{Plot, density};
use crate::fit::digits::fixed;
use crate::text::counted;
use crate::{Draws, Error};

/// Beyond this, colours repeat and rows get too thin.
const MOST_CHAINS: usize = 8;
const TRACE_BUCKETS: usize = 250;
const RANK_BINS: usize = 20;
const LAGS: usize = 30;

impl Draws {
    /// Each chain's density, and its draws in order with the divergences marked.
    ///
    /// Like the other plots, it takes the names of variables or elements; none means all. Of more
    /// than 24 elements it shows the scalars and those that converged worst.
    pub fn plot_trace(&self, names: &[&str]) -> Result<Plot, Error> {
        Ok(self.trace(&self.choose(names, MOST_PANELS)?))
    }

    /// For each chain, a histogram of its draws' ranks among all draws. They should be level.
    pub fn plot_rank(&self, names: &[&str]) -> Result<Plot, Error> {
        Ok(self.rank(&self.choose(names, MOST_PANELS)?))
    }

    /// The autocorrelation within chains, by lag.
    pub fn plot_autocorrelation(&self, names: &[&str]) -> Result<Plot, Error> {
        Ok(autocorrelation(&self.choose(names, MOST_PANELS)?))
    }

    fn chain_legend(&self, canvas: &mut Canvas, last: Option<(&str, String)>) {
        let count = self.run().chains.len();
        if count > MOST_CHAINS {
            canvas.note(&format!("The first {MOST_CHAINS} of {count} chains."));
        }
        let chains =
            (0..count.min(MOST_CHAINS)).map(|at| (chain_colour(at), format!("chain {at}")));
        canvas.legend(&chains.chain(last).collect::<Vec<_>>());
    }

    pub(super) fn trace(&self, choice: &Choice<'_>) -> Plot {
        let (mut canvas, length) = (choice.canvas(), self.draws_per_chain());
        let diverged = self.statistics().enumerate().filter(|(_, statistics)| statistics.diverged);
        let diverged: Vec<f64> = diverged.map(|(at, _)| (at % length) as f64).collect();
        let label = (ALARM, counted(diverged.len(), "divergence"));
        self.chain_legend(&mut canvas, (!diverged.is_empty()).then_some(label));
        for Element { row, draws } in &choice.elements {
            let (top, height) = (canvas.strip(150.0) + 26.0, 98.0);
            let chains = || draws.each_chain().take(MOST_CHAINS);
            let range = density::range(draws.values());
            let curves: Vec<_> = chains().map(|chain| density::curve(chain, range)).collect();
            // The spike of a stuck chain must not flatten the others.
            let stuck = draws.stuck_chains();
            let moving = curves.iter().enumerate().filter(|(chain, _)| !stuck.contains(chain));
            let heights = density::heights(moving.map(|(_, curve)| curve));
            let mut panel = canvas.panel(
                Area { left: 16.0, top, width: 250.0, height },
                range.padded(),
                heights,
            );
            panel.title(&row.name, "");
            for (chain, curve) in curves.into_iter().enumerate() {
                panel.line(curve, &stroke(chain_colour(chain), 1.4, 0.9));
            }
            panel.x_axis();

            let x = Scale::of([0.0, length as f64]).whole(true);
            let y = Scale::of(draws.values().iter().copied()).whole(range.whole).padded();
            let mut panel = canvas.panel(Area { left: 360.0, top, width: 518.0, height }, x, y);
            panel.title(
                "",
                &format!(
                    "R-hat {}, ESS {}",
                    fixed(row.shown_r_hat(), 3),
                    fixed(row.least_ess().floor(), 0)
                ),
            );
            for (at, chain) in chains().enumerate() {
                panel.line(envelope(chain), &stroke(chain_colour(at), 0.8, 0.65));
            }
            for (at, chain) in chains().enumerate().filter(|(at, _)| stuck.contains(at)) {
                panel.horizontal(chain[0], &stroke(chain_colour(at), 3.0, 1.0));
            }
            let tick = |&at: &f64| [(at, y.low), (at, y.low + 0.08 * y.width())];
            let shown = diverged.iter().step_by(diverged.len().div_ceil(1000).max(1));
            panel.segments(shown.map(tick), &stroke(ALARM, 1.2, 1.0));
            panel.x_axis();
            panel.y_axis();
        }
        canvas.finish("Trace plot")
    }

    pub(super) fn rank(&self, choice: &Choice<'_>) -> Plot {
        let mut canvas = choice.canvas();
        self.chain_legend(&mut canvas, None);
        let (length, shown) = (self.draws_per_chain(), self.run().chains.len().min(MOST_CHAINS));
        let x = Scale::of([0.0, self.len() as f64]).whole(true);
        for (area, element) in
            canvas.grid(choice.elements.len(), 16.0).into_iter().zip(&choice.elements)
        {
            let ranks = element.draws.ranks();
            let chains = ranks.chunks(length).take(shown);
            let bars: Vec<_> =
                chains.map(|chain| density::histogram(chain, x, RANK_BINS)).collect();
            let tallest = Scale::up_to(bars.iter().flatten().copied(), 1.1).high;
            let mut panel = canvas.panel(area, x, Scale::of([0.0, shown as f64]));
            panel.title(&element.row.name, "");
            for (chain, bars) in bars.iter().enumerate() {
                let base = (shown - 1 - chain) as f64;
                let tops: Vec<f64> = bars.iter().map(|height| base + height / tallest).collect();
                panel.under(&density::steps(&tops, x), base, &fill(chain_colour(chain), 0.75));
                panel.horizontal(base + 1.0 / x.width() / tallest, &dashed(INK));
            }
            panel.x_axis();
        }
        canvas.finish("Rank plot")
    }
}

/// The least and greatest draw of each short stretch, which looks like the whole chain.
fn envelope(chain: &[f64]) -> Vec<Point> {
    let points: Vec<Point> = chain.iter().enumerate().map(|(at, &y)| (at as f64, y)).collect();
    let extremes = |stretch: &[Point]| {
        let by_height = |a: &&Point, b: &&Point| a.1.total_cmp(&b.1);
        let (low, high) = (*stretch.iter().min_by(by_height)?, *stretch.iter().max_by(by_height)?);
        Some(if low.0 < high.0 { [low, high] } else { [high, low] })
    };
    points.chunks(chain.len().div_ceil(TRACE_BUCKETS)).filter_map(extremes).flatten().collect()
}

pub(super) fn autocorrelation(choice: &Choice<'_>) -> Plot {
    let mut canvas = choice.canvas();
    for (area, element) in
        canvas.grid(choice.elements.len(), 46.0).into_iter().zip(&choice.elements)
    {
        let correlations = element.draws.autocorrelation(LAGS);
        let y = Scale::of(correlations.iter().copied().chain([-0.25, 1.0])).padded();
        let mut panel = canvas.panel(area, Scale::of([-1.0, LAGS as f64 + 1.0]).whole(true), y);
        panel.title(&element.row.name, "by lag");
        panel.horizontal(0.0, &stroke("#bbb", 1.0, 1.0));
        let stem = |(lag, &value): (usize, &f64)| [(lag as f64, 0.0), (lag as f64, value)];
        panel.segments(correlations.iter().enumerate().map(stem), &stroke(ACCENT, 4.0, 1.0));
        panel.x_axis();
        panel.y_axis();
    }
    canvas.finish("Autocorrelation plot")
}
