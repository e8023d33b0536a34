//! Learns how far to centre each coordinate that has a location-scale prior.
//!
//! Under the centring `c` the coordinate is `w = c m + s^c z`, for the prior's location `m` and
//! scale `s` and the standardised value `z`. None of `m`, `s` and `z` depends on `c`, so a stored
//! draw can be expressed exactly under any other centring.

use super::window::Window;
use crate::Standardised;
use crate::sampler::target::{Point, Target};

/// The centrings to choose from are the multiples of one over this.
const LEVELS: usize = 20;

/// The centring of one chain's evaluator.
#[derive(Clone, Debug)]
pub struct Centring(Vec<f64>);

/// One coordinate of one draw, taken apart.
#[derive(Clone, Copy)]
struct Parts {
    standard: f64,
    location: f64,
    ln_scale: f64,
}

impl Parts {
    fn coordinate(self, centring: f64) -> f64 {
        centring * self.location + (centring * self.ln_scale).exp() * self.standard
    }
}

impl Centring {
    /// The model as it is written, which is how an evaluator begins.
    pub fn as_written(dim: usize) -> Self {
        Self(vec![1.0; dim])
    }

    /// Every coordinate non-centred.
    pub fn none(dim: usize) -> Self {
        Self(vec![0.0; dim])
    }

    pub fn apply(&self, target: &mut Target) {
        target.evaluator.set_centring(&self.0);
    }

    /// Centres every coordinate by `level`, unless `point` would then not be finite.
    pub fn set_all(&mut self, level: f64, point: &mut Point, target: &mut Target) {
        if !target.centred().is_empty() {
            let parts = take_apart([&*point], target);
            self.change(Self(vec![level; target.dim]), &parts, &mut [point], target);
        }
    }

    /// Chooses each centring from the window, and expresses the window and `point` under it.
    pub fn learn(&mut self, window: &mut Window, point: &mut Point, target: &mut Target) {
        let centred = target.centred();
        if centred.is_empty() {
            return;
        }
        let mut points: Vec<&mut Point> = window.points.iter_mut().chain([point]).collect();
        let parts = take_apart(points.iter().map(|point| &**point), target);
        let mut learned = self.clone();
        for (k, &i) in centred.iter().enumerate() {
            learned.0[i] =
                best_level(parts[k..].iter().step_by(centred.len())).unwrap_or(self.0[i]);
        }
        self.change(learned, &parts, &mut points, target);
    }

    fn change(
        &mut self,
        new: Self,
        parts: &[Parts],
        points: &mut [&mut Point],
        target: &mut Target,
    ) {
        if new.0 == self.0 {
            return;
        }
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
                point.position[i] = parts.coordinate(self.0[i]);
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
            ln_scale: ln_scale[i],
        }));
    }
    parts
}

/// The centring under which one normal distribution fits the coordinate best, its Jacobian
/// counted: the least `ln sd(w) - c mean(ln s)`.
fn best_level<'a>(draws: impl Iterator<Item = &'a Parts> + Clone) -> Option<f64> {
    let first = *draws.clone().next()?;
    let (mut sums, mut squares) = ([0.0; LEVELS + 1], [0.0; LEVELS + 1]);
    let (mut count, mut ln_scales) = (0.0, 0.0);
    for draw in draws {
        // Measured from the first draw's, or a location far from zero would cancel the variance.
        let shift = (draw.location - first.location) / LEVELS as f64;
        let (ratio, mut scaled) = ((draw.ln_scale / LEVELS as f64).exp(), draw.standard);
        for (level, (sum, square)) in sums.iter_mut().zip(&mut squares).enumerate() {
            let coordinate = level as f64 * shift + scaled;
            *sum += coordinate;
            *square += coordinate * coordinate;
            scaled *= ratio;
        }
        count += 1.0;
        ln_scales += draw.ln_scale;
    }
    let scores = (0..=LEVELS).map(|level| {
        let centring = level as f64 / LEVELS as f64;
        let variance = squares[level] - sums[level] * sums[level] / count;
        (0.5 * variance.ln() - centring * ln_scales / count, centring)
    });
    scores
        .filter(|(score, _)| score.is_finite())
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}
