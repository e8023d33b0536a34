//! The density as a chain sees it, and the points at which it is evaluated.

use super::vector::Vector;
use crate::{Evaluator, Structure};
use std::collections::VecDeque;

/// A position with its log density and, for the samplers that need one, its gradient.
#[derive(Clone, Debug)]
pub struct Point {
    pub position: Vector,
    pub gradient: Vector,
    pub log_density: f64,
}

impl Point {
    /// A point that has not been evaluated.
    pub fn at(position: Vector) -> Self {
        Self { gradient: Vector::zeros(position.len()), position, log_density: f64::NEG_INFINITY }
    }

    #[inline(always)]
    pub fn assign(&mut self, other: &Self) {
        self.position.assign(&other.position);
        self.gradient.assign(&other.gradient);
        self.log_density = other.log_density;
    }

    pub fn is_finite(&self) -> bool {
        self.log_density.is_finite() && self.gradient.iter().all(|g| g.is_finite())
    }
}

/// One chain's access to the model.
pub struct Target<'a> {
    pub evaluator: &'a mut dyn Evaluator,
    pub structure: Option<&'a dyn Structure>,
    pub dim: usize,
    pub gradient_evaluations: u64,
    /// The positions that the current transition has tried, where someone wants to see them.
    pub path: Option<VecDeque<Vec<f64>>>,
}

impl<'a> Target<'a> {
    pub fn new(
        evaluator: &'a mut dyn Evaluator,
        structure: Option<&'a dyn Structure>,
        dim: usize,
    ) -> Self {
        Self { evaluator, structure, dim, gradient_evaluations: 0, path: None }
    }

    /// Brings the log density and gradient of `point` up to date with its position.
    #[inline(always)]
    pub fn evaluate(&mut self, point: &mut Point) {
        self.gradient_evaluations += 1;
        point.log_density = self.evaluator.log_density(&point.position, &mut point.gradient);
    }

    /// Adds a position to one end of the path, if one is kept.
    #[inline(always)]
    pub fn visit(&mut self, position: &[f64], forwards: bool) {
        match &mut self.path {
            Some(path) if forwards => path.push_back(position.to_vec()),
            Some(path) => path.push_front(position.to_vec()),
            None => {}
        }
    }

    /// The coordinates whose centring can be set.
    pub fn centred(&self) -> &'a [usize] {
        self.structure.map_or(&[], Structure::centred)
    }

    /// A rough time for one gradient, in nanoseconds. It is never measured, as a clock would make
    /// the draws of a seed differ from run to run.
    pub fn gradient_cost(&self) -> f64 {
        let unknown = 500.0 + 5.0 * self.dim as f64;
        self.structure.and_then(Structure::gradient_cost).unwrap_or(unknown)
    }
}
