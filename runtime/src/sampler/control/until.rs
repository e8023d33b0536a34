//! Decides how much longer to sample for a wanted effective sample size.

use super::Shortfall;
use crate::Draws;
use crate::fit::warnings::MOST_R_HAT;

pub struct Until {
    pub ess: f64,
    pub max_draws: usize,
}

impl Until {
    /// The length at which to look again, or nothing if `draws` are good enough.
    pub fn next_goal(&self, draws: &Draws) -> Result<Option<usize>, Shortfall> {
        // `min` and `max` pass over the NaN of an element that is constant by construction.
        let (summary, kept) = (draws.cached_summary(), draws.draws_per_chain());
        let ess = summary.rows().iter().map(|row| row.least_ess()).fold(f64::NAN, f64::min);
        let r_hat = summary.rows().iter().map(|row| row.r_hat).fold(f64::NAN, f64::max);
        if ess >= self.ess && r_hat <= MOST_R_HAT {
            return Ok(None);
        }
        if kept >= self.max_draws {
            return Err(Shortfall::MaxDraws);
        }
        // Growing by half at least keeps the looks few, so that luck seldom ends the run.
        let growth = if ess.is_nan() { 8.0 } else { (1.2 * self.ess / ess).clamp(1.5, 8.0) };
        Ok(Some(((kept as f64 * growth).ceil() as usize).min(self.max_draws)))
    }
}
