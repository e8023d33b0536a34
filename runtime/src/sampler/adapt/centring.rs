//! Learns how far to centre each coordinate that has a location-scale prior.
//!
//! Say that the data on a value with the prior `Normal(m, s)` weigh as one observation `anchor` of
//! precision `c / (1 - c)`. The coordinate under the centring `c` is then the value less its mean
//! given `m` and `s`, over its sd, up to a constant: it is independent of both. Whatever `c < 1`
//! is, the coordinate becomes the non-centred one as `s` shrinks, so no funnel is left.
//!
//! The parts of a value do not depend on the centring, so a stored draw can be expressed exactly
//! under any other.

use super::window::Window;
use crate::Standardised;
use crate::sampler::target::{Point, Target};
use std::collections::VecDeque;
use std::ops::Range;

/// The precisions of the data to choose from, as multiples of the prior's.
const RATIOS: [f64; LEVELS] =
    [0.0, 0.06, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 40.0, 100.0, 400.0, 4e3, 1e5, 1e12];
const LEVELS: usize = 16;
/// The finite differences that measure curvatures, and their length in standardised units.
const PROBES: u32 = 3;
const NUDGE: f64 = 1e-4;
const MOST_HALVINGS: usize = 200;

/// The centring of one chain's evaluator.
#[derive(Clone, Debug)]
pub struct Centring {
    levels: Vec<f64>,
    anchors: Vec<f64>,
}

/// One coordinate of one draw, taken apart.
#[derive(Clone, Copy)]
struct Parts {
    standard: f64,
    location: f64,
    scale: f64,
}

impl Parts {
    /// The slope of the coordinate by the standardised value.
    fn root(self, level: f64) -> f64 {
        (1.0 - level + level * self.scale * self.scale).sqrt()
    }

    fn coordinate(self, level: f64, anchor: f64) -> f64 {
        let root = self.root(level);
        root * self.standard - level * self.scale * (anchor - self.location) / root
    }

    fn value(self) -> f64 {
        self.location + self.scale * self.standard
    }
}

impl Centring {
    /// The model as it is written, which is how an evaluator begins.
    pub fn as_written(dim: usize) -> Self {
        Self { levels: vec![1.0; dim], anchors: vec![0.0; dim] }
    }

    pub fn apply(&self, target: &mut Target) {
        target.evaluator.set_centring(&self.levels, &self.anchors);
    }

    /// Chooses each centring from the curvature at one point, and anchors each value where it is.
    /// The data count as at most `most` times as precise as the prior.
    pub fn probe(&mut self, most: f64, point: &mut Point, target: &mut Target) {
        let (centred, parts) = (target.centred(), take_apart([&*point], target));
        let roots: Vec<f64> =
            centred.iter().zip(&parts).map(|(&i, parts)| parts.root(self.levels[i])).collect();
        let (mut nudged, mut squares) = (point.clone(), vec![0.0; centred.len()]);
        // All move at once, with signs that keep their effects on each other from adding up.
        for probe in 0..PROBES {
            for (&i, root) in centred.iter().zip(&roots) {
                let is_up = (i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (40 + probe) & 1 == 1;
                nudged.position[i] = point.position[i] + root * if is_up { NUDGE } else { -NUDGE };
            }
            target.evaluate(&mut nudged);
            for ((&i, root), square) in centred.iter().zip(&roots).zip(&mut squares) {
                *square += ((nudged.gradient[i] - point.gradient[i]) * root / NUDGE).powi(2);
            }
        }
        let mut probed = self.clone();
        for ((&i, parts), square) in centred.iter().zip(&parts).zip(squares) {
            // The prior's own share of a standardised value's curvature is about one.
            let ratio = (square / f64::from(PROBES)).sqrt() - 1.0;
            let ratio = if ratio < 0.01 { 0.0 } else { ratio.min(most) };
            (probed.levels[i], probed.anchors[i]) = (level(ratio, parts.scale), parts.value());
        }
        self.change(probed, &parts, &mut [point], target);
    }

    /// Chooses each centring from the window, and expresses the window and `point` under it.
    pub fn learn(&mut self, window: &mut Window, point: &mut Point, target: &mut Target) {
        let centred = target.centred();
        if centred.is_empty() {
            return;
        }
        let mut points: Vec<&mut Point> = window.points.iter_mut().chain([point]).collect();
        let parts = take_apart(points.iter().map(|point| &**point), target);
        let (mut learned, mut draws) = (self.clone(), Vec::new());
        for (k, &i) in centred.iter().enumerate() {
            draws.clear();
            draws.extend(parts[k..].iter().step_by(centred.len()));
            if let Some(best) = best_centring(&draws) {
                (learned.levels[i], learned.anchors[i]) = best;
            }
        }
        self.change(learned, &parts, &mut points, target);
    }

    /// Goes over to `new`, unless a point would then not be finite.
    fn change(
        &mut self,
        new: Self,
        parts: &[Parts],
        points: &mut [&mut Point],
        target: &mut Target,
    ) {
        if new.express(parts, points, target) {
            *self = new;
        } else {
            self.express(parts, points, target);
        }
    }

    /// Applies this centring and moves the points to match. False if one is then not finite.
    fn express(&self, parts: &[Parts], points: &mut [&mut Point], target: &mut Target) -> bool {
        self.apply(target);
        let centred = target.centred();
        let mut finite = true;
        for (point, parts) in points.iter_mut().zip(parts.chunks(centred.len())) {
            for (&i, parts) in centred.iter().zip(parts) {
                point.position[i] = parts.coordinate(self.levels[i], self.anchors[i]);
            }
            target.evaluate(point);
            finite &= point.is_finite();
        }
        finite
    }
}

/// The coordinates that the scales of centred priors depend on, found by halving. Where those are
/// many, some others are taken for them.
pub fn scale_coordinates(point: &Point, target: &mut Target) -> Vec<usize> {
    let (parts, mut found) = (take_apart([point], target), Vec::new());
    let mut waiting = VecDeque::from([Range { start: 0, end: target.dim }]);
    for _ in 0..MOST_HALVINGS {
        let Some(range) = waiting.pop_front() else { break };
        let mut nudged = point.clone();
        // Unequal, so that two nudges do not cancel.
        range.clone().for_each(|i| nudged.position[i] += 0.01 * (2.0 + (i as f64).sin()));
        let moved = take_apart([&nudged], target);
        if moved.iter().zip(&parts).any(|(after, before)| after.scale != before.scale) {
            let middle = range.start + range.len() / 2;
            match range.len() {
                1 => found.push(middle),
                _ => waiting.extend([range.start..middle, middle..range.end]),
            }
        }
    }
    found.into_iter().chain(waiting.into_iter().flatten()).collect()
}

/// The least scale of a centred coordinate's prior.
pub fn least_scale(point: &Point, target: &mut Target) -> f64 {
    take_apart([point], target).iter().map(|parts| parts.scale).fold(f64::INFINITY, f64::min)
}

/// The centring for data that are `ratio` times as precise as a prior of this scale.
fn level(ratio: f64, scale: f64) -> f64 {
    ratio / (ratio + scale * scale)
}

/// The centred coordinates of each point in turn.
fn take_apart<'a>(points: impl IntoIterator<Item = &'a Point>, target: &mut Target) -> Vec<Parts> {
    let [standard, location, ln_scale] = &mut [(); 3].map(|()| vec![0.0; target.dim]);
    let mut parts = Vec::new();
    for point in points {
        target
            .evaluator
            .standardise(&point.position, Standardised { standard, location, ln_scale });
        parts.extend(target.centred().iter().map(|&i| Parts {
            standard: standard[i],
            location: location[i],
            scale: ln_scale[i].exp(),
        }));
    }
    parts
}

/// The level and the anchor under which a normal distribution about zero fits the coordinate best,
/// its Jacobian counted.
fn best_centring(draws: &[Parts]) -> Option<(f64, f64)> {
    let count = draws.len() as f64;
    let typical = (draws.iter().map(|draw| draw.scale.recip()).sum::<f64>() / count).recip();
    // Measured from near the anchor, or values far from zero would cancel the variance.
    let origin = draws.iter().map(|draw| draw.value()).sum::<f64>() / count;
    // The coordinate is `a - b * (anchor - origin)`.
    let [mut aa, mut ab, mut bb, mut ln_jacobian] = [[0.0; LEVELS]; 4];
    for batch in draws.chunks(8) {
        let mut product = [1.0; LEVELS];
        for draw in batch {
            let (scale, gap) = (draw.scale / typical, (origin - draw.location) / typical);
            for k in 0..LEVELS {
                let root = (1.0 + RATIOS[k] * scale * scale).sqrt();
                let b = RATIOS[k] * scale / root;
                let a = root * draw.standard - b * gap;
                (aa[k], ab[k], bb[k]) = (aa[k] + a * a, ab[k] + a * b, bb[k] + b * b);
                product[k] *= root;
            }
        }
        ln_jacobian.iter_mut().zip(product).for_each(|(sum, product)| *sum += product.ln());
    }
    let fitted = (0..LEVELS).map(|k| {
        // Every level but the first has an anchor to fit, which flatters it.
        let (shift, penalty) = if k == 0 { (0.0, 0.0) } else { (ab[k] / bb[k], 3.0) };
        let score = 0.5 * (aa[k] - shift * ab[k]).ln() + (penalty - ln_jacobian[k]) / count;
        (score, (level(RATIOS[k], typical), origin + typical * shift))
    });
    let finite = fitted.filter(|(score, _)| score.is_finite());
    finite.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
