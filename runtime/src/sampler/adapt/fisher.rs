//! Fits a metric to draws and their gradients, and chooses its kind.
//!
//! Each kind minimises the Fisher divergence of the whitened posterior from a standard normal,
//! the mean of `|z + ∇ ln p(z)|²`. Unlike a covariance of the draws alone, this is exact for a
//! normal posterior as soon as the draws span the space, however badly they have mixed.

use super::{
    forest, low_rank,
    window::{Moments, Window},
};
use crate::sampler::{
    matrix::{cholesky, eigen, product, scatter, solve_transposed},
    metric::{Links, Metric, Structured},
    target::Target,
    vector::Vector,
};
use faer::Mat;

/// Up to this many coordinates a dense metric is cheap, and nothing in between is tried.
const SMALL: usize = 40;

/// A metric, with what the window says of it.
pub struct Fitted {
    pub metric: Metric,
    /// The Fisher divergence to expect on new draws: zero where the metric whitens perfectly.
    pub divergence: f64,
    /// The sum of squares of the whitened gradients, which is that of the whitened draws too.
    squares: f64,
    /// A rough count of the steps for one effective draw, up to a factor.
    steps: f64,
}

/// Fits the metrics of one chain.
#[derive(Default)]
pub struct Fitter {
    /// Dear to find, so found once.
    forest: Option<Links>,
}

impl Fitter {
    /// The metric that promises the most draws for the time, or nothing if the chain has not
    /// moved. It is scaled so that the typical frequency of the whitened posterior is one.
    /// The window's transitions took `steps` steps on average, under the `current` metric.
    pub fn fit(
        &mut self,
        evidence: Evidence,
        steps: f64,
        current: &Metric,
        target: &mut Target,
    ) -> Option<Fitted> {
        let (count, dim, gradient_cost) =
            (evidence.window.len(), target.dim, target.gradient_cost());
        let (scale, squares) = evidence.diagonal()?;
        let mut best = evidence.judge(Metric::Diagonal(scale.clone()), squares, 2.0);
        let step_cost = gradient_cost + best.metric.cost();
        let effort = |fitted: &Fitted| fitted.steps * (gradient_cost + fitted.metric.cost());

        let is_affordable = dim <= SMALL || (dim as f64).powi(3) < count as f64 * steps * step_cost;
        let dense = (dim > 1 && count > dim + 4 && is_affordable).then(|| evidence.dense(&scale));
        let structured = (dim > SMALL && count >= 20 && best.divergence > 1.0).then(|| {
            // The search for links may cost a fifth of what a thousand draws would without them.
            if self.forest.is_none()
                && dim as f64 * (gradient_cost + dim as f64) < 200.0 * steps * step_cost
            {
                self.forest = Some(forest::find(evidence.window, evidence.moments, target));
            }
            self.structured(evidence, &best, current, target)
        });
        for candidate in [dense, structured].into_iter().flatten().flatten() {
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

    /// Links, if they take much off the `diagonal` fit's divergence, and then a low rank.
    fn structured(
        &self,
        evidence: Evidence,
        diagonal: &Fitted,
        current: &Metric,
        target: &mut Target,
    ) -> Option<Fitted> {
        let mut links = self.forest.clone().unwrap_or_default();
        if !links.0.is_empty() {
            let window = &forest::fit(&mut links, evidence.window, evidence.moments);
            let linked = Evidence { window, moments: &window.moments() };
            let excess = |squares: f64| squares - evidence.moments.coupling;
            if linked
                .diagonal()
                .is_some_and(|(_, squares)| excess(squares) < 0.7 * excess(diagonal.squares))
            {
                return linked.low_rank(links, current, target);
            }
        }
        evidence.low_rank(Links::default(), current, target)
    }
}

/// A window and its sums.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub window: &'a Window,
    pub moments: &'a Moments,
}

impl Evidence<'_> {
    /// The scales `(var x / var g)^(1/4)`, and the sum of squares of the gradients under them.
    fn diagonal(self) -> Option<(Vector, f64)> {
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
        let squares = scale.iter().zip(&*gradient.squares).map(|(s, g)| s * s * g).sum();
        scale.iter().all(|s| s.is_normal()).then_some((scale, squares))
    }

    /// Scores a metric that has fitted `parameters` numbers for each coordinate.
    fn judge(self, metric: Metric, squares: f64, parameters: f64) -> Fitted {
        let (count, dim) = (self.window.len() as f64, self.window.dim() as f64);
        let coupling = self.moments.coupling;
        let seen =
            if coupling > 0.0 { 2.0 * dim * (squares / coupling - 1.0).max(0.0) } else { dim };
        // Generalised cross-validation: the draws that made a fit flatter it.
        let divergence = seen / (1.0 - parameters / count).max(0.1).powi(2);
        Fitted { metric, squares, divergence, steps: (0.1 + divergence).powf(0.3) }
    }

    /// For a window that is already in the coordinates of `links`.
    fn low_rank(self, links: Links, current: &Metric, target: &mut Target) -> Option<Fitted> {
        // A few extreme directions distort a diagonal fit, so start from the last one without them.
        let scale = match current {
            Metric::Structured(last) if last.links.0.len() == links.0.len() => last.bulk_scale(),
            _ => self.diagonal()?.0,
        };
        let fit = low_rank::fit(self.window, self.moments, &scale, &links, target)?;
        let metric = Metric::Structured(Structured::new(fit.inner, &fit.stretches, scale, links));
        let fitted = self.judge(metric, fit.squares, 3.0);
        // A few directions are lost in the divergence of thousands, yet they set the step and
        // the length of every trajectory.
        Some(Fitted { steps: fitted.steps / fit.narrowing.sqrt(), ..fitted })
    }

    /// The map `A` with `A Aᵀ` the geometric mean of `cov x` and `(cov g)⁻¹`: for `cov g = L Lᵀ`
    /// and `Lᵀ (cov x) L = V Λ Vᵀ`, it is `L⁻ᵀ V Λ^(1/4)`.
    fn dense(self, scale: &[f64]) -> Option<Fitted> {
        let dim = scale.len();
        let [xs, gs] = self.window.deviations(self.moments, scale);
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
        let parameters = 0.75 * dim as f64 + 1.5;
        map.is_all_finite().then(|| self.judge(Metric::dense(map.as_ref()), squares, parameters))
    }
}
