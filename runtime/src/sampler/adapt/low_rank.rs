//! Finds the few directions in which a large posterior is much wider or narrower than its
//! diagonal metric allows.
//!
//! With fewer draws than coordinates, the principal components of the draws are mostly noise. So
//! the directions are the extreme eigenvectors of the Hessian, averaged over a few draws and found
//! by the Lanczos method from differences of gradients. The draws then say how far to stretch each.

use super::window::{Moments, Window};
use crate::sampler::{
    matrix::{add_product, eigen, product},
    metric::{GROUP, Links},
    target::{Point, Target},
    vector::Vector,
};
use faer::Mat;

const ITERATIONS: usize = 40;
/// The draws over which the Hessian is averaged.
const ANCHORS: usize = 8;
/// The length of a finite difference, in units of the diagonal scale.
const NUDGE: f64 = 0.01;
const MAX_RANK: usize = 2 * GROUP;

/// A few stretched directions.
pub struct LowRank {
    /// Orthonormal directions, each with its stretch.
    pub stretches: Vec<(f64, Vector)>,
    /// The diagonal scale of what they leave.
    pub inner: Vector,
    /// The sum of squares of the whitened gradients.
    pub squares: f64,
    /// The factor by which the ratio of the widest direction to the narrowest falls.
    pub narrowing: f64,
}

/// Looks for directions in the coordinates `x / scale`, then fits a diagonal to what they leave.
/// The window is in the coordinates of `links`.
pub fn fit(
    window: &Window,
    moments: &Moments,
    scale: &[f64],
    links: &Links,
    target: &mut Target,
) -> Option<LowRank> {
    let dim = scale.len();
    // A draw leans towards the wide directions, and a gradient towards the narrow ones.
    let latest = &window.points[window.len() - 1];
    let deviation = |i: usize| (latest.position[i] - moments.position.mean[i]) / scale[i];
    let seed = Vector::from_fn(dim, |i| deviation(i) + window.points[0].gradient[i] * scale[i]);
    let directions = ritz_vectors(seed, |v| curvature(window, scale, links, v, target))?;

    let [xs, gs] = window.deviations(moments, scale);
    let [along_x, along_g] = [&xs, &gs].map(|m| product(m.transpose(), directions.as_ref()));
    let mut ranked: Vec<(f64, f64, usize)> = (0..directions.ncols())
        .map(|k| {
            let (x, g) = (along_x.col(k).norm_l2(), along_g.col(k).norm_l2());
            ((x - g).powi(2), (x / g).sqrt(), k)
        })
        .filter(|(_, stretch, _)| stretch.is_normal() && stretch.ln().abs() > 0.15)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let range = |ranked: &[(f64, f64, usize)]| {
        let stretches = ranked.iter().map(|(_, stretch, _)| *stretch);
        stretches.clone().fold(1.0, f64::max) / stretches.fold(1.0, f64::min)
    };
    let rank = ranked.len().min(MAX_RANK);
    let narrowing = range(&ranked) / range(&ranked[rank..]);
    ranked.truncate(rank);
    let chosen = Mat::from_fn(dim, ranked.len(), |i, k| directions[(i, ranked[k].2)]);

    // Whitening shrinks the draws along each direction, and stretches the gradients.
    let row_squares = |mut columns: Mat<f64>, along: &Mat<f64>, power: i32| {
        let excess = |k: usize, j| (ranked[k].1.powi(power) - 1.0) * along[(j, ranked[k].2)];
        add_product(
            &mut columns,
            chosen.as_ref(),
            Mat::from_fn(ranked.len(), window.len(), excess).as_ref(),
        );
        let mut squares = vec![0.0; dim];
        for j in 0..window.len() {
            squares.iter_mut().zip(columns.col_as_slice(j)).for_each(|(sum, x)| *sum += x * x);
        }
        squares
    };
    let (xs, gs) = (row_squares(xs, &along_x, -1), row_squares(gs, &along_g, 1));
    let inner = Vector::from_fn(dim, |i| (xs[i] / gs[i]).sqrt().sqrt());
    let squares = xs.iter().zip(&gs).map(|(x, g)| (x * g).sqrt()).sum();
    let stretch = |k: usize| (ranked[k].1, Vector::from_slice(chosen.col_as_slice(k)));
    let stretches: Vec<_> = (0..ranked.len()).map(stretch).collect();
    inner.iter().all(|s| s.is_normal()).then_some(LowRank { stretches, inner, squares, narrowing })
}

/// Minus the mean Hessian times `direction`, in the coordinates `x / scale`.
fn curvature(
    window: &Window,
    scale: &[f64],
    links: &Links,
    direction: &Vector,
    target: &mut Target,
) -> Vector {
    let shift = Vector::from_fn(scale.len(), |i| NUDGE * scale[i] * direction[i]);
    let mut sum = Vector::zeros(scale.len());
    let mut nudged = Point::at(sum.clone());
    for anchor in
        (0..ANCHORS).map(|k| &window.points[window.len() - 1 - k * window.len() / ANCHORS])
    {
        nudged.position.assign(&anchor.position);
        nudged.position.add_scaled(1.0, &shift);
        links.apply(&mut nudged.position);
        target.evaluate(&mut nudged);
        links.apply_transposed(&mut nudged.gradient);
        if nudged.log_density.is_finite() {
            nudged.gradient.add_scaled(-1.0, &anchor.gradient);
            sum.add_scaled(-1.0 / (NUDGE * ANCHORS as f64), &nudged.gradient);
        }
    }
    sum.iter_mut().zip(scale).for_each(|(sum, scale)| *sum *= scale);
    sum
}

/// Approximate eigenvectors of a symmetric operator, as columns; best at both ends of the spectrum.
fn ritz_vectors(mut next: Vector, mut apply: impl FnMut(&Vector) -> Vector) -> Option<Mat<f64>> {
    let dim = next.len();
    let mut basis: Vec<Vector> = Vec::new();
    let mut projected = Mat::zeros(ITERATIONS, ITERATIONS);
    while basis.len() < ITERATIONS {
        let norm = next.dot(&next).sqrt();
        if !(1e-6..f64::INFINITY).contains(&norm) {
            break;
        }
        next.scale(norm.recip());
        let image = apply(&next);
        basis.push(std::mem::replace(&mut next, image));
        // Against the whole basis, since finite differences are not exactly symmetric, and twice,
        // since what is left after the first time may be mostly rounding.
        for (k, earlier) in basis.iter().enumerate().rev().cycle().take(2 * basis.len()) {
            let overlap = next.dot(earlier);
            next.add_scaled(-overlap, earlier);
            projected[(basis.len() - 1, k)] += overlap;
        }
    }
    let size = basis.len();
    let (_, vectors) = eigen((size > 0).then(|| projected.submatrix(0, 0, size, size))?)?;
    Some(product(Mat::from_fn(dim, size, |i, k| basis[k][i]).as_ref(), vectors.as_ref()))
}
