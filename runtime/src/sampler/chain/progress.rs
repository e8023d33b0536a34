//! Progress bars, for runs on a terminal that last long enough to need them.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A run that ends sooner shows nothing.
pub const PATIENCE: Duration = Duration::from_millis(500);

/// The bars of one run.
pub struct Progress {
    began: Instant,
    bars: OnceLock<MultiProgress>,
}

impl Progress {
    /// `None` where nobody would see the bars.
    pub fn new(quiet: bool) -> Option<Self> {
        (!quiet && std::io::stderr().is_terminal())
            .then(|| Self { began: Instant::now(), bars: OnceLock::new() })
    }
}

/// The bar of one chain, which goes away with it.
pub struct ChainProgress<'a> {
    run: Option<&'a Progress>,
    chain: usize,
    bar: Option<ProgressBar>,
    iterations: usize,
    next_look: usize,
}

impl<'a> ChainProgress<'a> {
    pub fn new(run: Option<&'a Progress>, chain: usize) -> Self {
        Self { run, chain, bar: None, iterations: 0, next_look: 0 }
    }

    /// Counts an iteration, before which the chain holds `kept` of `goal` draws.
    pub fn tick(&mut self, kept: usize, goal: usize) {
        let Some(run) = self.run else { return };
        self.iterations += 1;
        if self.iterations < self.next_look {
            return;
        }
        // Reading the clock costs a good part of a fast transition, so look once a millisecond.
        let elapsed = run.began.elapsed();
        self.next_look = self.iterations + self.iterations / (1 + elapsed.as_millis() as usize);
        if elapsed < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {msg}");
            let bar = run.bars.get_or_init(MultiProgress::new).add(ProgressBar::hidden());
            bar.with_style(style.expect("the template is valid"))
                .with_prefix(format!("chain {}", self.chain))
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_length(goal as u64);
        bar.set_position(kept as u64);
        bar.set_message(match kept {
            0 => format!("warming up, iteration {}", self.iterations),
            _ => String::new(),
        });
    }
}
