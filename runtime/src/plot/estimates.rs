//! Plots that show what was estimated.

use super::canvas::*;
use super::choice::{Choice, Element, MOST_PANELS};
use super::scale::Scale;
use super::{Plot, density};
use crate::fit::digits::rounded;
use crate::fit::{HDI_PROBABILITY, names};
use crate::text::shortened;
use crate::{Draws, Error, SummaryRow};

/// An array longer than this is drawn sideways, without a label for every element.
const MOST_LABELLED: usize = 30;
const MOST_INTERVALS: usize = 600;
const MOST_GROUPS: usize = 40;

/// One line of a forest plot.
struct Interval<'a> {
    row: &'a SummaryRow,
    quartiles: (f64, f64),
}

impl Draws {
    /// Each element's density, with its mean and 94% HDI. A reference value is marked, with the
    /// share of the draws on either side of it.
    pub fn plot_posterior(&self, names: &[&str], reference: Option<f64>) -> Result<Plot, Error> {
        if reference.is_some_and(|value| !value.is_finite()) {
            return Err(Error::Settings("the reference value must be finite".to_owned()));
        }
        Ok(posterior(&self.choose(names, MOST_PANELS)?, reference))
    }

    /// Each element's mean, quartiles and 94% HDI, on one scale for each variable. An array of more
    /// than 30 elements is drawn sideways, in order of the means.
    pub fn plot_forest(&self, names: &[&str]) -> Result<Plot, Error> {
        let (mut columns, rows) = (self.named_columns(names)?, self.cached_summary().rows());
        let starts: Vec<usize> =
            names::spans(self.variables()).map(|(_, span)| span.start).collect();
        let owner = |column: usize| starts.partition_point(|&start| start <= column) - 1;
        let mut groups: Vec<&mut [usize]> =
            columns.chunk_by_mut(|&a, &b| owner(a) == owner(b)).collect();
        let mut canvas = Canvas::default();
        canvas.note(&format!(
            "Dot: mean. Thick line: quartiles. Thin line: {}% highest density interval.",
            100.0 * HDI_PROBABILITY
        ));
        if groups.len() > MOST_GROUPS {
            canvas.note(&format!("The first {MOST_GROUPS} of {} variables.", groups.len()));
        }
        for group in groups.iter_mut().take(MOST_GROUPS) {
            let count = group.len();
            if count > MOST_LABELLED {
                group.sort_by(|&a, &b| rows[a].mean.total_cmp(&rows[b].mean));
            }
            let shown = count.min(MOST_INTERVALS);
            let interval = |at: usize| {
                let column = group[at * (count - 1) / (shown - 1).max(1)];
                let draws = self.column(column);
                Interval {
                    row: &rows[column],
                    quartiles: (draws.quantile(0.25), draws.quantile(0.75)),
                }
            };
            let intervals: Vec<Interval<'_>> = (0..shown).map(interval).collect();
            if count > MOST_LABELLED {
                sideways(&mut canvas, &self.variables()[owner(group[0])].name, count, &intervals);
            } else {
                labelled(&mut canvas, &intervals);
            }
        }
        Ok(canvas.finish("Forest plot"))
    }
}

pub(super) fn posterior(choice: &Choice<'_>, reference: Option<f64>) -> Plot {
    let mut canvas = choice.canvas();
    let areas = canvas.grid(choice.elements.len(), 16.0);
    for (area, Element { row, draws }) in areas.into_iter().zip(&choice.elements) {
        let range = density::range(draws.values());
        let curve = density::curve(draws.values(), range);
        let x = Scale::of([range.low, range.high].into_iter().chain(reference)).whole(range.whole);
        // Room above the curve for the captions.
        let headroom = 1.0 + if reference.is_some() { 50.0 } else { 24.0 } / area.height;
        let mut panel =
            canvas.panel(area, x.padded(), Scale::up_to(curve.iter().map(|p| p.1), headroom));
        let short = |value| rounded(value, row.spread(), 2);
        panel.title(&row.name, &format!("mean {}", short(row.mean)));
        let (half, (low, high)) = (if range.whole { 0.5 } else { 0.0 }, row.hdi);
        let inside = curve.iter().map(|&(x, y)| (x.max(low - half).min(high + half), y));
        panel.under(&curve, 0.0, &fill(ACCENT, 0.1));
        panel.under(&inside.collect::<Vec<_>>(), 0.0, &fill(ACCENT, 0.25));
        panel.line(curve, &stroke(ACCENT, 1.6, 1.0));
        let caption = format!("{}% HDI {} to {}", 100.0 * HDI_PROBABILITY, short(low), short(high));
        panel.canvas.text((area.left, area.top + 8.0), "start", ACCENT, &caption);
        if let Some(value) = reference {
            let share = |side| {
                let count =
                    draws.values().iter().filter(|x| x.partial_cmp(&&value) == Some(side)).count();
                100.0 * count as f64 / draws.values().len() as f64
            };
            let [below, above] = [std::cmp::Ordering::Less, std::cmp::Ordering::Greater].map(share);
            panel.line([(value, 0.0), (value, panel.y.high / headroom)], &stroke(ALARM, 1.4, 1.0));
            let caption = format!("{below:.1}% < {} < {above:.1}%", rounded(value, 0.0, 0));
            panel.canvas.text((area.left, area.top + 24.0), "start", ALARM, &caption);
        }
        panel.x_axis();
    }
    canvas.finish("Posterior plot")
}

fn value_scale(intervals: &[Interval<'_>]) -> Scale {
    Scale::of(intervals.iter().flat_map(|Interval { row, .. }| [row.hdi.0, row.mean, row.hdi.1]))
        .padded()
}

/// `point` turns a position in the list and a value into a point of the panel.
fn draw(
    panel: &mut Panel<'_>,
    intervals: &[Interval<'_>],
    weight: f64,
    point: fn(f64, f64) -> Point,
) {
    let each = || intervals.iter().enumerate().map(|(at, interval)| (at as f64, interval));
    let ends = |at, (low, high)| [point(at, low), point(at, high)];
    panel.segments(
        each().map(|(at, i)| ends(at, i.row.hdi)),
        &stroke(ACCENT, (0.3 * weight).max(0.7), 0.6),
    );
    panel.segments(each().map(|(at, i)| ends(at, i.quartiles)), &stroke(ACCENT, weight, 1.0));
    panel.dots(each().map(|(at, i)| point(at, i.row.mean)), &stroke(INK, weight + 2.0, 1.0));
}

fn labelled(canvas: &mut Canvas, intervals: &[Interval<'_>]) {
    let (count, x) = (intervals.len() as f64, value_scale(intervals));
    let height = 18.0 * count + 4.0;
    let area = Area { left: 210.0, top: canvas.strip(height + 36.0) + 10.0, width: 660.0, height };
    let mut panel = canvas.panel(area, x, Scale::of([0.4 - count, 0.5]));
    if (x.low..x.high).contains(&0.0) {
        panel.vertical(0.0, &dashed("#aaa"));
    }
    draw(&mut panel, intervals, 4.5, |at, value| (value, -at));
    for (at, interval) in intervals.iter().enumerate() {
        let (left, y) = panel.place((x.low, -(at as f64)));
        panel.canvas.text((left - 8.0, y + 4.0), "end", INK, &shortened(&interval.row.name, 26));
    }
    panel.x_axis();
}

fn sideways(canvas: &mut Canvas, name: &str, count: usize, intervals: &[Interval<'_>]) {
    let (shown, y) = (intervals.len(), value_scale(intervals));
    let area = Area { left: 90.0, top: canvas.strip(270.0) + 34.0, width: 780.0, height: 210.0 };
    let mut panel = canvas.panel(area, Scale::of([0.0, shown as f64 - 1.0]).padded(), y);
    let some = if shown < count { format!("{shown} of ") } else { String::new() };
    panel.title(name, &format!("{some}{count} elements, in order of their means"));
    if (y.low..y.high).contains(&0.0) {
        panel.horizontal(0.0, &dashed("#aaa"));
    }
    draw(&mut panel, intervals, (400.0 / shown as f64).clamp(0.8, 4.5), |at, value| (at, value));
    for (at, anchor) in [(0, "start"), (shown - 1, "end")] {
        let (x, bottom) = panel.place((at as f64, y.low));
        panel.canvas.text(
            (x, bottom + 14.0),
            anchor,
            FAINT,
            &shortened(&intervals[at].row.name, 40),
        );
    }
    panel.y_axis();
}
