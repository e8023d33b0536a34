//! From the values of parameters back to their coordinates.

use super::RoutineHost;
use super::generative::slice;
use super::model::Instance;
use super::session::Session;
use crate::fit::names;
use crate::text::{counted, quoted, suggest};
use crate::{Error, Evaluator, Role};
use probity_autodiff::graph::{ArrayId, Home, Port, Program, Routine, Statement, visit};
use rand::SeedableRng;

/// How far a value may lie off a set with no interior, such as a simplex typed to a few digits.
const TOLERANCE: f64 = 1e-4;

pub(super) fn outside_support(name: &str) -> String {
    format!("the value of `{name}` lies outside the support of its prior, or on its edge")
}

/// See `Structure::unconstrain`. Where a value breaks a bound that other parameters set, its
/// coordinate becomes NaN, since another position of those may suit it.
pub(super) fn unconstrain(
    model: &Instance,
    given: &[(String, Vec<f64>)],
    position: &mut [f64],
) -> Result<(), Error> {
    let (layout, blueprint) = (&model.layout, model.inputs.blueprint);
    let (program, host) = (&blueprint.description().inverse, RoutineHost::new(blueprint.outside));
    let (wanted, start, zeros) =
        (draw_of(model, given)?, position.to_vec(), vec![0.0; layout.dim()]);
    let mut session = Session::new(program, &model.inputs, layout, &host);
    session.give(Port::Values, &wanted).give(Port::Position, &start).give(Port::Gradient, &zeros);
    session.run().collect(Port::Gradient, position);
    let refusal = |name: &str| Error::Settings(format!("in `init`, {}", outside_support(name)));
    for (span, coordinates) in program.coordinates.iter().zip(&layout.coordinates) {
        if position[coordinates.clone()].iter().any(|x| !x.is_finite()) {
            position[coordinates.clone()].fill(f64::NAN);
            return if has_moving_bounds(program) { Ok(()) } else { Err(refusal(&span.name)) };
        }
    }
    let (mut reached, rng) = (wanted.clone(), &mut rand::rngs::SmallRng::seed_from_u64(0));
    model.evaluator().values(position, rng, &mut reached);
    let is_missed =
        |&k: &usize| (reached[k] - wanted[k]).abs() > TOLERANCE * (1.0 + wanted[k].abs());
    let missed = (0..wanted.len()).find(is_missed);
    missed
        .and_then(|k| names::of_column(&layout.variables, k))
        .map_or(Ok(()), |name| Err(refusal(&name)))
}

/// See `Structure::positions`.
pub(super) fn positions(model: &Instance, draws: &[&[f64]]) -> Vec<Vec<f64>> {
    let (layout, blueprint) = (&model.layout, model.inputs.blueprint);
    let (mut program, host) =
        (blueprint.description().inverse.clone(), RoutineHost::new(blueprint.outside));
    // The observations would take far longer than the parameters.
    let is_found =
        |&array: &ArrayId| matches!(program.graph.array(array).home, Home::Port(Port::Gradient, _));
    let finds = |statement: &Statement| statement.outputs().iter().any(is_found);
    program.block = slice(&program.graph, &program.block, &finds).0;
    let (unknown, zeros) = (vec![f64::NAN; layout.dim()], vec![0.0; layout.dim()]);
    let mut session = Session::new(&program, &model.inputs, layout, &host);
    session.give(Port::Position, &unknown);
    let mut positions = vec![zeros.clone(); draws.len()];
    for (draw, position) in draws.iter().zip(&mut positions) {
        session.give(Port::Values, draw).give(Port::Gradient, &zeros);
        session.run().collect(Port::Gradient, position);
    }
    positions
}

/// A draw with the given values, and NaN for the rest.
fn draw_of(model: &Instance, given: &[(String, Vec<f64>)]) -> Result<Vec<f64>, Error> {
    let parameters = || {
        names::spans(&model.layout.variables)
            .filter(|(variable, _)| variable.role == Role::Parameter)
    };
    let mut draw = vec![f64::NAN; model.layout.width()];
    for (name, values) in given {
        let found = parameters().find(|(variable, _)| variable.name == *name);
        let fault = match found.map(|(_, columns)| columns) {
            None => {
                let advice = suggest(name, parameters().map(|(variable, _)| &*variable.name));
                format!("names {}, which is not a parameter of the model; {advice}", quoted(name))
            }
            Some(columns) if columns.len() != values.len() => format!(
                "gives {} for `{name}`, which has {}",
                counted(values.len(), "value"),
                counted(columns.len(), "element")
            ),
            Some(_) if values.iter().any(|value| !value.is_finite()) => {
                format!("gives `{name}` a value that is not finite")
            }
            Some(columns) => {
                draw[columns].copy_from_slice(values);
                continue;
            }
        };
        return Err(Error::Settings(format!("`init` {fault}")));
    }
    Ok(draw)
}

fn has_moving_bounds(program: &Program) -> bool {
    let mut found = false;
    visit(&program.block, &mut |statement| {
        if let Statement::Call(call) = statement {
            found |= matches!(call.routine, Routine::Unconstrain(_))
                && call.scalars.iter().any(|&bound| program.graph.is_parametric(bound));
        }
    });
    found
}
