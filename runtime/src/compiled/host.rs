//! Gives the interpreter the same routines that emitted code calls.

use super::{Outside, Routines};
use probity_autodiff::graph::{Call, Host, Routine, SystemFunction};
use rand::Rng;
use std::cell::RefCell;

/// The interpreter's routines, outside functions and random numbers.
pub struct RoutineHost<'r> {
    outside: Outside,
    /// For a program that numbers them in its own way, the number of each outside function.
    numbers: &'static [u32],
    routines: RefCell<Routines>,
    rng: RefCell<Option<&'r mut dyn Rng>>,
}

impl<'r> RoutineHost<'r> {
    /// A host whose random values are all NaN.
    pub fn new(outside: Outside) -> Self {
        Self { outside, numbers: &[], routines: RefCell::default(), rng: RefCell::new(None) }
    }

    /// The same host, with random values.
    pub fn drawing(self, rng: &'r mut dyn Rng) -> Self {
        Self { rng: RefCell::new(Some(rng)), ..self }
    }

    pub(super) fn renumbered(self, numbers: &'static [u32]) -> Self {
        Self { numbers, ..self }
    }

    /// How many ODE solves have failed.
    pub fn failed_solves(&self) -> u64 {
        self.routines.borrow().failed_solves
    }
}

impl Host for RoutineHost<'_> {
    fn call(
        &self,
        call: &Call,
        scalars: &[f64],
        inputs: &[&[f64]],
        outputs: &mut [&mut [f64]],
        system: SystemFunction<'_>,
    ) {
        // A right-hand side may call routines of its own while these are in use.
        let (mut own, mut spare) = (self.routines.try_borrow_mut().ok(), None);
        let routines = own.as_deref_mut().unwrap_or_else(|| spare.insert(Routines::default()));
        match (call.routine, &call.reverse) {
            (Routine::Ode { record, stiff }, None) => {
                let rate = |t, z: &[f64], held: &[f64], out: &mut [f64]| {
                    system(&[&[t], z, held], &mut [out]);
                };
                match stiff {
                    true => routines.solve::<0, true>(record, scalars, inputs, outputs, rate),
                    false => routines.solve::<0, false>(record, scalars, inputs, outputs, rate),
                }
            }
            (Routine::Ode { record, stiff }, Some(_)) => {
                let pull = |t,
                            z: &[f64],
                            held: &[f64],
                            weights: &[f64],
                            d_z: &mut [f64],
                            d_held: &mut [f64]| {
                    system(&[&[t], z, held, weights], &mut [d_z, d_held]);
                };
                match stiff {
                    true => routines.pull_back::<0, true>(record, scalars, inputs, outputs, pull),
                    false => routines.pull_back::<0, false>(record, scalars, inputs, outputs, pull),
                }
            }
            (Routine::Draw(family), _) => match &mut *self.rng.borrow_mut() {
                Some(rng) => routines.draw(family, scalars, inputs, outputs, *rng),
                None => outputs[0].fill(f64::NAN),
            },
            (routine, None) => routines.call(routine, scalars, inputs, outputs),
            (routine, Some(needed)) => routines.reverse(routine, needed, scalars, inputs, outputs),
        }
    }

    fn outside(&self, function: u32, output: u32, arguments: &[f64]) -> f64 {
        (self.outside)(*self.numbers.get(function as usize).unwrap_or(&function), output, arguments)
    }
}
