//! Plots that check the sampler and the model as wholes.

use super::canvas::*;
use super::scale::Scale;
use super::{Plot, density};
use crate::diagnostics::Moments;
use crate::fit::digits::fixed;
use crate::fit::names;
use crate::text::list;
use crate::{Draws, Error, Rows};

/// About how many simulated data sets a predictive check draws.
const REPLICATES: usize = 40;

impl Draws {
    /// The spread of the energy over the run, against its change in one step. A much narrower
    /// change means that the sampler reaches the tails slowly.
    pub fn plot_energy(&self) -> Result<Plot, Error> {
        let (mut levels, mut changes) = (Vec::new(), Vec::new());
        for chain in &self.run().chains {
            let energy: Vec<f64> =
                chain.statistics.iter().map(|statistics| statistics.energy).collect();
            let mean = Moments::of(&energy).mean;
            levels.extend(energy.iter().map(|energy| energy - mean));
            changes.extend(energy.windows(2).map(|pair| pair[1] - pair[0]));
        }
        if !changes.iter().any(|change| change.is_finite()) {
            return Err(Error::Settings("an energy plot needs draws from NUTS or HMC".to_owned()));
        }
        let x = density::range(&[&levels[..], &changes[..]].concat());
        let curves = [density::curve(&levels, x), density::curve(&changes, x)];
        let mut canvas = Canvas::default();
        let legend = [
            (ACCENT, "energy, less its mean".into()),
            (chain_colour(1), "change in one step".into()),
        ];
        canvas.legend(&legend);
        let area = canvas.grid(1, 16.0)[0];
        let mut panel = canvas.panel(area, x.padded(), density::heights(&curves));
        let values = list(self.e_bfmi().into_iter().map(|value| fixed(value, 2)), 8);
        panel.title("Energy", &format!("E-BFMI {values}"));
        for (curve, (colour, _)) in curves.into_iter().zip(legend) {
            panel.under(&curve, 0.0, &fill(colour, 0.25));
            panel.line(curve, &stroke(colour, 1.6, 1.0));
        }
        panel.x_axis();
        Ok(canvas.finish("Energy plot"))
    }

    /// The distribution of each named observed variable, over those of data sets simulated from
    /// the posterior. No names mean all observed variables.
    pub fn plot_predictive(&self, names: &[&str]) -> Result<Plot, Error> {
        let Rows { variables, values } = self.model("a predictive check")?.observed()?;
        let simulated =
            self.thin(self.len().div_ceil(REPLICATES).max(1))?.posterior_predictive()?;
        let all: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        let wanted = if names.is_empty() { &all } else { names };
        if wanted.is_empty() || self.is_empty() {
            return Err(Error::Settings(
                "a predictive check needs observations and draws".to_owned(),
            ));
        }
        let mut canvas = Canvas::default();
        canvas.legend(&[
            (INK, "observed".into()),
            (ACCENT, format!("{} simulated data sets", simulated.len())),
        ]);
        for (area, name) in canvas.grid(wanted.len(), 16.0).into_iter().zip(wanted) {
            let observed = &values[names::whole(&variables, name)?.1];
            let columns = names::whole(simulated.variables(), name)?.1;
            // A simulation fills in what was missing, which would not be a fair comparison.
            let present = |row: &[f64]| -> Vec<f64> {
                row.iter()
                    .zip(observed)
                    .filter(|(_, seen)| !seen.is_nan())
                    .map(|(x, _)| *x)
                    .collect()
            };
            let sets: Vec<Vec<f64>> =
                simulated.rows().map(|row| present(&row[columns.clone()])).collect();
            overlay(&mut canvas, area, name, &present(observed), &sets);
        }
        Ok(canvas.finish("Posterior predictive check"))
    }
}

fn overlay(canvas: &mut Canvas, area: Area, name: &str, observed: &[f64], simulated: &[Vec<f64>]) {
    let step = observed.len().div_ceil(1000).max(1);
    let pooled: Vec<f64> =
        simulated.iter().flat_map(|set| set.iter().step_by(step)).copied().collect();
    let (seen, made) = (density::range(observed), density::range(&pooled));
    let x = Scale::of([seen.low, seen.high, made.low, made.high]).whole(seen.whole && made.whole);
    let curves: Vec<_> = simulated.iter().map(|set| density::curve(set, x)).collect();
    let actual = density::curve(observed, x);
    let mut panel =
        canvas.panel(area, x.padded(), density::heights(curves.iter().chain([&actual])));
    panel.title(name, "");
    for curve in curves {
        panel.line(curve, &stroke(ACCENT, 1.0, 0.3));
    }
    panel.line(actual, &stroke(INK, 2.2, 1.0));
    // A curve hides outliers, and says little of a handful of values.
    if observed.len() <= 500 && !x.whole {
        let height = 0.04 * panel.y.high;
        panel.segments(observed.iter().map(|&x| [(x, 0.0), (x, height)]), &stroke(INK, 1.0, 0.6));
    }
    panel.x_axis();
}
