//! One run of the interpreter on a model's data.

use super::RoutineHost;
use super::inputs::Inputs;
use super::layout::Layout;
use probity_autodiff::graph::{ArrayId, Event, Graph, Home, Interpreter, Port, Program};
use std::ops::{ControlFlow, Range};

/// A program with its inputs and its layout in place.
pub(super) struct Session<'a> {
    pub interpreter: Interpreter<'a>,
    program: &'a Program,
    layout: &'a Layout,
}

/// A term or a check that was not finite.
pub(super) struct Failure {
    pub site: usize,
    pub value: f64,
    pub shown: Vec<f64>,
}

impl Failure {
    /// Keeps the first such event in `found`, and stops the run there.
    pub fn watch(found: &mut Option<Self>, event: Event<'_>) -> ControlFlow<()> {
        if event.value.is_finite() {
            return ControlFlow::Continue(());
        }
        *found =
            Some(Self { site: event.site as usize, value: event.value, shown: (event.shown)() });
        ControlFlow::Break(())
    }
}

fn ports(graph: &Graph, wanted: Port, layout: &Layout) -> Vec<(ArrayId, Range<usize>)> {
    let spans = if wanted == Port::Values { &layout.columns } else { &layout.coordinates };
    let span = |(array, described): (ArrayId, &probity_autodiff::graph::Array)| match described.home
    {
        Home::Port(port, span) if port == wanted => Some((array, spans[span as usize].clone())),
        _ => None,
    };
    graph.arrays().filter_map(span).collect()
}

impl<'a> Session<'a> {
    pub fn new(
        program: &'a Program,
        inputs: &'a Inputs,
        layout: &'a Layout,
        host: &'a RoutineHost,
    ) -> Self {
        let mut interpreter = inputs.interpreter(&program.graph, host);
        // The measure of a ragged array is a count that is not complete until the run ends.
        for (node, &value) in program.measures().into_iter().zip(&layout.measures) {
            interpreter.pin(node, value);
        }
        Self { interpreter, program, layout }
    }

    /// Hands the program one of the caller's slices.
    pub fn give(&mut self, port: Port, values: &'a [f64]) -> &mut Self {
        for (array, span) in ports(&self.program.graph, port, self.layout) {
            self.interpreter.fill(array, &values[span]);
        }
        self
    }

    /// Copies what the program has written to a port over those elements of `values`.
    pub fn collect(&self, port: Port, values: &mut [f64]) {
        for (array, span) in ports(&self.program.graph, port, self.layout) {
            let written = self.interpreter.contents(array);
            values[span].iter_mut().zip(written).for_each(|(value, written)| *value = *written);
        }
    }

    /// Runs the whole program, whatever its terms and checks come to.
    pub fn run(&mut self) -> &mut Self {
        let _ = self.interpreter.run(&self.program.block, &mut |_| ControlFlow::Continue(()));
        self
    }

    /// The sum of the terms, or the first term or check that is not finite.
    pub fn total(&mut self) -> Result<f64, Failure> {
        let (mut total, mut failure) = (0.0, None);
        let _ = self.interpreter.run(&self.program.block, &mut |event| {
            total += event.value;
            Failure::watch(&mut failure, event)
        });
        failure.map_or(Ok(total), Err)
    }
}
