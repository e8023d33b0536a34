//! Climbs the log density by L-BFGS (Nocedal, 1980).
//!
//! The first guess at the inverse Hessian is diagonal, from the sizes of recent steps and of the
//! changes of gradient, so coordinates on very different scales cost nothing extra.

use crate::sampler::{
    target::{Point, Target},
    vector::Vector,
};
use std::collections::VecDeque;

/// A climb is over when it expects to gain less log density than this.
const TOLERANCE: f64 = 1e-3;

/// The longest step of a leashed coordinate.
const LEASH: f64 = 2.0;

/// A step, and minus the change of the gradient over it.
pub struct Secant {
    pub step: Vector,
    pub change: Vector,
    /// The product of the two, which is positive.
    pub curvature: f64,
    /// Scratch for the two-loop recursion.
    weight: f64,
}

/// A climb in progress.
pub struct Climb {
    pub point: Point,
    /// The diagonal guess at the inverse of minus the Hessian.
    pub variances: Vector,
    /// The square of the distance to the top in standard deviations, as the last step saw it.
    pub square_distance: f64,
    trial: Point,
    /// The latest steps, oldest first.
    pub secants: VecDeque<Secant>,
    /// The square distances at which the climb ends: where it has levelled off, and in any case.
    tolerances: [f64; 2],
    memory: usize,
    direction: Vector,
    /// Running sums of the squares of the steps and of the changes.
    squares: [Vector; 2],
    /// The most that a coordinate may move in a step. It keeps the first steps from overflowing.
    reach: f64,
    /// Coordinates that never stride, however far the others do.
    leashed: Vec<usize>,
    /// Trial points of zero density. A climb that keeps meeting them is up against a wall.
    rejections: u32,
}

impl Climb {
    pub fn new(point: Point, memory: usize) -> Self {
        let dim = point.position.len();
        Self {
            variances: Vector::from_fn(dim, |i| point.gradient[i].abs().max(1.0).recip()),
            square_distance: f64::INFINITY,
            trial: point.clone(),
            point,
            secants: VecDeque::new(),
            tolerances: [TOLERANCE, TOLERANCE * TOLERANCE],
            memory,
            direction: Vector::zeros(dim),
            squares: [Vector::zeros(dim), Vector::zeros(dim)],
            reach: 1.0,
            leashed: Vec::new(),
            rejections: 0,
        }
    }

    /// The same climb, which goes on until it is this many standard deviations from the top.
    pub fn stopping_within(self, distance: f64) -> Self {
        Self { tolerances: [distance * distance; 2], ..self }
    }

    /// Keeps these coordinates to short steps. The logarithm of a scale would otherwise be carried
    /// along by a location that has far to go, until it overflows.
    pub fn leashing(self, coordinates: &[usize]) -> Self {
        Self { leashed: coordinates.to_vec(), ..self }
    }

    /// Takes one step uphill. False where there is no more to gain.
    pub fn step(&mut self, target: &mut Target) -> bool {
        self.aim();
        self.leash();
        let slope = self.direction.dot(&self.point.gradient);
        self.square_distance = slope;
        if slope.is_nan() || slope < self.tolerances[1] {
            return false;
        }
        let longest = self.direction.iter().fold(0.0, |longest, d| d.abs().max(longest));
        let mut length = (self.reach / longest).min(1.0);
        for _ in 0..20 {
            self.trial.position.assign(&self.point.position);
            self.trial.position.add_scaled(length, &self.direction);
            target.evaluate(&mut self.trial);
            let gain = self.trial.log_density - self.point.log_density;
            let remaining = self.trial.gradient.dot(&self.direction);
            // Near the top the gain is lost in rounding, but the slope still shows it.
            let is_rounding = gain.abs() <= 1e-12 * self.point.log_density.abs();
            let rises =
                gain > 1e-4 * length * slope || is_rounding && remaining.abs() < 0.9 * slope;
            if rises && self.trial.is_finite() {
                self.reach = (3.0 * length * longest).max(1.0);
                let is_level = remaining < 0.5 * slope;
                self.remember(length, slope);
                std::mem::swap(&mut self.point, &mut self.trial);
                return slope > self.tolerances[0] || !is_level;
            }
            self.rejections += u32::from(!self.trial.log_density.is_finite());
            if self.rejections > 4 {
                return false;
            }
            // To the top of the parabola through what is known, within limits.
            let top = 0.5 * length * slope / (length * slope - gain);
            length *= if top > 0.1 { top.min(0.5) } else { 0.1 };
        }
        false
    }

    fn leash(&mut self) {
        let before: Vec<f64> = self.leashed.iter().map(|&i| self.direction[i]).collect();
        for &i in &self.leashed {
            self.direction[i] = self.direction[i].clamp(-LEASH, LEASH);
        }
        if !before.is_empty() && self.direction.dot(&self.point.gradient) <= 0.0 {
            self.leashed.iter().zip(before).for_each(|(&i, way)| self.direction[i] = way);
        }
    }

    /// Sets `direction` to the estimated inverse Hessian times the gradient.
    fn aim(&mut self) {
        let direction = &mut self.direction;
        direction.assign(&self.point.gradient);
        for secant in self.secants.iter_mut().rev() {
            secant.weight = secant.step.dot(direction) / secant.curvature;
            direction.add_scaled(-secant.weight, &secant.change);
        }
        direction.iter_mut().zip(&*self.variances).for_each(|(d, variance)| *d *= variance);
        for secant in &self.secants {
            let excess = secant.weight - secant.change.dot(direction) / secant.curvature;
            direction.add_scaled(excess, &secant.step);
        }
    }

    /// Learns from the step of `length` along `direction`.
    fn remember(&mut self, length: f64, slope: f64) {
        let mut step = self.direction.clone();
        step.scale(length);
        let mut change = self.point.gradient.clone();
        change.add_scaled(-1.0, &self.trial.gradient);
        let (mut curvature, expected) = (step.dot(&change), length * length * slope);
        if curvature < 0.1 * expected {
            // Powell's damping keeps the estimate positive where the density is not concave.
            let share = 0.9 * expected / (expected - curvature);
            change.scale(share);
            change.add_scaled((1.0 - share) * length, &self.point.gradient);
            curvature = 0.1 * expected;
        }
        let [steps, changes] = &mut self.squares;
        let (mut stiffness, weight) = (0.0, curvature.recip());
        let sums = steps.iter_mut().zip(&mut **changes).zip(&mut *self.variances);
        for (((steps, changes), variance), (s, y)) in sums.zip(step.iter().zip(&*change)) {
            *steps = 0.8 * *steps + weight * s * s;
            *changes = 0.8 * *changes + weight * y * y;
            let ratio = (*steps / *changes).sqrt();
            *variance = if ratio.is_normal() { ratio } else { *variance };
            stiffness += *variance * y * y;
        }
        self.variances.scale(curvature / stiffness);
        if self.secants.len() == self.memory {
            self.secants.pop_front();
        }
        self.secants.push_back(Secant { step, change, curvature, weight: 0.0 });
    }
}
