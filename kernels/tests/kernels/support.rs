//! Random inputs and comparisons that the tests share.

use rand::{RngExt, SeedableRng, rngs::StdRng};

pub struct Random(StdRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn numbers(&mut self, count: usize, low: f64, high: f64) -> Vec<f64> {
        (0..count).map(|_| self.0.random_range(low..high)).collect()
    }

    pub fn whole_numbers(&mut self, count: usize, below: usize) -> Vec<f64> {
        (0..count).map(|_| self.0.random_range(0..below) as f64).collect()
    }
}

/// Whether the two agree within `tolerance`, or are the same infinity, or are both NaN.
pub fn within(found: f64, expected: f64, tolerance: f64) -> bool {
    found == expected
        || (found.is_nan() && expected.is_nan())
        || (expected.is_finite() && (found - expected).abs() <= tolerance)
}

/// The tolerance is relative above 1 and absolute below.
#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    let tolerance = tolerance * expected.abs().max(1.0);
    assert!(within(found, expected, tolerance), "found {found:e}, expected {expected:e}");
}

#[track_caller]
pub fn assert_all_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        assert_close(found, expected, tolerance);
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Checks a gradient against central differences of `function`, along three random directions.
#[track_caller]
pub fn assert_gradient(
    x: &[f64],
    gradient: &[f64],
    tolerance: f64,
    mut function: impl FnMut(&[f64]) -> f64,
) {
    assert_eq!(x.len(), gradient.len());
    let mut random = Random::new(0);
    for _ in 0..3 {
        let direction = random.numbers(x.len(), -1.0, 1.0);
        let mut at = |h: f64| {
            function(&x.iter().zip(&direction).map(|(x, d)| x + h * d).collect::<Vec<_>>())
        };
        assert_close(dot(gradient, &direction), (at(1e-5) - at(-1e-5)) / 2e-5, tolerance);
    }
}

/// What `reverse` adds to an adjoint that already holds something.
pub fn added(length: usize, reverse: impl FnOnce(&mut [f64])) -> Vec<f64> {
    let mut adjoint = vec![1.0; length];
    reverse(&mut adjoint);
    adjoint.iter().map(|entry| entry - 1.0).collect()
}
