//! Takes chains from random points to the posterior, by optimisation.
//!
//! A small model is first surveyed: climbed from many starts, to keep its chains out of local modes
//! of negligible mass. The chains then take the modes that matter *in turn*, so where there are
//! several, R-hat says so. A survey depends on the seed alone, not on the number of chains.

use super::{
    centring::{Centring, least_scale, scale_coordinates},
    climb::Climb,
};
use crate::sampler::{
    chain::Start,
    matrix::{cholesky, product, solve_transposed},
    metric::Metric,
    random::{Generator, fill_normal},
    target::{Point, Target},
    vector::Vector,
};
use faer::{Mat, MatRef};

/// A larger model is not surveyed.
const MAX_DIM: usize = 64;
const MAX_CLIMBS: usize = 24;
const MAX_STEPS: usize = 1000;
const LEGS: usize = 5;
const LEG_STEPS: usize = 40;
const FIRST_STAGE: usize = 30;
const LAST_STAGE: usize = 5;
/// The square of the distance, in standard deviations for each coordinate, at which data are far.
const FAR: f64 = 10.0;
/// The most precision that a climb credits the data with, as a multiple of the prior's.
const CLIMBING_RATIO: f64 = 0.25;
/// While all climbs end at one mode, a survey stops after three of them and this many gradients.
const BUDGET: u64 = 600;
/// A mode with less than `e` to minus this of the best one's mass is passed over.
const NEGLIGIBLE: f64 = 7.0;

/// A place for chains to start.
pub struct Landing {
    pub(super) centring: Centring,
    /// Whether the point is a mode, and the metric the curvature there.
    pub(super) is_mode: bool,
    point: Point,
    metric: Metric,
}

struct Summit {
    shoulder: (Point, Metric),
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

/// The places worth starting from; none if the model is large or no climb could begin.
pub fn survey(target: &mut Target, rng: &mut Generator) -> Vec<Landing> {
    if target.dim > MAX_DIM {
        return Vec::new();
    }
    let (mut centring, mut settled) = (Centring::as_written(target.dim), None);
    if !target.centred().is_empty()
        && let Ok(start) = Start::Random.point(target, rng)
    {
        settled = Some(approach_recentring(start, &mut centring, target).0);
    }
    let floor = settled.as_ref().map(|point| 0.1 * least_scale(point, target));
    let mut summits = Vec::new();
    for climbs in 0..MAX_CLIMBS {
        let is_smooth = |summit: &Summit| summit.laplace.is_some();
        let is_contested = summits.len() > 1 && summits.iter().any(is_smooth);
        if !is_contested && climbs >= 3 && target.gradient_evaluations > BUDGET {
            break;
        }
        // The best of several points more often leads to the main mode, but seldom to its rivals.
        let tries = if climbs % 4 == 3 { 1 } else { 8 };
        let starts = (0..tries).map_while(|_| Start::Random.point(target, rng).ok());
        let starts = starts.chain(settled.take());
        let Some(start) = starts.max_by(|a, b| a.log_density.total_cmp(&b.log_density)) else {
            break;
        };
        summits.extend(to_summit(start, &summits, target));
    }
    let highest = summits.iter().max_by(|a, b| a.top.log_density.total_cmp(&b.top.log_density));
    if floor.zip(highest).is_some_and(|(floor, highest)| least_scale(&highest.top, target) < floor)
    {
        // The climbs have gone up a funnel, where heights say nothing of mass.
        return Vec::new();
    }
    let landing = |Summit { shoulder, top, laplace }| {
        let is_mode = laplace.is_some();
        let (point, metric) =
            laplace.map_or(shoulder, |laplace| (top, Metric::dense(laplace.root.as_ref())));
        Landing { centring: centring.clone(), is_mode, point, metric }
    };
    that_matter(summits, target.dim).map(landing).collect()
}

fn that_matter(summits: Vec<Summit>, dim: usize) -> impl Iterator<Item = Summit> {
    let ln_mass = |summit: &Summit| summit.laplace.as_ref().map(|laplace| laplace.ln_mass);
    let greatest = summits.iter().filter_map(ln_mass).fold(f64::NEG_INFINITY, f64::max);
    let is_heavy = move |summit: &Summit| ln_mass(summit).map(|mass| mass >= greatest - NEGLIGIBLE);
    let height = |summit: &Summit| summit.top.log_density;
    // The mass of a rough summit is not known, so it is passed over only for being lower.
    let bar =
        match summits.iter().filter(|s| is_heavy(s) == Some(true)).map(height).reduce(f64::max) {
            Some(highest_mode) => highest_mode + 1.0,
            None => summits.iter().map(height).fold(f64::MIN, f64::max) - NEGLIGIBLE - dim as f64,
        };
    summits.into_iter().filter(move |summit| is_heavy(summit).unwrap_or(height(summit) >= bar))
}

/// Climbs from `point` until it is about as near the top as a draw would be, and guesses a metric.
/// The rest of the way may lead into the neck of a funnel, from which a chain would not return.
pub fn approach(point: Point, target: &mut Target) -> (Point, Metric) {
    let mut climb = Climb::new(point, 8);
    to_shoulder(&mut climb, MAX_STEPS, target);
    stance(&climb, target)
}

/// As [`approach`], for a model whose centring is learned, which it fits to where it ends.
pub fn approach_recentring(
    point: Point,
    centring: &mut Centring,
    target: &mut Target,
) -> (Point, Metric) {
    let scales = scale_coordinates(&point, target);
    // A funnel is highest in its neck, where it has no mass, so it is climbed nearly non-centred.
    let (mut point, has_ended) = travel(point, &scales, target);
    let most = if has_ended { f64::MAX } else { CLIMBING_RATIO };
    let mut steps = FIRST_STAGE;
    while steps < MAX_STEPS {
        centring.probe(most, &mut point, target);
        let mut climb = Climb::new(point, 8).leashing(&scales);
        to_shoulder(&mut climb, steps, target);
        (point, steps) = (climb.point, steps + steps / 2);
        if climb.square_distance < target.dim as f64 {
            break;
        }
    }
    centring.probe(f64::MAX, &mut point, target);
    let mut climb = Climb::new(point, 8);
    to_shoulder(&mut climb, LAST_STAGE, target);
    stance(&climb, target)
}

/// Climbs the model as it is written, since only there does the pull of far data leave the scales
/// alone. It breaks off once the data are near and a scale is small, and says whether it did not.
fn travel(mut point: Point, scales: &[usize], target: &mut Target) -> (Point, bool) {
    let (small, dim) = (10.0 * least_scale(&point, target), target.dim as f64);
    // What a climb has learned far away misleads it nearby, so it starts afresh now and then.
    for _ in 0..LEGS {
        let mut leg = Climb::new(point, 8).leashing(scales);
        for step in 0..LEG_STEPS {
            if !leg.step(target) {
                break;
            }
            let (scale, is_near) =
                (least_scale(&leg.point, target), leg.square_distance < FAR * dim);
            if step > 1 && is_near && scale < small || scale < 0.01 * small {
                return (leg.point, false);
            }
        }
        point = leg.point;
        if leg.square_distance < dim {
            break;
        }
    }
    (point, true)
}

fn to_shoulder(climb: &mut Climb, most_steps: usize, target: &mut Target) {
    let mut near = 0;
    for _ in 0..most_steps {
        if near == 5 || !climb.step(target) {
            break;
        }
        // One step may only seem near, for want of knowing the flatter directions.
        near = if climb.square_distance < target.dim as f64 { near + 1 } else { 0 };
    }
}

/// Where a climb is, and its guess at a metric.
fn stance(climb: &Climb, target: &Target) -> (Point, Metric) {
    let scale = Vector::from_fn(target.dim, |i| climb.variances[i].sqrt());
    (climb.point.clone(), Metric::Diagonal(scale))
}

/// Climbs all the way from `start`. Returns nothing if that leads to a known mode.
fn to_summit(start: Point, known: &[Summit], target: &mut Target) -> Option<Summit> {
    let mut climb = Climb::new(start, 10 + target.dim / 2);
    to_shoulder(&mut climb, MAX_STEPS, target);
    let shoulder = stance(&climb, target);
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
}

impl Landing {
    /// A chain's own point here, and its first metric.
    pub(super) fn start(&self, target: &mut Target, rng: &mut Generator) -> (Point, Metric) {
        let (mut point, mut metric) = (self.point.clone(), self.metric.clone());
        let mut offset = Vector::zeros(target.dim);
        fill_normal(rng, &mut offset);
        metric.drift(1.0, &offset, &self.point.position, &mut point.position);
        target.evaluate(&mut point);
        let floor = self.point.log_density - offset.dot(&offset) - 2.0;
        let is_plausible = point.is_finite() && point.log_density > floor;
        (if is_plausible { point } else { self.point.clone() }, metric)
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
