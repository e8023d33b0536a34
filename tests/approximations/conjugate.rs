//! A regression with a normal-inverse-gamma prior, and its closed forms (Gelman et al., 2013).

use probity::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use std::f64::consts::TAU;

prob! {
    pub model Regression(x: [[f64; k]; n], y: [f64; n]) {
        let variance ~ InverseGamma(3.0, 2.0);
        let beta: [f64; k] ~ Normal(0.0, variance.sqrt());
        y ~ Normal(x.dot(beta), variance.sqrt());
    }
}

const ROWS: usize = 40;

pub struct Exact {
    pub model: Regression,
    /// Given the variance, `beta` has this mean, and this covariance times the variance.
    pub mean: Vec<f64>,
    pub covariance: Vec<Vec<f64>>,
    /// The variance's own posterior is inverse gamma with this shape and scale.
    pub shape: f64,
    pub scale: f64,
    pub ln_evidence: f64,
}

/// The inverse of a positive definite matrix and its log determinant, by Gauss-Jordan.
fn inverted(mut a: Vec<Vec<f64>>) -> (Vec<Vec<f64>>, f64) {
    let mut ln_determinant = 0.0;
    for k in 0..a.len() {
        let pivot = std::mem::replace(&mut a[k][k], 1.0);
        ln_determinant += pivot.ln();
        a[k].iter_mut().for_each(|x| *x /= pivot);
        let own = a[k].clone();
        for (_, row) in a.iter_mut().enumerate().filter(|(i, _)| *i != k) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&own).for_each(|(x, own)| *x -= factor * own);
        }
    }
    (a, ln_determinant)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The model with `dim` coordinates, on correlated predictors.
pub fn exact(dim: usize) -> Exact {
    let (k, mut rng) = (dim - 1, Xoshiro256PlusPlus::seed_from_u64(1));
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let beta: Vec<f64> = (0..k).map(|_| normal()).collect();
    let mut row = |_| {
        let shared = normal();
        Vec::from_iter((0..k).map(|_| 0.3 * shared + 0.6 * normal()))
    };
    let x: Vec<Vec<f64>> = (0..ROWS).map(&mut row).collect();
    let y: Vec<f64> = x.iter().map(|row| dot(row, &beta) + normal()).collect();

    let columns: Vec<Vec<f64>> = (0..k).map(|j| x.iter().map(|row| row[j]).collect()).collect();
    let entry = |i: usize, j: usize| f64::from(i == j) + dot(&columns[i], &columns[j]);
    let (covariance, ln_determinant) =
        inverted((0..k).map(|i| (0..k).map(|j| entry(i, j)).collect()).collect());
    let moment: Vec<f64> = columns.iter().map(|column| dot(column, &y)).collect();
    let mean: Vec<f64> = covariance.iter().map(|row| dot(row, &moment)).collect();
    let (shape, scale) = (3.0 + ROWS as f64 / 2.0, 2.0 + 0.5 * (dot(&y, &y) - dot(&mean, &moment)));
    let ln_gamma_ratio: f64 = (3..shape as u32).map(|i| f64::from(i).ln()).sum();
    let ln_evidence = 3.0 * 2.0_f64.ln() - shape * scale.ln() + ln_gamma_ratio
        - 0.5 * (ln_determinant + ROWS as f64 * TAU.ln());
    Exact { model: Regression::new(&x, &y).unwrap(), mean, covariance, shape, scale, ln_evidence }
}

impl Exact {
    /// The power of the variance in the joint density of its logarithm and `beta`.
    pub fn power(&self) -> f64 {
        self.shape + self.mean.len() as f64 / 2.0
    }

    pub fn mean_variance(&self) -> f64 {
        self.scale / (self.shape - 1.0)
    }

    /// Checks the mean and sd of every `beta`, to within these shares of its sd.
    #[track_caller]
    pub fn assert_moments(&self, draws: &Draws, tolerances: [f64; 2]) {
        for (j, beta) in draws.elements("beta").unwrap().iter().enumerate() {
            let sd = (self.mean_variance() * self.covariance[j][j]).sqrt();
            crate::support::assert_near(beta.mean(), self.mean[j], tolerances[0] * sd);
            crate::support::assert_near(beta.sd(), sd, tolerances[1] * sd);
        }
    }
}
