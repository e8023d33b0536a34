//! Means, variances, and the diagnostics that need no more than those.

/// Independent partial sums, which let the compiler use vector registers.
const LANES: usize = 8;

/// The sum of `term` over pairs of elements, as far as the shorter slice goes.
pub(crate) fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) =
        (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f64>()
}

/// The sum of `term` over the elements.
pub(crate) fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_pairs(values, values, |value, _| term(value))
}

/// The mean, measured from the first value so that it is exact for a constant and keeps its digits
/// far from zero.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let origin = values.first().copied().filter(|first| first.is_finite()).unwrap_or(0.0);
    origin + sum(values, |value| value - origin) / values.len() as f64
}

#[derive(Clone, Copy)]
pub(crate) struct Moments {
    pub mean: f64,
    /// With the divisor `n - 1`.
    pub variance: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let mean = mean(values);
        let squares = sum(values, |value| (value - mean) * (value - mean));
        Self { mean, variance: squares / values.len().saturating_sub(1) as f64 }
    }
}

/// The two estimates of the variance that R-hat compares.
pub(super) struct Variances {
    pub within: f64,
    /// Includes the spread between the chains.
    pub pooled: f64,
    pub means: Vec<f64>,
}

impl Variances {
    /// Of two or more chains of `length` draws.
    pub fn of(values: &[f64], length: usize) -> Self {
        let chains = values.chunks_exact(length).map(Moments::of);
        let (means, variances): (Vec<f64>, Vec<f64>) = chains.map(|m| (m.mean, m.variance)).unzip();
        let (within, n) = (mean(&variances), length as f64);
        Self { within, pooled: within * (n - 1.0) / n + Moments::of(&means).variance, means }
    }

    pub fn r_hat(&self) -> f64 {
        (self.pooled / self.within).sqrt()
    }
}

/// How far the energy moves in one step, against its spread over the chain (Betancourt, 2016).
pub(crate) fn e_bfmi(energy: &[f64]) -> f64 {
    let Some(later) = energy.get(1..) else { return f64::NAN };
    let jumps = sum_pairs(energy, later, |a, b| (b - a) * (b - a));
    jumps / later.len() as f64 / Moments::of(energy).variance
}
