//! A conditional that the user wrote.

use crate::fit::names::{self, spans};
use crate::sampler::random::Generator;
use crate::sampler::target::{Point, Target};
use crate::{Error, Role, Structure, VariableInfo};
use std::ops::Index;
use std::{fmt, sync::Arc};

type Draw = dyn Fn(&State, &mut [f64], &mut dyn rand::Rng) + Send + Sync;

#[derive(Clone)]
pub struct Conditional(pub Arc<Draw>);

impl fmt::Debug for Conditional {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Conditional")
    }
}

/// Where a chain stands, on the model's own scale. `state["tau"]` gives a variable's elements, and
/// panics if there is none of that name. A density without names has the one variable `x`.
#[derive(Debug)]
pub struct State<'a> {
    variables: Option<&'a [VariableInfo]>,
    values: &'a [f64],
}

impl State<'_> {
    /// The elements of a variable, last axis fastest.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        match self.variables {
            Some(variables) => Some(&self.values[names::columns(variables, name).ok()?]),
            None => (name == "x").then_some(self.values),
        }
    }
}

impl Index<&str> for State<'_> {
    type Output = [f64];

    #[track_caller]
    fn index(&self, name: &str) -> &[f64] {
        self.get(name).unwrap_or_else(|| panic!("the model has no variable `{name}`"))
    }
}

#[derive(Clone)]
pub struct Custom {
    pub name: String,
    pub coordinates: Vec<usize>,
    pub draw: Conditional,
}

impl Custom {
    /// Moves the point, or leaves it if the draw lies outside the support.
    pub fn update(
        &self,
        point: &mut Point,
        target: &mut Target,
        rng: &mut Generator,
    ) -> Result<(), Error> {
        let mut position = point.position.to_vec();
        let is_placed = match target.structure {
            Some(structure) => self.draw_by_name(structure, &mut position, target, rng),
            None => {
                let mut own: Vec<f64> = self.coordinates.iter().map(|&k| position[k]).collect();
                (self.draw.0)(&State { variables: None, values: &position }, &mut own, rng);
                self.coordinates.iter().zip(own).for_each(|(&k, value)| position[k] = value);
                true
            }
        };
        if !(is_placed
            && target.evaluator.log_density_alone(&position, &mut point.gradient).is_finite())
        {
            let message =
                format!("the conditional of `{}` drew a value whose density is zero", self.name);
            return Err(Error::Inference(message));
        }
        point.position.copy_from_slice(&position);
        Ok(())
    }

    fn draw_by_name(
        &self,
        structure: &dyn Structure,
        position: &mut [f64],
        target: &mut Target,
        rng: &mut Generator,
    ) -> bool {
        let variables = structure.variables();
        let mut values = vec![0.0; variables.iter().map(VariableInfo::size).sum()];
        target.evaluator.values(position, rng, &mut values);
        // The others are given too: their coordinates must move if this one sets their bounds.
        let mut given = Vec::new();
        for (variable, columns) in spans(variables).filter(|(own, _)| own.role == Role::Parameter) {
            let mut own = values[columns].to_vec();
            if variable.name == self.name {
                (self.draw.0)(
                    &State { variables: Some(variables), values: &values },
                    &mut own,
                    rng,
                );
            } else if own.iter().any(|value| value.is_nan()) {
                continue;
            }
            given.push((variable.name.clone(), own));
        }
        structure.unconstrain(&given, position).is_ok()
    }
}
