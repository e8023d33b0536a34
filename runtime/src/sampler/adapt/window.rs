//! The recent draws of warm-up, with their gradients.

use crate::sampler::{metric::Metric, target::Point, vector::Vector};
use faer::Mat;
use std::collections::VecDeque;

/// Draws in order, oldest first.
#[derive(Default)]
pub struct Window {
    pub points: VecDeque<Point>,
    /// Forgotten points, whose memory is used again.
    spare: Vec<Point>,
}

impl Window {
    pub fn push(&mut self, point: &Point) {
        let copy = match self.spare.pop() {
            Some(mut spare) => {
                spare.assign(point);
                spare
            }
            None => point.clone(),
        };
        self.points.push_back(copy);
    }

    pub fn keep_latest(&mut self, count: usize) {
        let excess = self.points.len().saturating_sub(count);
        self.spare.extend(self.points.drain(..excess));
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    pub fn dim(&self) -> usize {
        self.points[0].position.len()
    }

    pub fn moments(&self) -> Moments {
        let [position, gradient] = [Spread::of(self, position), Spread::of(self, gradient)];
        let mut coupling = 0.0;
        for point in &self.points {
            let xs = point.position.iter().zip(&*position.mean);
            let gs = point.gradient.iter().zip(&*gradient.mean);
            coupling -= xs.zip(gs).map(|((x, a), (g, b))| (x - a) * (g - b)).sum::<f64>();
        }
        Moments { position, gradient, coupling }
    }

    /// The positions and the gradients as columns, less their means, in the coordinates `x / scale`.
    pub fn deviations(&self, moments: &Moments, scale: &[f64]) -> [Mat<f64>; 2] {
        let inverse: Vec<f64> = scale.iter().map(|s| s.recip()).collect();
        let columns = |part: Part, mean: &[f64], factors: &[f64]| {
            let mut columns = Mat::zeros(self.dim(), self.len());
            for (j, point) in self.points.iter().enumerate() {
                let inputs = part(point).iter().zip(mean).zip(factors);
                for (to, ((x, mean), factor)) in columns.col_as_slice_mut(j).iter_mut().zip(inputs)
                {
                    *to = (x - mean) * factor;
                }
            }
            columns
        };
        [
            columns(position, &moments.position.mean, &inverse),
            columns(gradient, &moments.gradient.mean, scale),
        ]
    }

    /// Whether the log density is still climbing, by more than it would wander.
    pub fn is_climbing(&self) -> bool {
        let heights: Vec<f64> = self.points.iter().map(|point| point.log_density).collect();
        let (early, late) = heights.split_at(heights.len() / 2);
        let mean = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
        let level = mean(late);
        let variance = late.iter().map(|h| (h - level).powi(2)).sum::<f64>() / late.len() as f64;
        level - mean(early) > 2.0 * variance.max(0.5 * self.dim() as f64).sqrt()
    }
}

type Part = fn(&Point) -> &Vector;

fn position(point: &Point) -> &Vector {
    &point.position
}

fn gradient(point: &Point) -> &Vector {
    &point.gradient
}

/// Sums over a window.
pub struct Moments {
    pub position: Spread,
    pub gradient: Spread,
    /// Minus the sum of the products of the deviations of positions and gradients. Its mean is
    /// one for each draw and coordinate, and no linear map changes it.
    pub coupling: f64,
}

/// Sums for each coordinate.
pub struct Spread {
    pub mean: Vector,
    /// Of the deviations from the mean.
    pub squares: Vector,
    /// Of the differences between successive draws.
    pub jumps: Vector,
}

impl Spread {
    fn of(window: &Window, part: Part) -> Self {
        let [mut mean, mut squares, mut jumps] = [(); 3].map(|()| Vector::zeros(window.dim()));
        for point in &window.points {
            mean.add_scaled(1.0 / window.len() as f64, part(point));
        }
        let mut previous = part(&window.points[0]);
        for values in window.points.iter().map(part) {
            let inputs = values.iter().zip(&**previous).zip(&*mean);
            for ((square, jump), ((x, before), mean)) in
                squares.iter_mut().zip(&mut *jumps).zip(inputs)
            {
                *square += (x - mean) * (x - mean);
                *jump += (x - before) * (x - before);
            }
            previous = values;
        }
        Self { mean, squares, jumps }
    }

    /// The most that the sd of one of the slowest coordinates exceeds what `metric` gives it.
    pub fn widest(&self, count: usize, metric: &Metric) -> f64 {
        let dim = self.mean.len();
        let ratio = |i: usize| self.squares[i] / count as f64 / metric.variance(i, dim);
        self.slowest(4).map(ratio).fold(1.0, f64::max).sqrt()
    }

    /// The coordinates with the highest lag-one correlations.
    pub fn slowest(&self, count: usize) -> impl Iterator<Item = usize> {
        let share = |i: usize| (self.jumps[i] / self.squares[i], i);
        let mut shares: Vec<_> = (0..self.mean.len()).map(share).collect();
        shares.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        shares.into_iter().take(count).map(|(_, i)| i)
    }

    /// Effective draws for each draw in the slowest coordinate, from its lag-one correlation.
    pub fn least_efficiency(&self) -> f64 {
        let shares = self.jumps.iter().zip(&*self.squares).map(|(j, s)| (j / s).max(0.0));
        let least = shares.fold(2.0, f64::min);
        least / (4.0 - least)
    }
}
