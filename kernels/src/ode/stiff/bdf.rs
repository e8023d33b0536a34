//! Drives `diffsol`, and records the states that the reverse will need.
//!
//! The solver's clock starts at zero, so that a late `t0` leaves digits for a fast transient.

use super::{Record, Step, radau::NODES};
use crate::ode::{Settings, is_well_posed};
use diffsol::{NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverMethod, Vector};
use std::cell::RefCell;

type Rate<'a> = &'a mut dyn FnMut(f64, &[f64], &mut [f64]);

/// Near overflow the solver's error estimates become NaN, on which it panics.
const GREATEST_STATE: f64 = 1e290;

/// The most time constants of the fastest state that one step may span. Beyond the digits of
/// an `f64`, Newton's method reports convergence on states that are wrong.
const GREATEST_STIFFNESS: f64 = 1e18;

/// Fills `out` and the record, unless the solve fails.
pub fn integrate(
    settings: Settings,
    rate: Rate<'_>,
    z0: &[f64],
    t0: f64,
    times: &[f64],
    out: &mut [f64],
    record: &mut Record,
) -> Option<()> {
    let n = z0.len();
    is_well_posed(z0, t0, times).then_some(())?;
    record.steps.clear();
    record.states.clear();
    record.first_rate.resize(n, 0.0);
    rate(t0, z0, &mut record.first_rate);
    record.initial_outputs = times.iter().take_while(|&&time| time == t0).count();
    record.slopes.clear();
    for output in 0..record.initial_outputs {
        out[output * n..][..n].copy_from_slice(z0);
        record.slopes.extend(&record.first_rate);
    }
    let Some(&end) = times.last().filter(|&&end| end > t0 && n > 0) else { return Some(()) };
    record.first_rate.iter().all(|rate| rate.is_finite()).then_some(())?;

    // The rate may be undefined beyond the last time.
    let time_at = |elapsed: f64| (t0 + elapsed).min(end);
    let absolute = settings.absolute.max(1e-100);
    let (moved, base) = (vec![0.0; n], vec![0.0; n]);
    let system = RefCell::new(System { rate, absolute, moved, base, own_slopes: vec![0.0; n] });
    let mut problem = OdeBuilder::<NalgebraMat<f64>>::new()
        .rtol(settings.relative)
        .atol([absolute])
        .rhs_implicit(
            |z, _, t, out| (system.borrow_mut().rate)(time_at(t), z, out),
            |z, _, t, along, out| system.borrow_mut().difference(time_at(t), z, along, out),
        )
        .init(|_, _, z| z.copy_from_slice(z0), n)
        .build()
        .ok()?;
    problem.ode_options.max_number_timesteps = usize::MAX;
    problem.ode_options.max_nonlinear_solver_failures = 40;
    problem.ode_options.min_timestep = f64::MIN_POSITIVE;
    let mut solver = problem.bdf::<NalgebraLU<f64>>().ok()?;
    solver.set_stop_time(end - t0).ok()?;

    let mut state = solver.state().y.clone();
    let (mut from, mut output, mut tries) = (0.0, record.initial_outputs, 0);
    while output < times.len() {
        tries += 1;
        solver.step().ok()?;
        let reached = solver.state().t;
        let is_bounded = (0..n).all(|i| solver.state().y.get_index(i).abs() < GREATEST_STATE);
        let is_resolved = (reached - from) * system.borrow().fastest() < GREATEST_STIFFNESS;
        (tries <= settings.max_steps && reached > from && is_bounded && is_resolved)
            .then_some(())?;
        while from < reached && output < times.len() {
            let to = reached.min(times[output] - t0);
            let nodes = NODES.map(|node| to - (1.0 - node) * (to - from));
            for node in nodes {
                solver.interpolate_inplace(node, &mut state).ok()?;
                record.states.extend((0..n).map(|i| state.get_index(i)));
            }
            let first = output;
            while output < times.len() && times[output] - t0 <= to {
                out[output * n..][..n].copy_from_slice(&record.states[record.states.len() - n..]);
                // The rate itself would magnify the error of the state by the stiffness.
                solver.interpolate_dy_inplace(to, &mut state).ok()?;
                record.slopes.extend((0..n).map(|i| state.get_index(i)));
                (output, tries) = (output + 1, 0);
            }
            let (times, outputs) = (nodes.map(time_at), first..output);
            record.steps.push(Step { times, size: to - from, outputs });
            from = to;
        }
    }
    Some(())
}

/// The right-hand side, with room to take its differences.
struct System<'a> {
    rate: Rate<'a>,
    absolute: f64,
    moved: Vec<f64>,
    base: Vec<f64>,
    /// The diagonal of the latest Jacobian, which does not depend on the units of the states.
    own_slopes: Vec<f64>,
}

impl System<'_> {
    /// Roughly the Jacobian times `along`. It only steers Newton's method, so its error does not
    /// reach the solution.
    fn difference(&mut self, t: f64, z: &[f64], along: &[f64], out: &mut [f64]) {
        let share = |(z, along): (&f64, &f64)| along.abs() / (z.abs() + self.absolute);
        let greatest_share = z.iter().zip(along).map(share).fold(f64::MIN_POSITIVE, f64::max);
        let step = f64::EPSILON.sqrt() / greatest_share;
        for ((moved, z), along) in self.moved.iter_mut().zip(z).zip(along) {
            *moved = z + step * along;
        }
        (self.rate)(t, z, &mut self.base);
        (self.rate)(t, &self.moved, out);
        for (out, base) in out.iter_mut().zip(&self.base) {
            // At the edge of the rate's domain, a poor Jacobian still allows short steps.
            let slope = (*out - base) / step;
            *out = if slope.is_finite() { slope } else { 0.0 };
        }
        // The solver asks for one column at a time.
        if let Some(state) = along.iter().position(|&along| along == 1.0) {
            self.own_slopes[state] = out[state];
        }
    }

    fn fastest(&self) -> f64 {
        self.own_slopes.iter().map(|slope| slope.abs()).fold(0.0, f64::max)
    }
}
