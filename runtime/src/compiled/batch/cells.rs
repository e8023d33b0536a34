//! Numbers that are the same in every lane, until they are not.

/// The elements of an array, or the one value of a node.
#[derive(Clone, Default)]
pub struct Cells {
    values: Vec<f64>,
    /// How many lanes each element has, side by side; zero while all lanes share one number.
    width: usize,
    /// For a shared value, copies of it for an operation that takes slices.
    copies: Vec<f64>,
    /// When it was last written; zero if never.
    pub changed: u64,
}

impl Cells {
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.width > 0
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// An element in one lane. Like an empty array's first, one that is out of range is zero.
    #[inline]
    pub fn get(&self, address: usize, lane: usize) -> f64 {
        let values = if self.is_wide() { self.lanes(address) } else { self.values.get(address..) };
        let value = values.and_then(|values| values.get(if self.is_wide() { lane } else { 0 }));
        value.copied().unwrap_or(0.0)
    }

    /// An element in every lane, unless the lanes share it.
    #[inline]
    pub fn lanes(&self, address: usize) -> Option<&[f64]> {
        let rest = self.values.get(address.checked_mul(self.width)?..).filter(|_| self.is_wide());
        rest?.get(..self.width)
    }

    /// The numbers that hold an element: one, one a lane, or none if it is out of range.
    #[inline]
    pub fn element_mut(&mut self, address: usize) -> &mut [f64] {
        let width = self.width.max(1);
        let rest = self.values.get_mut(address.saturating_mul(width)..);
        rest.and_then(|rest| rest.get_mut(..width)).unwrap_or_default()
    }

    /// Becomes one value that the lanes share.
    #[inline]
    pub fn set(&mut self, value: f64) {
        self.reset(1, value, self.changed);
    }

    /// Becomes one value with these lanes.
    #[inline]
    pub fn set_lanes(&mut self, values: impl Iterator<Item = f64>) {
        self.values.clear();
        self.values.extend(values);
        self.width = self.values.len();
    }

    /// Becomes the one value that another is.
    pub fn copy(&mut self, other: &Self) {
        match other.lanes(0) {
            Some(values) => self.set_lanes(values.iter().copied()),
            None => self.set(other.get(0, 0)),
        }
    }

    /// Becomes `size` equal elements that the lanes share.
    #[inline]
    pub fn reset(&mut self, size: usize, blank: f64, now: u64) {
        self.values.clear();
        self.values.resize(size, blank);
        self.copies.clear();
        (self.width, self.changed) = (0, now);
    }

    /// Becomes these elements, which the lanes share.
    pub fn assign(&mut self, values: &[f64], now: u64) {
        self.reset(0, 0.0, now);
        self.values.extend_from_slice(values);
    }

    /// Gives each lane its own copy of every element.
    pub fn widen(&mut self, lanes: usize) {
        if !self.is_wide() {
            let size = self.values.len();
            self.values.resize(size * lanes, 0.0);
            for address in (0..size).rev() {
                let value = self.values[address];
                self.values[address * lanes..][..lanes].fill(value);
            }
            self.width = lanes;
        }
    }

    /// The one value in each lane.
    #[inline]
    pub fn spread(&mut self, lanes: usize) -> &[f64] {
        if !self.is_wide() {
            self.copies.resize(lanes, self.get(0, 0));
        }
        self.as_spread()
    }

    /// What [`spread`](Self::spread) last returned.
    #[inline]
    pub fn as_spread(&self) -> &[f64] {
        if self.is_wide() { &self.values } else { &self.copies }
    }

    /// Writes every element in one lane.
    pub fn lane_into(&self, lane: usize, out: &mut Vec<f64>) {
        out.clear();
        let first = if self.is_wide() { lane } else { 0 };
        out.extend(self.values.iter().skip(first).step_by(self.width.max(1)));
    }
}
