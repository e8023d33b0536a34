//! Learns the shape of a posterior from draws alone, for the samplers without gradients.

use crate::sampler::{matrix::cholesky, metric::Metric, vector::Vector};
use faer::Mat;

/// Beyond this a random walk cannot learn the correlations, and only the variances are kept.
const MAX_DENSE: usize = 100;

/// An estimate, and the running sums of the window that will improve it (Welford, 1962).
pub struct Covariance {
    /// The lower triangle, or one column of variances; as is `scatter`.
    estimate: Mat<f64>,
    scatter: Mat<f64>,
    mean: Vec<f64>,
    gap: Vec<f64>,
    count: f64,
    moves: f64,
}

impl Covariance {
    pub fn new(sds: &[f64]) -> Self {
        let dim = sds.len();
        let columns = if dim <= MAX_DENSE { dim } else { 1 };
        let entry = |i: usize, j| if i == j || columns == 1 { sds[i] * sds[i] } else { 0.0 };
        let (estimate, scatter) = (Mat::from_fn(dim, columns, entry), Mat::zeros(dim, columns));
        Self {
            estimate,
            scatter,
            mean: vec![0.0; dim],
            gap: vec![0.0; dim],
            count: 0.0,
            moves: 0.0,
        }
    }

    /// Adds a draw to which the chain had the probability `acceptance` of moving.
    pub fn add(&mut self, position: &[f64], acceptance: f64) {
        self.count += 1.0;
        self.moves += acceptance;
        for ((gap, mean), x) in self.gap.iter_mut().zip(&mut self.mean).zip(position) {
            *gap = x - *mean;
            *mean += *gap / self.count;
        }
        let (share, is_diagonal) = (1.0 - self.count.recip(), self.scatter.ncols() == 1);
        for j in 0..self.scatter.ncols() {
            for (sum, gap) in self.scatter.col_as_slice_mut(j).iter_mut().zip(&self.gap).skip(j) {
                *sum += share * gap * if is_diagonal { *gap } else { self.gap[j] };
            }
        }
    }

    /// Ends the window, and returns a square root of the new estimate. The old one, which proved
    /// `stretch` times too narrow, counts for as many moves as it takes to cross the posterior a
    /// few times: a short window would collapse the directions that it has not yet explored.
    pub fn refit(&mut self, stretch: f64) -> Option<Metric> {
        let (dim, columns) = self.scatter.shape();
        let trust = self.moves / (self.moves + 5.0 + 0.5 * (dim * columns.max(8)) as f64);
        let (new, old) = (trust / self.count, (1.0 - trust) * stretch * stretch);
        let blend = |i, j| new * self.scatter[(i, j)] + old * self.estimate[(i, j)];
        let estimate = Mat::from_fn(dim, columns, blend);
        (self.count, self.moves) = (0.0, 0.0);
        self.scatter.fill(0.0);
        self.mean.fill(0.0);
        let shape = match columns {
            1 => Metric::Diagonal(Vector::from_fn(dim, |i| estimate[(i, 0)].sqrt())),
            _ => Metric::dense(cholesky(estimate.clone())?.as_ref()),
        };
        self.estimate = estimate;
        Some(shape)
    }
}
