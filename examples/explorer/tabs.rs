//! Keeps each open tab's chains apart.
//!
//! Chains borrow their model, so both live on the stack of a thread, which ends when its tab is
//! set up again or forgotten.

use crate::chains::{Chains, Progress};
use crate::heat::Heat;
use crate::setup::Setup;
use crate::targets::{Funnel, Line, Modes, Target};
use probity::{Error, LogDensity};
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Beyond this the longest idle is forgotten. Its page then sets it up again.
const MAX_TABS: usize = 32;

type Reply<T> = Sender<Result<T, Error>>;
/// A number of transitions to make.
type Order = (usize, Reply<Progress>);

/// The tabs by name, the latest to be used first.
#[derive(Default)]
pub struct Tabs(Mutex<VecDeque<(String, Sender<Order>)>>);

impl Tabs {
    /// Replaces the tab's chains, unless the setup is refused.
    pub fn begin(&self, tab: &str, setup: Setup) -> Result<Heat, Error> {
        setup.check()?;
        let ((orders, inbox), (reply, begun)) = (channel(), channel());
        std::thread::spawn(move || {
            if let Err(error) = host(&setup, &reply, inbox) {
                reply.send(Err(error)).ok();
            }
        });
        let heat = begun.recv().expect("the thread replies before it ends")?;
        let mut tabs = self.lock();
        tabs.retain(|(name, _)| name != tab);
        tabs.push_front((tab.to_owned(), orders));
        tabs.truncate(MAX_TABS);
        Ok(heat)
    }

    /// Moves each of the tab's chains `count` times; `None` if it has none.
    pub fn advance(&self, tab: &str, count: usize) -> Option<Result<Progress, Error>> {
        let (reply, progress) = channel();
        let mut tabs = self.lock();
        let at = tabs.iter().position(|(name, _)| name == tab)?;
        tabs.make_contiguous()[..=at].rotate_right(1);
        tabs[0].1.send((count, reply)).ok()?;
        drop(tabs);
        progress.recv().ok()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(String, Sender<Order>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn host(setup: &Setup, begun: &Reply<Heat>, inbox: Receiver<Order>) -> Result<(), Error> {
    let (x, y): (Vec<f64>, Vec<f64>) = setup.points.iter().map(|&[x, y]| (x, y)).unzip();
    match setup.target {
        Target::Line => serve(&Line::new(&x, &y)?, setup, begun, inbox),
        Target::Modes => serve(&Modes::new(&x, &y)?, setup, begun, inbox),
        Target::Funnel => serve(&Funnel::new()?, setup, begun, inbox),
    }
}

fn serve(
    model: &impl LogDensity,
    setup: &Setup,
    begun: &Reply<Heat>,
    inbox: Receiver<Order>,
) -> Result<(), Error> {
    let mut chains = Chains::begin(model, setup)?;
    begun.send(Ok(Heat::of(model, setup))).ok();
    for (count, reply) in inbox {
        reply.send(chains.advance(count)).ok();
    }
    Ok(())
}
