//! The density as a chain sees it, and the points at which it is evaluated.

use super::{chain::Visitor, vector::Vector};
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

    pub fn visit(&mut self, visit: Visitor) {
        visit(&mut self.position);
        visit(&mut self.gradient);
        visit(std::slice::from_mut(&mut self.log_density));
    }

    pub fn is_finite(&self) -> bool {
        self.log_density.is_finite() && self.gradient.iter().all(|g| g.is_finite())
    }
}

/// What one transition tried.
#[derive(Default)]
pub struct Trace {
    pub path: VecDeque<Vec<f64>>,
    pub proposal: Vec<f64>,
    pub accepted: bool,
}

impl Trace {
    pub fn starting_at(position: &[f64]) -> Self {
        Self { path: [position.to_vec()].into(), proposal: position.to_vec(), accepted: false }
    }
}

/// One chain's access to the model.
pub struct Target<'a> {
    pub evaluator: &'a mut dyn Evaluator,
    pub structure: Option<&'a dyn Structure>,
    pub dim: usize,
    pub gradient_evaluations: u64,
    /// Without it, the gradient of a point is scratch space.
    pub uses_gradient: bool,
    /// Present where someone wants to see the transition.
    pub trace: Option<&'a mut Trace>,
}

impl<'a> Target<'a> {
    pub fn new(
        evaluator: &'a mut dyn Evaluator,
        structure: Option<&'a dyn Structure>,
        dim: usize,
        uses_gradient: bool,
    ) -> Self {
        Self { evaluator, structure, dim, gradient_evaluations: 0, uses_gradient, trace: None }
    }

    /// Brings the log density and gradient of `point` up to date with its position.
    #[inline(always)]
    pub fn evaluate(&mut self, point: &mut Point) {
        point.log_density = if self.uses_gradient {
            self.gradient_evaluations += 1;
            self.evaluator.log_density(&point.position, &mut point.gradient)
        } else {
            self.evaluator.log_density_alone(&point.position, &mut point.gradient)
        };
    }

    /// Adds a position to one end of the traced path.
    #[inline(always)]
    pub fn visit(&mut self, position: &[f64], forwards: bool) {
        match &mut self.trace {
            Some(trace) if forwards => trace.path.push_back(position.to_vec()),
            Some(trace) => trace.path.push_front(position.to_vec()),
            None => {}
        }
    }

    /// Traces a proposal and its fate.
    #[inline(always)]
    pub fn decide(&mut self, proposal: &[f64], accepted: bool) {
        if let Some(trace) = &mut self.trace {
            (trace.proposal, trace.accepted) = (proposal.to_vec(), accepted);
        }
    }

    /// For a transition that does not start where the last one ended.
    pub fn restart_trace(&mut self, position: &[f64]) {
        if let Some(trace) = &mut self.trace {
            **trace = Trace::starting_at(position);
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
