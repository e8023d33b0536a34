//! Routines, which run on one lane at a time.

use super::{Batch, Sink};
use probity_autodiff::graph::{Call, Routine, System};

impl Batch<'_> {
    pub(super) fn call(&mut self, call: &Call, sink: &mut dyn Sink) {
        let is_wide = self.update_all(&call.scalars)
            || call.inputs.iter().any(|array| self.state.arrays[array.number()].is_wide())
            || matches!(call.routine, Routine::Draw(_) | Routine::Ode { .. });
        let lanes = if is_wide { self.draws.len() } else { 1 };
        let mut inputs = Vec::new();
        for &array in &call.inputs {
            let own = self.state.arrays[array.number()].values();
            let values = self.untouched(array).unwrap_or(own).to_vec();
            self.watch(self.graph.array(array).home, &values);
            inputs.push(values);
        }
        let mut outputs = Vec::new();
        for array in &call.outputs {
            let memory = &mut self.state.arrays[array.number()];
            outputs.push(memory.values().to_vec());
            if is_wide {
                memory.widen(lanes);
            }
        }
        let (host, mut scalars) = (self.host, vec![0.0; call.scalars.len()]);
        let mut outputs: Vec<&mut [f64]> = outputs.iter_mut().map(Vec::as_mut_slice).collect();
        for lane in 0..lanes {
            for (value, node) in scalars.iter_mut().zip(&call.scalars) {
                *value = self.state.nodes[node.number()].get(0, lane);
            }
            for (values, array) in inputs.iter_mut().zip(&call.inputs) {
                let memory = &self.state.arrays[array.number()];
                if memory.is_wide() {
                    memory.lane_into(lane, values);
                }
            }
            let inputs: Vec<&[f64]> = inputs.iter().map(Vec::as_slice).collect();
            host.call(call, &scalars, &inputs, &mut outputs, &mut |given, results| {
                if let Some(system) = &call.system {
                    self.system(system, given, results[0], lane, sink);
                }
            });
            for (values, array) in outputs.iter().zip(&call.outputs) {
                let memory = &mut self.state.arrays[array.number()];
                for (address, &value) in values.iter().enumerate() {
                    memory.element_mut(address)[lane] = value;
                }
            }
        }
        for array in &call.outputs {
            self.state.arrays[array.number()].changed = self.state.tick();
        }
    }

    /// A right-hand side sees only the parameters that it is lent, so it runs on shared values.
    fn system(
        &mut self,
        system: &System,
        given: &[&[f64]],
        rates: &mut [f64],
        lane: usize,
        sink: &mut dyn Sink,
    ) {
        let now = self.state.tick();
        for (array, values) in system.lent.iter().zip(given.iter().chain([&&*rates])) {
            self.state.arrays[array.number()].assign(values, now);
        }
        self.run(&system.body, sink);
        let found = &self.state.arrays[system.lent[given.len()].number()];
        rates.iter_mut().enumerate().for_each(|(k, rate)| *rate = found.get(k, lane));
    }
}
