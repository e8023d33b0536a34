//! One chain's use of a model's emitted code.

use super::{Code, Gradient, LaneKind, Prepared, Workspace};
use crate::{Evaluator, Part, Standardised};

/// An evaluator on a model's emitted code.
pub struct CompiledEvaluator<'a> {
    code: &'a Code,
    gradient: Gradient,
    density: Gradient,
    prepared: &'a Prepared,
    workspace: Workspace,
    /// The centrings, then the anchors.
    centring: Vec<f64>,
}

impl<'a> CompiledEvaluator<'a> {
    /// `None` if this build or this processor lacks the lanes.
    pub(super) fn new(
        code: &'a Code,
        prepared: &'a Prepared,
        dim: usize,
        lanes: LaneKind,
    ) -> Option<Self> {
        let (gradient, workspace) = ((code.gradient)(lanes)?, Workspace::default());
        let mut no_wider = LaneKind::ALL.into_iter().skip_while(|&kind| kind != lanes);
        let density = no_wider.find_map(code.density)?;
        let centring = [vec![1.0; dim], vec![0.0; dim]].concat();
        Some(Self { code, gradient, density, prepared, workspace, centring })
    }
}

impl Evaluator for CompiledEvaluator<'_> {
    #[inline]
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        (self.gradient)(self.prepared, &mut self.workspace, position, &self.centring, gradient)
    }

    #[inline]
    fn log_density_alone(&mut self, position: &[f64], scratch: &mut [f64]) -> f64 {
        (self.density)(self.prepared, &mut self.workspace, position, &self.centring, scratch)
    }

    fn log_density_part(&mut self, part: Part, position: &[f64], gradient: &mut [f64]) -> f64 {
        let function = match part {
            Part::Prior => self.code.prior,
            Part::Jacobian => self.code.jacobian,
        };
        function(self.prepared, &mut self.workspace, position, &self.centring, gradient)
    }

    fn values(&mut self, position: &[f64], rng: &mut dyn rand::Rng, values: &mut [f64]) {
        values.fill(f64::NAN);
        (self.code.values)(
            self.prepared,
            &mut self.workspace,
            position,
            &self.centring,
            rng,
            values,
        );
    }

    fn set_centring(&mut self, centring: &[f64], anchors: &[f64]) {
        self.centring = [centring, anchors].concat();
    }

    fn standardise(&mut self, position: &[f64], parts: Standardised<'_>) {
        (self.code.standardise)(
            self.prepared,
            &mut self.workspace,
            position,
            &self.centring,
            parts,
        );
    }

    fn failed_solves(&self) -> u64 {
        self.workspace.routines.failed_solves
    }
}
