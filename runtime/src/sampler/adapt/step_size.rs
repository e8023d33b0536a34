//! Steers a step size or a proposal's scale towards a target rate of acceptance.

/// Stochastic approximation on the logarithm of a size.
///
/// The gain falls only when the error changes sign (Kesten, 1958), so a size that is wrong by
/// orders of magnitude gets there in a few iterations, and one that is right settles.
#[derive(Clone, Debug)]
pub struct SizeSearch {
    size: f64,
    greatest: f64,
    crossings: f64,
    was_too_small: bool,
    updates: f64,
    average: f64,
}

impl SizeSearch {
    pub fn new(size: f64, greatest: f64) -> Self {
        let size = size.min(greatest);
        Self { size, greatest, crossings: 0.0, was_too_small: false, updates: 0.0, average: size }
    }

    /// Takes the acceptance less its target, and returns the size to try next.
    pub fn update(&mut self, surplus: f64) -> f64 {
        self.crossings += f64::from(self.was_too_small != (surplus > 0.0));
        self.was_too_small = surplus > 0.0;
        let gain = 1.5 / (1.0 + self.crossings).sqrt() / (1.0 + 0.02 * self.crossings).sqrt();
        self.size = (self.size * (gain * surplus).exp()).clamp(1e-100, self.greatest);
        self.updates += 1.0;
        // Weights that grow with time forget the approach.
        self.average += (self.size - self.average) * 2.0 / (self.updates + 1.0);
        self.size
    }

    /// The best estimate so far.
    pub fn settled(&self) -> f64 {
        self.average
    }

    /// Goes on from `size`, ready for the best size to have changed.
    pub fn restart(&mut self, size: f64) {
        *self = Self { crossings: 0.25 * self.crossings, ..Self::new(size, self.greatest) };
    }
}
