//! The shared tester: one primitive, differentiated in every way that the crate has.

use probity_autodiff::graph::{
    self, Array, ArrayId, Block, Call, Graph, Home, Host, Interpreter, Map, Port, Stage, Statement,
    SystemFunction,
};
use probity_autodiff::{Dual, Primitive, Real, Var, gradient};
use std::ops::ControlFlow;

/// The partials by the `free` arguments, and zero for the others, once all modes agree on them.
pub fn agreed_slopes(primitive: Primitive, point: &[f64], free: &[usize]) -> Vec<f64> {
    let case = Case { primitive, point, free };
    let expected = case.dual();
    for (mode, slopes) in [
        ("on the tape", case.tape()),
        ("forwards in the graph", case.graph_forward()),
        ("backwards in the graph", case.graph_reverse()),
    ] {
        for (by, &expected) in expected.iter().enumerate() {
            assert_agree(slopes[by], expected, &format!("{primitive:?}{point:?} by {by} {mode}"));
        }
    }
    expected
}

/// The modes share their rules, so they may differ by rounding alone.
pub fn assert_agree(found: f64, expected: f64, what: &str) {
    let is_close = expected.is_finite() && (found - expected).abs() <= 1e-13 * expected.abs();
    assert!(found == expected || is_close, "{what}: {found:e} against {expected:e} from `Dual`");
}

struct Case<'a> {
    primitive: Primitive,
    point: &'a [f64],
    free: &'a [usize],
}

impl Case<'_> {
    fn arguments<T>(&self, mut argument: impl FnMut(Option<usize>, f64) -> T) -> Vec<T> {
        let each = |(i, &x)| argument(self.free.contains(&i).then_some(i), x);
        self.point.iter().enumerate().map(each).collect()
    }

    fn assert_value(&self, found: f64) {
        let what = format!("{:?}{:?}", self.primitive, self.point);
        assert_agree(found, self.primitive.value(self.point), &what);
    }

    fn dual(&self) -> Vec<f64> {
        type Number = Dual<{ Primitive::MAX_ARITY }>;
        let arguments =
            self.arguments(|i, x| i.map_or(Number::constant(x), |i| Dual::variable(x, i)));
        let result = Number::primitive(self.primitive, &arguments);
        self.assert_value(result.primal);
        result.tangents[..self.point.len()].to_vec()
    }

    fn tape(&self) -> Vec<f64> {
        let (value, slopes) = gradient(
            |inputs| {
                let arguments = self.arguments(|i, x| i.map_or(Var::constant(x), |i| inputs[i]));
                Var::primitive(self.primitive, &arguments)
            },
            self.point,
        );
        self.assert_value(value);
        slopes
    }

    /// A block that adds the primitive of the first array to the cell `total`, and the arrays
    /// `[position, derivatives, total, total_tangent]`.
    fn graph(&self) -> (Graph, Block, [ArrayId; 4]) {
        let mut graph = Graph::default();
        let length = graph.int(self.point.len() as i64);
        let mut array =
            |shape, home| graph.new_array(Array::new("a", shape, Stage::Parameter).at(home));
        let arrays @ [position, _, total, _] = [
            array(vec![length], Home::Port(Port::Position, 0)),
            array(vec![length], Home::Port(Port::Gradient, 0)),
            array(vec![], Home::Local),
            array(vec![], Home::Local),
        ];
        let operands = self.arguments(|i, x| match i {
            Some(i) => {
                let index = graph.int(i as i64);
                graph.load(position, vec![index])
            }
            None => graph.real(x),
        });
        let value = graph.apply(self.primitive, &operands);
        (graph, vec![Statement::add(total, Vec::new(), value)], arrays)
    }

    /// What the arrays hold after the block has run with these derivatives.
    fn run(
        &self,
        graph: &Graph,
        block: &Block,
        arrays: [ArrayId; 4],
        derivatives: Vec<f64>,
    ) -> [Vec<f64>; 4] {
        let mut interpreter = Interpreter::new(graph, &NoHost);
        for (array, values) in
            arrays.into_iter().zip([self.point.to_vec(), derivatives, vec![0.0], vec![0.0]])
        {
            interpreter.fill(array, values);
        }
        assert!(interpreter.run(block, &mut |_| ControlFlow::Continue(())).is_continue());
        self.assert_value(interpreter.contents(arrays[2])[0]);
        arrays.map(|array| interpreter.contents(array).to_vec())
    }

    fn graph_forward(&self) -> Vec<f64> {
        let (mut graph, block, arrays @ [position, direction, total, tangent]) = self.graph();
        let tangents = Map::from_iter([(position, direction), (total, tangent)]);
        let block = graph::forward(&mut graph, &block, tangents, tangent);
        let unit = |by| (0..self.point.len()).map(|i| f64::from(i == by)).collect();
        (0..self.point.len()).map(|by| self.run(&graph, &block, arrays, unit(by))[3][0]).collect()
    }

    fn graph_reverse(&self) -> Vec<f64> {
        let (mut graph, block, arrays @ [position, adjoint, total, _]) = self.graph();
        let adjoints = Map::from_iter([(position, adjoint)]);
        let derivatives = graph::reverse(&mut graph, &block, Some(total), adjoints);
        let block = [derivatives.prepare, derivatives.block].concat();
        let [_, slopes, ..] = self.run(&graph, &block, arrays, vec![0.0; self.point.len()]);
        slopes
    }
}

struct NoHost;

impl Host for NoHost {
    fn call(&self, _: &Call, _: &[f64], _: &[&[f64]], _: &mut [&mut [f64]], _: SystemFunction<'_>) {
        unreachable!("a primitive calls no routine")
    }

    fn outside(&self, _: u32, _: u32, _: &[f64]) -> f64 {
        unreachable!("a primitive calls no outside function")
    }
}
