//! The log density on a grid, for the heat map.

use crate::setup::Setup;
use probity::{Evaluator, LogDensity};
use serde::Serialize;

/// Odd, so that a column runs down the neck of the funnel.
const SIDE: usize = 161;

#[derive(Serialize)]
pub struct Heat {
    side: usize,
    /// Row by row from the top left: `sqrt(2 * drop)` in hundredths, for the drop in log density
    /// from the highest node. On a normal posterior that is the distance in standard deviations.
    depths: Vec<u16>,
}

impl Heat {
    pub fn of(model: &impl LogDensity, setup: &Setup) -> Self {
        let [[left, right], [bottom, top]] = setup.view;
        let along = |from: f64, to: f64, i| from + (to - from) * i as f64 / (SIDE - 1) as f64;
        let mut evaluator = model.evaluator();
        let at = |node| {
            let place = [along(left, right, node % SIDE), along(top, bottom, node / SIDE)];
            evaluator.log_density_alone(&setup.target.orient(&place), &mut [0.0; 2])
        };
        let heights: Vec<f64> = (0..SIDE * SIDE).map(at).collect();
        let highest = heights.iter().copied().fold(f64::MIN, f64::max);
        let depth = |height| (100.0 * f64::sqrt(2.0 * (highest - height))).round() as u16;
        Self { side: SIDE, depths: heights.into_iter().map(depth).collect() }
    }
}
