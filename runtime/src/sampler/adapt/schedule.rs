//! When warm-up fits its metric, and when it ends.
//!
//! Windows grow by half each time, and each fit uses the later part of all draws so far. A last
//! stretch tunes the step size alone.

/// The longest warm-up that a sampler chooses for itself.
const LONGEST: usize = 2000;

#[derive(Clone, Debug)]
pub struct Schedule {
    /// The iterations made.
    pub done: usize,
    /// The iteration before which the chain had not reached the posterior.
    origin: usize,
    next_fit: Option<usize>,
    /// The end of warm-up; it may still be brought forward unless it is `exact`.
    end: usize,
    exact: bool,
}

impl Schedule {
    /// `length` is the exact length, if the user gave one.
    pub fn new(length: Option<usize>, first_fit: usize) -> Self {
        let (end, exact) = (length.unwrap_or(LONGEST), length.is_some());
        let mut schedule = Self { done: 0, origin: 0, next_fit: None, end, exact };
        schedule.plan_fit(first_fit);
        schedule
    }

    pub fn without_fits(length: usize) -> Self {
        Self { done: 0, origin: 0, next_fit: None, end: length, exact: true }
    }

    pub fn is_over(&self) -> bool {
        self.done >= self.end
    }

    /// The iterations whose draws may still be used.
    pub fn age(&self) -> usize {
        self.done - self.origin
    }

    /// Disowns the earlier half of the draws, which also keeps the windows from growing.
    pub fn forget_half(&mut self) {
        self.origin += self.age() / 2;
    }

    /// The iterations until the next fit, if there is one.
    pub fn until_fit(&self) -> Option<usize> {
        self.next_fit.map(|fit| fit - self.done)
    }

    /// Plans what follows a fit. Its window was short of what a last fit needs by `missing` draws.
    pub fn after_fit(&mut self, missing: usize) {
        if missing == 0 && !self.exact {
            self.end = self.end.min(self.done + 10 + self.age() / 4);
            self.next_fit = None;
        } else {
            let age = self.age();
            let wanted = if self.exact { age } else { missing.saturating_mul(2) };
            self.plan_fit(
                self.done + if age < 20 { 5.max(age / 2) } else { wanted.clamp(age / 3, age) },
            );
        }
    }

    /// Plans a fit after a third as many iterations again, for a sampler whose every fit lets it
    /// explore faster.
    pub fn after_short_window(&mut self) {
        self.plan_fit(self.done + 10.max(self.done / 3));
    }

    fn plan_fit(&mut self, wanted: usize) {
        let last = self.end.saturating_sub(5 + self.end / 6);
        // A short window before the last fit is joined to the one before it.
        let fit = if wanted.saturating_add(wanted / 5) > last { last } else { wanted };
        self.next_fit = (fit >= self.done + 4).then_some(fit);
    }
}
