//! The model as it was written, on the interpreter: slow, and the judge of the emitted code.
//!
//! Its gradient is by forward mode, so it shares nothing with the reverse sweep.

use super::RoutineHost;
use super::model::Instance;
use super::session::{Failure, Session};
use crate::{Evaluator, Standardised};
use probity_autodiff::graph::{Array, ArrayId, Home, Port, Program, Stage, Statement, forward};

/// A program whose terms are the derivatives of another's, along a direction that it reads from
/// the gradient's port.
pub(super) struct Tangent(Program);

impl Tangent {
    pub fn of(density: &Program) -> Self {
        let mut program = density.clone();
        let graph = &mut program.graph;
        let pair = |(number, span): (usize, &probity_autodiff::graph::Coordinates)| {
            let home = Home::Port(Port::Gradient, number as u32);
            (span.position, graph.new_array(graph.array(span.position).clone().at(home)))
        };
        let directions = density.coordinates.iter().enumerate().map(pair).collect();
        let total = graph.new_array(Array::new("total", Vec::new(), Stage::Parameter));
        program.block = forward(graph, &density.block, directions, total);
        swap_terms(&mut program.block, total);
        Self(program)
    }
}

/// Puts what is added to `total` in place of the term before it, whose derivative it is.
fn swap_terms(block: &mut Vec<Statement>, total: ArrayId) {
    let mut latest = None;
    for mut statement in std::mem::take(block) {
        match statement {
            Statement::Term { note, .. } => latest = Some(note),
            Statement::Write { array, value, .. } if array == total => {
                block.extend(latest.take().map(|note| Statement::Term { value, note }));
            }
            _ => {
                if let Statement::For { body, .. } = &mut statement {
                    swap_terms(body, total);
                }
                block.push(statement);
            }
        }
    }
}

/// An evaluator on the interpreter. A gradient takes one run for each coordinate.
pub struct Reference<'a> {
    model: &'a Instance,
    centring: Vec<f64>,
    anchors: Vec<f64>,
    failed_solves: u64,
}

impl<'a> Reference<'a> {
    pub(super) fn new(model: &'a Instance) -> Self {
        let [centring, anchors] = [1.0, 0.0].map(|value| vec![value; model.layout.dim()]);
        Self { model, centring, anchors, failed_solves: 0 }
    }

    fn host<'r>(&self) -> RoutineHost<'r> {
        RoutineHost::new(self.model.inputs.blueprint.outside)
    }

    fn session<'s>(
        &'s self,
        program: &'s Program,
        position: &'s [f64],
        host: &'s RoutineHost,
    ) -> Session<'s> {
        let mut session = Session::new(program, &self.model.inputs, &self.model.layout, host);
        session.give(Port::Position, position).give(Port::Centring, &self.centring);
        session.give(Port::Anchor, &self.anchors);
        session
    }

    pub(super) fn value(&mut self, position: &[f64]) -> Result<f64, Failure> {
        let host = self.host();
        let total = self.session(self.model.density(), position, &host).total();
        self.failed_solves += host.failed_solves();
        total
    }

    pub(super) fn slope(&self, position: &[f64], coordinate: usize) -> Result<f64, Failure> {
        let direction: Vec<f64> = (0..position.len()).map(|k| f64::from(k == coordinate)).collect();
        self.change(position, &direction)
    }

    fn change(&self, position: &[f64], direction: &[f64]) -> Result<f64, Failure> {
        let (host, Tangent(program)) = (self.host(), self.model.inputs.blueprint.tangent());
        self.session(program, position, &host).give(Port::Gradient, direction).total()
    }

    /// The derivative of the log density along a direction, in one run.
    pub fn slope_along(&self, position: &[f64], direction: &[f64]) -> f64 {
        self.change(position, direction).unwrap_or_else(|failure| failure.value)
    }
}

impl Evaluator for Reference<'_> {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let value = self.log_density_alone(position, gradient);
        if value.is_finite() {
            for (coordinate, slope) in gradient.iter_mut().enumerate() {
                *slope = self.slope(position, coordinate).unwrap_or_else(|failure| failure.value);
            }
        }
        value
    }

    fn log_density_alone(&mut self, position: &[f64], _: &mut [f64]) -> f64 {
        self.value(position).unwrap_or(f64::NEG_INFINITY)
    }

    fn values(&mut self, position: &[f64], rng: &mut dyn rand::Rng, values: &mut [f64]) {
        let (host, blank) = (self.host().drawing(rng), vec![f64::NAN; values.len()]);
        let mut session = self.session(self.model.density(), position, &host);
        session.give(Port::Values, &blank).run().collect(Port::Values, values);
    }

    fn set_centring(&mut self, centring: &[f64], anchors: &[f64]) {
        self.centring.copy_from_slice(centring);
        self.anchors.copy_from_slice(anchors);
    }

    fn standardise(&mut self, position: &[f64], parts: Standardised<'_>) {
        let host = self.host();
        let mut session = self.session(self.model.density(), position, &host);
        session.run().collect(Port::Standard, parts.standard);
        session.collect(Port::Location, parts.location);
        session.collect(Port::LnScale, parts.ln_scale);
    }

    fn failed_solves(&self) -> u64 {
        self.failed_solves
    }
}
