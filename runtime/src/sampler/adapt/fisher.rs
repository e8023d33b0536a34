//! Fits a metric to draws and their gradients, and chooses its kind.
//!
//! Each kind minimises the Fisher divergence of the whitened posterior from a standard normal,
//! the mean of `|z + ∇ ln p(z)|²`. Unlike a covariance of the draws alone, this is exact for a
//! normal posterior as soon as the draws span the space, however badly they have mixed.

use super::{
    low_rank,
    window::{Moments, Window},
};
use crate::sampler::{
    matrix::{cholesky, eigen, product, scatter, solve_transposed},
    metric::{GROUP, Metric},
    target::Target,
    vector::Vector,
};
use faer::Mat;

/// A metric, with what the window says of it.
pub struct Fitted {
    pub metric: Metric,
    /// The sum of squares of the whitened gradients, which is that of the whitened draws too.
    squares: f64,
    /// The Fisher divergence to expect on new draws: zero where the metric whitens perfectly.
    pub divergence: f64,
    /// A rough time for a leapfrog step beyond its gradient, in nanoseconds.
    cost: f64,
    /// A rough count of the steps for one effective draw, up to a factor.
    steps: f64,
}

/// What a window offers to a fit.
pub struct Evidence<'a> {
    pub window: &'a Window,
    pub moments: &'a Moments,
    /// The mean number of steps in its transitions.
    pub steps: f64,
    /// The metric under which they were made.
    pub current: &'a Metric,
}

/// The metric that promises the most draws for the time, or nothing if the chain has not moved.
/// It is scaled so that the typical frequency of the whitened posterior is one.
pub fn fit(evidence: &Evidence, target: &mut Target) -> Option<Fitted> {
    let (count, dim) = (evidence.window.len(), target.dim);
    let scale = evidence.diagonal_scale()?;
    let gradient = &evidence.moments.gradient.squares;
    let squares = scale.iter().zip(&**gradient).map(|(s, g)| s * s * g).sum();
    let diagonal_cost = 20.0 + 0.7 * dim as f64;
    let mut best = evidence.judge(Metric::Diagonal(scale.clone()), squares, 2.0, diagonal_cost);

    let gradient_cost = target.gradient_cost();
    let effort = |fitted: &Fitted| fitted.steps * (gradient_cost + fitted.cost);
    let window_cost = count as f64 * evidence.steps * (gradient_cost + diagonal_cost);
    let tries_dense =
        dim > 1 && count > dim + 4 && (dim <= 40 || (dim as f64).powi(3) < window_cost);
    let tries_low_rank = dim > 40 && count >= 20 && best.divergence > 1.0;
    let dense = tries_dense.then(|| evidence.dense(&scale, diagonal_cost));
    let low_rank = tries_low_rank.then(|| evidence.low_rank(scale, diagonal_cost, target));
    for candidate in [dense, low_rank].into_iter().flatten().flatten() {
        if effort(&candidate) < effort(&best) {
            best = candidate;
        }
    }
    let square_frequency = best.squares / evidence.moments.coupling;
    if square_frequency.is_finite() && square_frequency > 1.0 {
        best.metric.scale(square_frequency.sqrt().recip());
    }
    Some(best)
}

impl Evidence<'_> {
    /// `(var x / var g)^(1/4)` for each coordinate.
    fn diagonal_scale(&self) -> Option<Vector> {
        let (count, Moments { position, gradient, .. }) = (self.window.len() as f64, self.moments);
        // In the long run the scale is at most the sd. A chain that has only begun to move may
        // see a much wider posterior in its gradients, but so does one on a straight slope.
        let trust = (2000.0 / (count * count)).max(3.0);
        let scale = Vector::from_fn(self.window.dim(), |i| {
            let sd = (position.squares[i] / count).sqrt();
            match gradient.squares[i] {
                0.0 => sd,
                squares => (position.squares[i] / squares).sqrt().sqrt().min(trust * sd),
            }
        });
        scale.iter().all(|s| s.is_normal()).then_some(scale)
    }

    /// Scores a metric that has fitted `parameters` numbers for each coordinate.
    fn judge(&self, metric: Metric, squares: f64, parameters: f64, cost: f64) -> Fitted {
        let (count, dim) = (self.window.len() as f64, self.window.dim() as f64);
        let coupling = self.moments.coupling;
        let seen =
            if coupling > 0.0 { 2.0 * dim * (squares / coupling - 1.0).max(0.0) } else { dim };
        // Generalised cross-validation: the draws that made a fit flatter it.
        let divergence = seen / (1.0 - parameters / count).max(0.1).powi(2);
        Fitted { metric, squares, divergence, cost, steps: (0.1 + divergence).powf(0.3) }
    }

    fn low_rank(&self, diagonal: Vector, base_cost: f64, target: &mut Target) -> Option<Fitted> {
        // A few extreme directions distort a diagonal fit, so start from the last one without them.
        let scale = match self.current {
            Metric::LowRank { scale, inner, .. } => {
                Vector::from_fn(scale.len(), |i| scale[i] * inner[i])
            }
            _ => diagonal,
        };
        let fit = low_rank::fit(self.window, self.moments, scale, target)?;
        let cost = base_cost + 0.12 * (fit.rank.next_multiple_of(GROUP) * target.dim) as f64;
        let fitted = self.judge(fit.metric, fit.squares, 2.0, cost);
        // A few directions are lost in the divergence of thousands, yet they set the step and
        // the length of every trajectory.
        Some(Fitted { steps: fitted.steps / fit.narrowing.sqrt(), ..fitted })
    }

    /// The map `A` with `A Aᵀ` the geometric mean of `cov x` and `(cov g)⁻¹`: for `cov g = L Lᵀ`
    /// and `Lᵀ (cov x) L = V Λ Vᵀ`, it is `L⁻ᵀ V Λ^(1/4)`.
    fn dense(&self, scale: &[f64], base_cost: f64) -> Option<Fitted> {
        let [xs, gs] = self.window.deviations(self.moments, scale);
        let dim = scale.len();
        let ridge = 1e-11 * gs.squared_norm_l2() / dim as f64;
        let lower = cholesky(scatter(gs.as_ref(), ridge))?;
        let turned = product(lower.transpose(), xs.as_ref());
        let (values, vectors) = eigen(scatter(turned.as_ref(), 0.0).as_ref())?;
        // Repeated draws may not span the space.
        if values[0] <= 1e-14 * values[dim - 1] {
            return None;
        }
        let roots: Vec<f64> = values.iter().map(|value| value.sqrt().sqrt()).collect();
        let map = solve_transposed(lower.as_ref(), vectors);
        let map = Mat::from_fn(dim, dim, |i, j| scale[i] * map[(i, j)] * roots[j]);
        let squares = roots.iter().map(|root| root * root).sum();
        let cost = base_cost + 0.07 * (dim * dim) as f64;
        let parameters = 0.75 * dim as f64 + 1.5;
        map.is_all_finite()
            .then(|| self.judge(Metric::dense(map.as_ref()), squares, parameters, cost))
    }
}
