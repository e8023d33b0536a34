//! A model's data: its arguments, and the sizes that they fix.

use super::{Blueprint, RoutineHost};
use crate::Error;
use crate::binding::Bound;
use crate::text::counted;
use crate::variable::unravel;
use probity_autodiff::graph::{Binder, Element, Graph, Home, Interpreter};
use std::mem;
use std::sync::Arc;

/// The contents of every `Home::Input`, with shapes that agree with the model's signature.
#[derive(Clone)]
pub(super) struct Inputs {
    pub blueprint: &'static Blueprint,
    /// The arguments, then the sizes that are not arguments.
    pub values: Vec<Vec<f64>>,
    /// The shape of each argument.
    pub shapes: Vec<Vec<usize>>,
    /// For each size that counts groups, their labels.
    pub labels: Vec<Option<Arc<[String]>>>,
}

/// The value of a size, and a clause that says where it comes from.
type Claim = (usize, String);

impl Inputs {
    /// Takes the values out of `bound`. `stated` has the sizes that a file gives, if any.
    pub fn new(
        blueprint: &'static Blueprint,
        bound: &mut [Bound],
        stated: &[Option<usize>],
    ) -> Result<Self, Error> {
        let values = bound.iter_mut().map(|argument| mem::take(&mut argument.values)).collect();
        let mut inputs = Self { blueprint, values, shapes: Vec::new(), labels: Vec::new() };
        let sizes = 0..blueprint.description().sizes.len();
        let claims =
            sizes.map(|size| inputs.bind_size(size, bound, stated.get(size).copied().flatten()));
        let claims = claims.collect::<Result<Vec<_>, _>>()?;
        inputs.shapes = inputs.checked_shapes(bound, &claims)?;
        Ok(inputs)
    }

    /// The number of the input that holds a size.
    pub fn cell(blueprint: &Blueprint, size: usize) -> usize {
        let description = blueprint.description();
        match description.density.graph.array(description.sizes[size].cell).home {
            Home::Input(number) => number as usize,
            _ => unreachable!("a size is an input"),
        }
    }

    /// Whether an input is a size that counts groups.
    pub fn counts_groups(&self, input: usize) -> bool {
        let mut sizes = self.labels.iter().enumerate().filter(|(_, labels)| labels.is_some());
        sizes.any(|(size, _)| Self::cell(self.blueprint, size) == input)
    }

    fn bind_size(
        &mut self,
        size: usize,
        bound: &[Bound],
        stated: Option<usize>,
    ) -> Result<Claim, Error> {
        let description = self.blueprint.description();
        let (name, cell) = (&description.sizes[size].name, Self::cell(self.blueprint, size));
        let arguments = || description.arguments.iter().zip(bound);
        let given = self.values.get(cell).and_then(|given| given.first());
        let stated = given.map(|&given| given as usize).or(stated);
        let stated = stated.map(|value| (value, format!("`{name}` is given as {value}")));
        let labelled = arguments()
            .find(|(argument, _)| argument.element == Element::Index(size as u32))
            .and_then(|(_, bound)| Some((bound.labels.clone()?, bound.subject())));
        let groups = labelled.as_ref().map(|(labels, subject)| {
            (labels.len(), format!("{subject} has {}", counted(labels.len(), "label")))
        });
        if let (Some(stated), Some(groups)) = (&stated, &groups)
            && stated.0 != groups.0
        {
            return Err(Error::Data(format!(
                "{}, but {}; for groups without rows, pass `Factor::from_indices`",
                stated.1, groups.1
            )));
        }
        let measured = arguments().find_map(|(argument, bound)| {
            let mut axes = argument.axes.iter().zip(&bound.shape);
            let length =
                axes.find_map(|(axis, &found)| found.filter(|_| axis.size == Some(size as u32)))?;
            Some((length, shape_of(bound)))
        });
        let unseen = || (0, format!("no data gives `{name}` a value"));
        let claim = groups.or(stated).or(measured).unwrap_or_else(unseen);
        self.values.resize(self.values.len().max(cell + 1), Vec::new());
        self.values[cell] = vec![claim.0 as f64];
        self.labels.push(labelled.map(|(labels, _)| labels));
        Ok(claim)
    }

    fn checked_shapes(&self, bound: &[Bound], claims: &[Claim]) -> Result<Vec<Vec<usize>>, Error> {
        let description = self.blueprint.description();
        let (graph, host) = (&description.density.graph, RoutineHost::new(self.blueprint.outside));
        let mut interpreter = self.interpreter(graph, &host);
        let mut shapes = Vec::new();
        for (argument, bound) in description.arguments.iter().zip(bound) {
            let lengths = argument.axes.iter().map(|axis| interpreter.value(axis.length) as i64);
            let wanted: Vec<i64> = lengths.collect();
            let differs = |&k: &usize| bound.shape[k].is_some_and(|n| n as i64 != wanted[k]);
            if let Some(axis) = (0..wanted.len()).find(differs).map(|k| &argument.axes[k]) {
                let spelled: Vec<&str> = argument.axes.iter().map(|axis| &*axis.text).collect();
                let mut message = match wanted[..] {
                    [length] => {
                        format!("the model takes the length `{}`, which is {length}", axis.text)
                    }
                    _ => format!("the model takes `[{}]`, which is {wanted:?}", spelled.join(", ")),
                };
                let mut joint = " because";
                for (size, (_, reason)) in description.sizes.iter().zip(claims) {
                    if graph.depends(axis.length, Binder::Array(size.cell)) {
                        message += &format!("{} {reason}", mem::replace(&mut joint, " and"));
                    }
                }
                return Err(Error::Data(format!("{}, but {message}", shape_of(bound))));
            }
            shapes.push(wanted.into_iter().map(|length| length.max(0) as usize).collect());
        }
        Ok(shapes)
    }

    /// An interpreter of any reading of the model, with the inputs in place.
    pub fn interpreter<'a>(&'a self, graph: &'a Graph, host: &'a RoutineHost) -> Interpreter<'a> {
        let mut interpreter = Interpreter::new(graph, host);
        for (array, described) in graph.arrays() {
            if let Home::Input(number) = described.home {
                interpreter.fill(array, self.values[number as usize].as_slice());
            }
        }
        interpreter
    }

    /// Names an element of an argument once its source is gone: `` `x[3][1]` ``.
    pub fn describe(&self, argument: usize, index: usize) -> String {
        let name = &self.blueprint.description().arguments[argument].name;
        let path = unravel(index, self.shapes[argument].iter().map(|&length| length.max(1)));
        format!("`{name}{}`", path.iter().map(|k| format!("[{k}]")).collect::<String>())
    }
}

fn shape_of(bound: &Bound) -> String {
    match bound.shape.iter().flatten().collect::<Vec<_>>()[..] {
        [length] => format!("{} has the length {length}", bound.subject()),
        ref shape => format!("{} has the shape {shape:?}", bound.subject()),
    }
}
