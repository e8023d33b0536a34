//! The evidence lower bound of a normal distribution, on a fixed set of standard normal draws.
//!
//! With the draws fixed it is an ordinary smooth function, which L-BFGS can climb. Its arguments
//! are relative to a base distribution, so that it curves about equally in all of them: a shift,
//! the logarithms of a root's diagonal and, at full rank, the entries below that, column by column.

use super::problem::Problem;
use crate::Evaluator;
use crate::sampler::{
    matrix::{cholesky, product, scatter, solve_transposed},
    random::{Generator, fill_normal},
    target::Point,
    vector::Vector,
};
use faer::{Mat, MatRef};
use std::f64::consts::TAU;

/// Beyond this many coordinates, a mean-field fit does not pay to decorrelate its draws.
const MOST_DECORRELATED: usize = 200;

/// The distribution of `mean + root * z`.
#[derive(Clone)]
pub struct Member {
    pub mean: Vector,
    /// Lower triangular, or one column of standard deviations.
    pub root: Mat<f64>,
}

impl Member {
    fn is_diagonal(&self) -> bool {
        self.root.ncols() == 1
    }

    pub fn diagonal(&self, i: usize) -> f64 {
        self.root[(i, if self.is_diagonal() { 0 } else { i })]
    }

    /// The places below the root's diagonal, in the order of the arguments.
    fn below(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let size = self.root.ncols();
        (0..size).flat_map(move |j| (j + 1..size).map(move |i| (i, j)))
    }

    pub fn arguments(&self) -> usize {
        2 * self.mean.len() + self.root.ncols() * (self.root.ncols() - 1) / 2
    }

    fn times(&self, right: MatRef<f64>, is_transposed: bool) -> Mat<f64> {
        match (self.is_diagonal(), is_transposed) {
            (true, _) => {
                Mat::from_fn(right.nrows(), right.ncols(), |i, j| self.root[(i, 0)] * right[(i, j)])
            }
            (false, false) => product(self.root.as_ref(), right),
            (false, true) => product(self.root.transpose(), right),
        }
    }

    /// The distribution that arguments stand for, with this one as their base.
    pub fn moved(&self, arguments: &[f64]) -> Self {
        let dim = self.mean.len();
        let shift = self.times(MatRef::from_column_major_slice(&arguments[..dim], dim, 1), false);
        let mut relative = Mat::zeros(dim, self.root.ncols());
        for (i, ln_scale) in arguments[dim..2 * dim].iter().enumerate() {
            relative[(i, if self.is_diagonal() { 0 } else { i })] = ln_scale.exp();
        }
        self.below().zip(&arguments[2 * dim..]).for_each(|(place, &entry)| relative[place] = entry);
        let mean = Vector::from_fn(dim, |i| self.mean[i] + shift[(i, 0)]);
        Self { mean, root: self.times(relative.as_ref(), false) }
    }
}

pub struct Elbo<'a, 'm> {
    problem: &'a Problem<'m>,
    pub base: Member,
    /// Each column stands for a draw and its mirror image.
    noise: Mat<f64>,
    pairs: Vec<[Point; 2]>,
}

impl<'a, 'm> Elbo<'a, 'm> {
    /// The draws are made to have the moments of a standard normal up to the third, so the bound
    /// is exact for a normal posterior. A large mean-field fit leaves their correlations to chance.
    pub fn new(problem: &'a Problem<'m>, base: Member, pairs: usize, rng: &mut Generator) -> Self {
        let (dim, count) = (problem.dim, (pairs as f64).sqrt());
        let mut noise = Mat::zeros(dim, pairs);
        (0..pairs).for_each(|k| fill_normal(rng, noise.col_as_slice_mut(k)));
        let decorrelates = pairs >= 2 * dim && (dim <= MOST_DECORRELATED || !base.is_diagonal());
        if let Some(lower) = decorrelates.then(|| cholesky(scatter(noise.as_ref(), 0.0))).flatten()
        {
            let inverse = solve_transposed(lower.as_ref(), Mat::identity(dim, dim));
            noise = product(inverse.transpose(), noise.as_ref());
        }
        let factors: Vec<f64> = (0..dim).map(|i| count / noise.row(i).norm_l2()).collect();
        let noise = Mat::from_fn(dim, pairs, |i, k| factors[i] * noise[(i, k)]);
        let blank = Point::at(Vector::zeros(dim));
        Self { problem, base, noise, pairs: vec![[blank.clone(), blank]; pairs] }
    }
}

impl Evaluator for Elbo<'_, '_> {
    fn log_density(&mut self, arguments: &[f64], gradient: &mut [f64]) -> f64 {
        let (dim, member) = (self.problem.dim, self.base.moved(arguments));
        let (offsets, share) =
            (member.times(self.noise.as_ref(), false), 0.5 / self.pairs.len() as f64);
        for (k, [plus, minus]) in self.pairs.iter_mut().enumerate() {
            let sides = plus.position.iter_mut().zip(&mut *minus.position);
            for ((plus, minus), (mean, offset)) in
                sides.zip(member.mean.iter().zip(offsets.col_as_slice(k)))
            {
                (*plus, *minus) = (mean + offset, mean - offset);
            }
        }
        self.problem.in_chunks(self.pairs.as_flattened_mut(), 1.0, |points, target, _| {
            points.iter_mut().for_each(|point| target.evaluate(point));
        });
        let (mut height, mut slope, mut twists) = (0.0, Vector::zeros(dim), offsets);
        for (k, [plus, minus]) in self.pairs.iter().enumerate() {
            height += share * (plus.log_density + minus.log_density);
            slope.add_scaled(share, &plus.gradient);
            slope.add_scaled(share, &minus.gradient);
            let sides = plus.gradient.iter().zip(&*minus.gradient);
            for (twist, (plus, minus)) in twists.col_as_slice_mut(k).iter_mut().zip(sides) {
                *twist = share * (plus - minus);
            }
        }
        let by_root = if member.is_diagonal() {
            let mut sums = Mat::zeros(dim, 1);
            for k in 0..self.pairs.len() {
                let terms = twists.col_as_slice(k).iter().zip(self.noise.col_as_slice(k));
                sums.col_as_slice_mut(0)
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(sum, (g, z))| *sum += g * z);
            }
            sums
        } else {
            product(twists.as_ref(), self.noise.transpose())
        };
        let by_shift = self.base.times(MatRef::from_column_major_slice(&slope, dim, 1), true);
        let by_root = Member { mean: slope, root: self.base.times(by_root.as_ref(), true) };
        gradient[..dim].copy_from_slice(by_shift.col_as_slice(0));
        for i in 0..dim {
            gradient[dim + i] = by_root.diagonal(i) * arguments[dim + i].exp() + 1.0;
        }
        by_root
            .below()
            .zip(&mut gradient[2 * dim..])
            .for_each(|(place, g)| *g = by_root.root[place]);
        let entropy =
            (0..dim).map(|i| member.diagonal(i).ln() + 0.5 * (1.0 + TAU.ln())).sum::<f64>();
        (height + entropy).max(f64::NEG_INFINITY)
    }
}
