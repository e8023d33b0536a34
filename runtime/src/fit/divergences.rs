//! Where in the posterior the divergent draws lie.

use super::warnings::continuous_parameters;
use super::{Draws, names};
use crate::Variable;
use crate::diagnostics::Moments;

/// A parameter along which the divergent draws lie to one side of the others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DivergenceSite {
    /// The element's name.
    pub name: String,
    /// How far to the side, in standard deviations after rank normalisation; negative is low.
    pub shift: f64,
    /// The median of the divergent draws.
    pub median: f64,
    pub(crate) column: usize,
}

impl Draws {
    /// The parameters that set the divergent draws apart, clearest first. It is empty if the
    /// divergences are scattered, which often means that a smaller step will cure them.
    pub fn divergence_sites(&self) -> Vec<DivergenceSite> {
        let diverged = self.statistics().enumerate().filter(|(_, statistics)| statistics.diverged);
        let diverged: Vec<usize> = diverged.map(|(at, _)| at).collect();
        if diverged.is_empty() {
            return Vec::new();
        }
        let pick = |values: &[f64]| -> Vec<f64> {
            diverged.iter().filter_map(|&at| values.get(at).copied()).collect()
        };
        let names: Vec<String> = names::all(self.variables()).collect();
        let sites = self.map_columns(0..names.len(), |column, draws| DivergenceSite {
            name: names[column].clone(),
            shift: Moments::of(&pick(&draws.normal_scores())).mean,
            median: Variable::new(pick(draws.values()), 1).quantile(0.5),
            column,
        });
        // What the largest of so many shifts would reach by chance, with room to spare.
        let chance =
            ((2.0 * (names.len() as f64).ln()).sqrt() + 2.0) / (diverged.len() as f64).sqrt();
        let parameters = continuous_parameters(self).map(|column| &sites[column]);
        let mut clear: Vec<_> =
            parameters.filter(|s| s.shift.abs() > chance.max(0.5)).cloned().collect();
        clear.sort_by(|a, b| b.shift.abs().total_cmp(&a.shift.abs()));
        clear
    }
}
