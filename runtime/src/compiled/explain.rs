//! Finds the statement that refuses some data or a position, and says why in the model's words.

use super::RoutineHost;
use super::inputs::Inputs;
use super::model::Instance;
use super::session::Failure;
use crate::Error;
use crate::binding::Bound;
use probity_autodiff::graph::{Block, Piece, Program, Site, Stage, Statement};

/// The statements that the data alone decides.
fn on_data(program: &Program, block: &[Statement]) -> Block {
    let is_data = |array| program.graph.array(array).stage != Stage::Parameter;
    let mut kept = Block::new();
    for statement in block {
        let is_kept = match statement {
            Statement::For { over, backwards, body } => {
                let (over, backwards, body) = (*over, *backwards, on_data(program, body));
                kept.extend((!body.is_empty()).then_some(Statement::For { over, backwards, body }));
                false
            }
            Statement::Declare(array)
            | Statement::Read { array, .. }
            | Statement::Write { array, .. } => is_data(*array),
            Statement::Call(call) => {
                // A right-hand side may have checks of its own.
                kept.extend(on_data(program, statement.body()));
                is_data(call.outputs[0])
            }
            Statement::Term { .. } => false,
            Statement::Check { note, .. } => program.sites[note.site as usize].on_data,
        };
        kept.extend(is_kept.then(|| statement.clone()));
    }
    kept
}

/// Runs a program's checks on the data, and returns the values of its measures. `bound` is what
/// the inputs were made from, or empty if that is gone; `outside` is as in `Generative`.
pub(super) fn measure(
    program: &Program,
    inputs: &Inputs,
    bound: &[Bound],
    outside: &'static [u32],
) -> Result<Vec<f64>, Error> {
    let (host, mut failure) =
        (RoutineHost::new(inputs.blueprint.outside).renumbered(outside), None);
    let mut interpreter = inputs.interpreter(&program.graph, &host);
    let block = on_data(program, &program.block);
    let _ = interpreter.run(&block, &mut |event| Failure::watch(&mut failure, event));
    let Some(Failure { site, shown, .. }) = failure else {
        return Ok(interpreter.values(&program.measures()));
    };
    let describe = |argument: usize, index| match bound.get(argument) {
        Some(bound) => bound.describe(index),
        None => inputs.describe(argument, index),
    };
    Err(Error::Data(spell(&program.sites[site], &shown, &describe)))
}

/// Says what makes the density or its gradient not finite at a position, at centring 1.
pub(super) fn position(model: &Instance, position: &[f64]) -> Option<String> {
    let (program, owner) =
        (model.density(), |coordinate| crate::Structure::owner(model, coordinate));
    if let Some(coordinate) = position.iter().position(|x| !x.is_finite()) {
        return Some(super::inverse::outside_support(owner(coordinate)?));
    }
    let describe = |argument, index| model.inputs.describe(argument, index);
    let spelled =
        |failure: &Failure| spell(&program.sites[failure.site], &failure.shown, &describe);
    let mut reference = model.reference();
    if let Err(failure) = reference.value(position) {
        return Some(spelled(&failure));
    }
    let mut gradient = vec![0.0; position.len()];
    crate::Evaluator::log_density(&mut model.evaluator(), position, &mut gradient);
    let coordinate = gradient.iter().position(|slope| !slope.is_finite())?;
    let failure = reference.slope(position, coordinate).err()?;
    Some(format!(
        "the derivative by `{}` is {}, though {}",
        owner(coordinate)?,
        failure.value,
        spelled(&failure)
    ))
}

fn spell(site: &Site, shown: &[f64], describe: &dyn Fn(usize, usize) -> String) -> String {
    let mut shown = shown.iter().copied();
    let mut next = || shown.next().unwrap_or(f64::NAN);
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Number => number(next()),
        Piece::Parametric if site.on_data => {
            next();
            "not, whatever the parameters are".to_owned()
        }
        // Nobody typed these, so all their digits would only be noise.
        Piece::Parametric => number(format!("{:.5e}", next()).parse().unwrap_or(f64::NAN)),
        Piece::Element(argument) => describe(*argument as usize, next() as usize),
    };
    format!("{}, in {}", site.message.iter().map(piece).collect::<String>(), site.statement)
}

fn number(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}
