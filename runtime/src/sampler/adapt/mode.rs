//! Takes a chain from a random point to the posterior, by optimisation.
//!
//! A small model is climbed from several starts, to keep out of local modes of negligible mass.
//! The chain takes the *first* mode that has any real share of the mass, not the best. So where
//! several modes matter the chains still spread over them, and R-hat says so.

use super::climb::Climb;
use crate::sampler::{
    chain::Start,
    matrix::{cholesky, product, solve_transposed},
    metric::Metric,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};
use faer::{Mat, MatRef};

/// A larger model is climbed once, and only as far as its typical set.
const MAX_DIM: usize = 64;
/// The climbs to make while all end at one mode, and otherwise.
const CLIMBS: [usize; 2] = [4, 12];
/// A mode with less than `e` to minus this of the best one's mass is passed over.
const NEGLIGIBLE: f64 = 10.0;

/// Where a chain starts, and a first metric.
pub struct Arrival {
    pub point: Point,
    pub metric: Metric,
    /// Whether the metric is the curvature at a mode, and the point a draw from around it.
    pub at_mode: bool,
}

struct Summit {
    /// Where the climb first came as near the top as a draw would be. The rest of the way may
    /// lead into the neck of a funnel, from which a chain would not return.
    shoulder: Arrival,
    top: Point,
    /// Missing at a kink, at a wall, or on the way up a funnel.
    laplace: Option<Laplace>,
}

/// The normal distribution that matches the curvature at a mode.
struct Laplace {
    /// A square root of its covariance.
    root: Mat<f64>,
    /// The logarithm of the mass under it, up to a constant.
    ln_mass: f64,
}

/// Climbs from `point`, and from other random points if they `may_differ` from it.
pub fn arrive(point: Point, may_differ: bool, target: &mut Target, rng: &mut Generator) -> Arrival {
    if target.dim > MAX_DIM || !may_differ {
        return to_shoulder(&mut Climb::new(point, 8), target);
    }
    let mut summits = Vec::from_iter(to_summit(point, &[], target));
    let mut climbs = 1;
    let disagree =
        |summits: &[Summit]| summits.len() > 1 && summits.iter().any(|s| s.laplace.is_some());
    while climbs < CLIMBS[usize::from(disagree(&summits))] {
        let Ok(start) = Start::Random.point(target, rng) else { break };
        summits.extend(to_summit(start, &summits, target));
        climbs += 1;
    }
    let ln_mass = |summit: &Summit| summit.laplace.as_ref().map_or(f64::NAN, |l| l.ln_mass);
    let greatest = summits.iter().map(ln_mass).fold(f64::NEG_INFINITY, f64::max);
    let matters = |summit: &Summit| ln_mass(summit) >= greatest - NEGLIGIBLE;
    let heights = summits.iter().filter(|s| matters(s)).map(|summit| summit.top.log_density);
    // The mass of a rough summit is not known, so it is passed over only for being lower.
    let bar = heights.reduce(f64::min).map_or_else(
        || {
            summits.iter().map(|s| s.top.log_density).fold(f64::MIN, f64::max)
                - NEGLIGIBLE
                - target.dim as f64
        },
        |lowest| lowest + 1.0,
    );
    let is_rival = |summit: &Summit| summit.laplace.is_none() && summit.top.log_density >= bar;
    let chosen = summits.iter().position(|s| matters(s) || is_rival(s)).unwrap_or(0);
    summits.swap_remove(chosen).arrival(target, rng)
}

fn to_shoulder(climb: &mut Climb, target: &mut Target) -> Arrival {
    let mut near = 0;
    for _ in 0..1000 {
        if near == 5 || !climb.step(target) {
            break;
        }
        // One step may only seem near, for want of knowing the flatter directions.
        near = if climb.square_distance < 1.0 * target.dim as f64 { near + 1 } else { 0 };
    }
    let scale = Vector::from_fn(target.dim, |i| climb.variances[i].sqrt());
    Arrival { point: climb.point.clone(), metric: Metric::Diagonal(scale), at_mode: false }
}

/// Climbs all the way from `start`. Returns nothing if that leads to a known mode.
fn to_summit(start: Point, known: &[Summit], target: &mut Target) -> Option<Summit> {
    let mut climb = Climb::new(start, 10 + target.dim / 2);
    let shoulder = to_shoulder(&mut climb, target);
    for _ in 0..100 + 10 * target.dim {
        if known.iter().any(|summit| summit.holds(&climb.point)) {
            return None;
        }
        if !climb.step(target) {
            break;
        }
    }
    let laplace = Laplace::at(&climb.point, &climb.variances, target);
    Some(Summit { shoulder, top: climb.point, laplace })
}

impl Summit {
    /// Whether `point` is in the bulk of this mode, by its height and by every coordinate.
    fn holds(&self, point: &Point) -> bool {
        let Some(Laplace { root, .. }) = &self.laplace else { return false };
        let drop = self.top.log_density - point.log_density;
        let gaps = self.top.position.iter().zip(&*point.position).map(|(top, x)| (top - x).powi(2));
        (-1.0..2.0 + point.position.len() as f64).contains(&drop)
            && gaps.enumerate().all(|(i, gap)| gap < 9.0 * root.row(i).squared_norm_l2())
    }

    fn arrival(self, target: &mut Target, rng: &mut Generator) -> Arrival {
        let Some(laplace) = self.laplace else { return self.shoulder };
        let mut metric = Metric::dense(laplace.root.as_ref());
        let mut offset = Vector::zeros(target.dim);
        fill_normal(rng, &mut offset);
        let mut point = self.top.clone();
        metric.drift(1.0, &offset, &self.top.position, &mut point.position);
        target.evaluate(&mut point);
        let floor = self.top.log_density - offset.dot(&offset) - 2.0;
        let is_plausible = point.is_finite() && point.log_density > floor;
        Arrival { point: if is_plausible { point } else { self.top }, metric, at_mode: true }
    }
}

impl Laplace {
    /// The approximation at `top`, if that is a smooth mode. `variances` is a guess at its scale.
    fn at(top: &Point, variances: &[f64], target: &mut Target) -> Option<Self> {
        let dim = variances.len();
        let (mut nudged, mut hessian) = (top.clone(), Mat::zeros(dim, dim));
        for j in 0..dim {
            nudged.position[j] += 1e-3 * variances[j].sqrt();
            let nudge = nudged.position[j] - top.position[j];
            target.evaluate(&mut nudged);
            if !nudged.is_finite() {
                return None;
            }
            for i in 0..dim {
                let half = 0.5 * (top.gradient[i] - nudged.gradient[i]) / nudge;
                hessian[(i, j)] += half;
                hessian[(j, i)] += half;
            }
            nudged.position[j] = top.position[j];
        }
        let lower = cholesky(hessian)?;
        let root = solve_transposed(lower.as_ref(), Mat::identity(dim, dim));
        let gradient = MatRef::from_column_major_slice(&top.gradient, dim, 1);
        let square_distance = product(root.transpose(), gradient).squared_norm_l2();
        let ln_mass = top.log_density - (0..dim).map(|i| lower[(i, i)].ln()).sum::<f64>();
        (square_distance < 2.0).then_some(Self { root, ln_mass })
    }
}
