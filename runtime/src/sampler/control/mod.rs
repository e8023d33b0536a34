//! What ends a run early, prolongs it, or carries it over to another process.

mod checkpoint;
mod interrupt;
mod until;

pub use checkpoint::Checkpoint;

use super::chain::{require, require_positive};
use crate::fit::Origin;
use crate::{Draws, Error, Structure, Warning, WarningKind};
use interrupt::Listener;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use until::Until;

/// Stops the runs that were given it or a clone of it, from any thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the runs to stop and return the draws that they have. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The settings that say when a run ends.
#[derive(Clone, Debug, Default)]
pub struct Control {
    pub cancel: Option<Cancel>,
    pub time_limit: Option<Duration>,
    pub ctrl_c: bool,
    pub ess: Option<f64>,
    pub max_draws: Option<usize>,
    pub checkpoint: Option<PathBuf>,
}

impl Control {
    pub fn check(&self, draws: usize) -> Result<(), Error> {
        self.ess.map_or(Ok(()), |ess| require_positive("until_ess", ess))?;
        let (most, rule) = (self.max_draws.unwrap_or(draws), format!("at least `draws`, {draws}"));
        require(most >= draws, "max_draws", &rule, most)
    }

    /// Whether the chains have to keep pace with each other.
    pub fn is_in_rounds(&self) -> bool {
        self.cancel.is_some()
            || self.time_limit.is_some()
            || self.ctrl_c
            || self.checkpoint.is_some()
    }

    pub fn until(&self, draws: usize) -> Option<Until> {
        let max_draws = self.max_draws.unwrap_or(draws.saturating_mul(100));
        self.ess.map(|ess| Until { ess, max_draws })
    }

    /// Starts the clock, and listens for Ctrl-C until the watch is dropped.
    pub fn watch(&self) -> Result<Watch, Error> {
        Ok(Watch {
            cancel: self.cancel.clone(),
            deadline: self.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            listener: self.ctrl_c.then(Listener::new).transpose()?,
        })
    }
}

/// The reasons for one run to stop.
pub struct Watch {
    cancel: Option<Cancel>,
    deadline: Option<Instant>,
    listener: Option<Listener>,
}

impl Watch {
    /// Once there is a reason, there always is one.
    #[inline]
    pub fn reason(&self) -> Option<Shortfall> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            Some(Shortfall::Cancelled)
        } else if self.listener.as_ref().is_some_and(Listener::has_heard) {
            Some(Shortfall::Interrupted)
        } else {
            self.deadline.filter(|&end| Instant::now() >= end).map(|_| Shortfall::TimeLimit)
        }
    }
}

/// Why a run has less than was asked of it.
#[derive(Clone, Copy, Debug)]
pub enum Shortfall {
    Cancelled,
    Interrupted,
    TimeLimit,
    MaxDraws,
    Memory,
}

impl Shortfall {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Cancelled => "the run was cancelled",
            Self::Interrupted => "the run was interrupted by Ctrl-C",
            Self::TimeLimit => "the run reached its `time_limit`",
            Self::MaxDraws => "the run reached `max_draws` without meeting `until_ess`",
            Self::Memory => "the run filled the memory without meeting `until_ess`",
        }
    }

    /// Puts a warning before the others, which then stays with the draws in files and predictions.
    pub fn mark(self, draws: Draws, goal: usize, structure: Option<Arc<dyn Structure>>) -> Draws {
        let (kept, cause) = (draws.draws_per_chain(), self.cause());
        let (count, advice) = match self {
            Self::MaxDraws | Self::Memory => {
                (kept.to_string(), "Use `thin` to run for longer, or reparameterise the model.")
            }
            _ => {
                (format!("{kept} of {goal}"), "With `checkpoint`, the same call goes on from here.")
            }
        };
        let problem = format!("This fit is partial: {cause}, at {count} draws for each chain.");
        let partial = Warning::new(WarningKind::TooFewDraws, problem, advice);
        let inherited = Some([partial].into_iter().chain(draws.warnings()).collect());
        let origin = Origin { inherited, ..draws.origin.clone() };
        Draws::with_origin(draws.run().clone(), structure, origin)
    }
}
