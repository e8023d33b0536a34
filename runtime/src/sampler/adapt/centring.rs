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
use std::array;

/// The precisions to choose from: zero, then doubling from `LEAST_RATIO` times the prior's.
const LEVELS: usize = 16;
const LEAST_RATIO: f64 = 1.0 / 16.0;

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
    fn coordinate(self, level: f64, anchor: f64) -> f64 {
        let root = (1.0 - level + level * self.scale * self.scale).sqrt();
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

    /// Every coordinate non-centred.
    pub fn none(dim: usize) -> Self {
        Self { levels: vec![0.0; dim], anchors: vec![0.0; dim] }
    }

    pub fn apply(&self, target: &mut Target) {
        target.evaluator.set_centring(&self.levels, &self.anchors);
    }

    /// Takes each value at `point` as an observation of unit precision.
    pub fn anchor_halfway(&mut self, point: &mut Point, target: &mut Target) {
        let (parts, mut halfway) = (take_apart([&*point], target), self.clone());
        for (&i, parts) in target.centred().iter().zip(&parts) {
            (halfway.levels[i], halfway.anchors[i]) = (0.5, parts.value());
        }
        self.change(halfway, &parts, &mut [point], target);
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
    let ratios: [f64; LEVELS] =
        array::from_fn(|k| if k == 0 { 0.0 } else { LEAST_RATIO * f64::from(1 << (k - 1)) });
    // The coordinate is `a - b * (anchor - origin)`.
    let [mut aa, mut ab, mut bb, mut ln_jacobian] = [[0.0; LEVELS]; 4];
    for batch in draws.chunks(8) {
        let mut product = [1.0; LEVELS];
        for draw in batch {
            let (scale, gap) = (draw.scale / typical, (origin - draw.location) / typical);
            for k in 0..LEVELS {
                let root = (1.0 + ratios[k] * scale * scale).sqrt();
                let b = ratios[k] * scale / root;
                let a = root * draw.standard - b * gap;
                (aa[k], ab[k], bb[k]) = (aa[k] + a * a, ab[k] + a * b, bb[k] + b * b);
                product[k] *= root;
            }
        }
        ln_jacobian.iter_mut().zip(product).for_each(|(sum, product)| *sum += product.ln());
    }
    let fitted = (0..LEVELS).map(|k| {
        let shift = if k == 0 { 0.0 } else { ab[k] / bb[k] };
        let score = 0.5 * (aa[k] - shift * ab[k]).ln() - ln_jacobian[k] / count;
        (score, (ratios[k] / (ratios[k] + typical * typical), origin + typical * shift))
    });
    let finite = fitted.filter(|(score, _)| score.is_finite());
    finite.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
