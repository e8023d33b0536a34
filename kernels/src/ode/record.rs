//! The steps of a solution, and all the work on them that needs no right-hand side.

use super::tableau::{STAGES, interpolant, interpolant_slope};

/// What [`solve`](super::solve) leaves for [`reverse`](super::reverse). Its memory is reused, and
/// grows only when a solution takes more steps than any before it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(super) solved: bool,
    pub(super) t0: f64,
    pub(super) z0: Vec<f64>,
    pub(super) first_rate: Vec<f64>,
    pub(super) steps: Vec<Step>,
    /// For each step, the states of its stages and then their rates.
    pub(super) stages: Vec<f64>,
    /// One for each output time.
    pub(super) outputs: Vec<Output>,
    /// The outputs at `t0`, which belong to no step.
    pub(super) initial_outputs: usize,
    /// Stands in for the stack when the number of states is not a constant.
    pub(super) work: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub start: f64,
    pub size: f64,
    pub outputs: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    /// How far into its step it lies.
    share: f64,
    /// The weights of the step's rates in it.
    pub weights: [f64; STAGES],
}

impl Record {
    /// Forgets the last solution, and returns whether this problem can be started.
    pub(super) fn start(&mut self, z0: &[f64], t0: f64, times: &[f64]) -> bool {
        (self.solved, self.t0) = (false, t0);
        z0.clone_into(&mut self.z0);
        self.first_rate.resize(z0.len(), 0.0);
        self.work.resize(2 * STAGES * z0.len(), 0.0);
        self.steps.clear();
        self.stages.clear();
        self.initial_outputs = times.iter().take_while(|&&time| time == t0).count();
        super::is_well_posed(z0, t0, times)
    }

    /// A step over which the state changes by about a hundredth. Error control soon corrects it.
    pub(super) fn first_step_size(&self, settings: super::Settings, span: f64) -> f64 {
        let norm = |values: &[f64]| {
            let scales = self.z0.iter().map(|z| settings.absolute + settings.relative * z.abs());
            values.iter().zip(scales).map(|(value, scale)| value.abs() / scale).fold(0.0, f64::max)
        };
        let size = 0.01 * norm(&self.z0).max(1.0) / norm(&self.first_rate);
        let size = if size > 0.0 && size.is_finite() { size } else { 1e-6 * span };
        size.min(0.1 * span).max(4.0 * least_step_size(self.t0))
    }

    /// Writes the outputs of a solution that has `reached` its last time, and NaN otherwise.
    pub(super) fn finish(&mut self, reached: bool, times: &[f64], out: &mut [f64]) -> bool {
        let n = self.z0.len();
        let out = &mut out[..times.len() * n];
        self.solved = reached;
        if !reached {
            out.fill(f64::NAN);
            return false;
        }
        self.outputs.resize(times.len(), Output::default());
        for output in 0..self.initial_outputs {
            out[output * n..][..n].copy_from_slice(&self.z0);
        }
        for (number, step) in self.steps.iter().enumerate() {
            let (states, rates) = self.stages[2 * STAGES * n * number..].split_at(STAGES * n);
            for output in step.outputs.clone() {
                let share = (times[output] - step.start) / step.size;
                let weights = interpolant(share).map(|weight| weight * step.size);
                self.outputs[output] = Output { share, weights };
                for (i, out) in out[output * n..][..n].iter_mut().enumerate() {
                    *out = states[i] + weighted_rate(&weights, rates, n, i);
                }
            }
        }
        true
    }

    pub(super) fn add_times_adjoint(&self, out_adjoint: &[f64], times_adjoint: &mut [f64]) {
        let n = self.z0.len();
        let along = |output: usize, slope: &dyn Fn(usize) -> f64| {
            (0..n).map(|i| out_adjoint[output * n + i] * slope(i)).sum::<f64>()
        };
        for (output, adjoint) in times_adjoint[..self.initial_outputs].iter_mut().enumerate() {
            *adjoint += along(output, &|i| self.first_rate[i]);
        }
        for (number, step) in self.steps.iter().enumerate() {
            let rates = &self.stages[(2 * number + 1) * STAGES * n..];
            for output in step.outputs.clone() {
                let weights = interpolant_slope(self.outputs[output].share);
                times_adjoint[output] += along(output, &|i| weighted_rate(&weights, rates, n, i));
            }
        }
    }
}

/// Below this, rounding the time could undo the shortening of a rejected step.
#[inline(always)]
pub fn least_step_size(t: f64) -> f64 {
    16.0 * f64::EPSILON * t.abs() + f64::MIN_POSITIVE
}

fn weighted_rate(weights: &[f64; STAGES], rates: &[f64], n: usize, state: usize) -> f64 {
    weights.iter().enumerate().map(|(stage, weight)| weight * rates[stage * n + state]).sum()
}
