//! A normal distribution on the unconstrained space, as a map from standard normal coordinates.

use crate::diagnostics::sum_pairs;
use crate::sampler::{
    adapt::Climb,
    matrix::{cholesky, scatter},
    random::{Generator, fill_normal},
    vector::Vector,
};
use faer::Mat;
use std::f64::consts::TAU;

/// The distribution of `mean + root * z`.
#[derive(Clone)]
pub struct Gaussian {
    pub mean: Vector,
    root: Root,
    ln_normaliser: f64,
}

#[derive(Clone)]
enum Root {
    Lower(Mat<f64>),
    /// A diagonal matrix, and then each update in turn.
    Updated(Vector, Vec<Update>),
}

/// The matrix `I + left rightᵀ`.
#[derive(Clone)]
struct Update {
    left: Vector,
    right: Vector,
    determinant: f64,
}

impl Root {
    fn times(&self, z: &mut Vector) {
        match self {
            Self::Lower(lower) => {
                let z: &mut [f64] = z;
                for j in (0..z.len()).rev() {
                    let (column, factor) = (&lower.col_as_slice(j)[j..], std::mem::take(&mut z[j]));
                    z[j..].iter_mut().zip(column).for_each(|(x, entry)| *x += factor * entry);
                }
            }
            Self::Updated(scale, updates) => {
                z.iter_mut().zip(&**scale).for_each(|(z, scale)| *z *= scale);
                for Update { left, right, .. } in updates {
                    z.add_scaled(right.dot(z), left);
                }
            }
        }
    }

    fn transposed_times(&self, g: &mut Vector) {
        match self {
            Self::Lower(lower) => {
                for j in 0..g.len() {
                    g[j] = sum_pairs(&lower.col_as_slice(j)[j..], &g[j..], |a, b| a * b);
                }
            }
            Self::Updated(scale, updates) => {
                for Update { left, right, .. } in updates.iter().rev() {
                    g.add_scaled(left.dot(g), right);
                }
                g.iter_mut().zip(&**scale).for_each(|(g, scale)| *g *= scale);
            }
        }
    }

    fn solve(&self, x: &mut Vector) {
        match self {
            Self::Lower(lower) => {
                let x: &mut [f64] = x;
                for j in 0..x.len() {
                    let column = &lower.col_as_slice(j)[j..];
                    let z = x[j] / column[0];
                    x[j..].iter_mut().zip(column).for_each(|(x, entry)| *x -= z * entry);
                    x[j] = z;
                }
            }
            Self::Updated(scale, updates) => {
                for Update { left, right, determinant } in updates.iter().rev() {
                    x.add_scaled(-right.dot(x) / determinant, left);
                }
                x.iter_mut().zip(&**scale).for_each(|(x, scale)| *x /= scale);
            }
        }
    }

    fn ln_determinant(&self) -> f64 {
        match self {
            Self::Lower(lower) => (0..lower.nrows()).map(|i| lower[(i, i)].ln()).sum(),
            Self::Updated(scale, updates) => {
                let factors = scale.iter().copied().chain(updates.iter().map(|u| u.determinant));
                factors.map(f64::ln).sum()
            }
        }
    }
}

impl Gaussian {
    /// `root` is lower triangular, or one column of standard deviations.
    pub fn new(mean: Vector, root: Mat<f64>) -> Self {
        match root.ncols() {
            1 => Self::with(mean, Root::Updated(Vector::from_slice(root.col_as_slice(0)), vec![])),
            _ => Self::with(mean, Root::Lower(root)),
        }
    }

    fn with(mean: Vector, root: Root) -> Self {
        let ln_normaliser = root.ln_determinant() + 0.5 * mean.len() as f64 * TAU.ln();
        Self { mean, root, ln_normaliser }
    }

    /// The moments of some points, if they have any spread. Few points give no correlations.
    pub fn fitted(points: &[&[f64]]) -> Option<Self> {
        let (count, dim) = (points.len(), points.first()?.len());
        let mean =
            Vector::from_fn(dim, |i| points.iter().map(|x| x[i]).sum::<f64>() / count as f64);
        let share = (count as f64 - 1.0).sqrt().recip();
        let gaps = Mat::from_fn(dim, count, |i, k| share * (points[k][i] - mean[i]));
        let dense = (count > 3 * dim).then(|| cholesky(scatter(gaps.as_ref(), 0.0))).flatten();
        let root = dense.unwrap_or_else(|| Mat::from_fn(dim, 1, |i, _| gaps.row(i).norm_l2()));
        Self::new(mean, root).if_finite()
    }

    /// The quadratic that a climb takes the log density to be.
    ///
    /// The root comes from the product form of the BFGS update (Brodlie, Gourlay and Greenstadt,
    /// 1973): each secant multiplies it by one more factor, so nothing needs to be factorised.
    pub fn of_climb(climb: &Climb) -> Option<Self> {
        let scale = Vector::from_fn(climb.variances.len(), |i| climb.variances[i].sqrt());
        let mut root = Root::Updated(scale, Vec::new());
        for secant in &climb.secants {
            let mut right = secant.step.clone();
            root.solve(&mut right);
            let determinant = (right.dot(&right) / secant.curvature).sqrt();
            let Root::Updated(scale, updates) = &mut root else { unreachable!("it was made so") };
            // The transposed solve, which leaves the precision so far times the step.
            right.iter_mut().zip(&**scale).for_each(|(x, scale)| *x /= scale);
            for update in &*updates {
                right.add_scaled(-update.left.dot(&right) / update.determinant, &update.right);
            }
            right.scale((determinant * secant.curvature).recip());
            right.add_scaled(-secant.curvature.recip(), &secant.change);
            updates.push(Update { left: secant.step.clone(), right, determinant });
        }
        let mut gaussian = Self::with(climb.point.position.clone(), root);
        gaussian.mean = gaussian.newton_step(&climb.point.gradient);
        gaussian.if_finite()
    }

    /// The same distribution, with a triangular root where that is quicker to apply.
    pub fn compacted(self) -> Self {
        let dim = self.mean.len();
        if !matches!(&self.root, Root::Updated(_, updates) if dim <= 2 * updates.len()) {
            return self;
        }
        let mut root = Mat::zeros(dim, dim);
        for j in 0..dim {
            let mut column = Vector::from_fn(dim, |i| f64::from(i == j));
            self.root.times(&mut column);
            root.col_as_slice_mut(j).copy_from_slice(&column);
        }
        let Some(lower) = cholesky(scatter(root.as_ref(), 0.0)) else { return self };
        Self::new(self.mean, lower)
    }

    fn if_finite(self) -> Option<Self> {
        (self.ln_normaliser.is_finite() && self.mean.iter().all(|x| x.is_finite())).then_some(self)
    }

    /// The top of the quadratic with this covariance that has `gradient` at the mean.
    pub fn newton_step(&self, gradient: &Vector) -> Vector {
        let mut top = gradient.clone();
        self.pull(&mut top);
        self.place(&mut top);
        top
    }

    /// Turns standard coordinates into a position, and returns the log density there.
    pub fn place(&self, z: &mut Vector) -> f64 {
        let log_density = -0.5 * z.dot(z) - self.ln_normaliser;
        self.root.times(z);
        z.add_scaled(1.0, &self.mean);
        log_density
    }

    /// Turns a gradient by the position into one by the standard coordinates.
    pub fn pull(&self, gradient: &mut Vector) {
        self.root.transposed_times(gradient);
    }

    /// Overwrites `position` with a draw, and returns its log density.
    pub fn draw(&self, position: &mut Vector, rng: &mut Generator) -> f64 {
        fill_normal(rng, position);
        self.place(position)
    }

    pub fn log_density(&self, position: &Vector, scratch: &mut Vector) -> f64 {
        scratch.assign(position);
        scratch.add_scaled(-1.0, &self.mean);
        self.root.solve(scratch);
        -0.5 * scratch.dot(scratch) - self.ln_normaliser
    }
}
