//! The slice of a generative program that one question needs, on the data that it is asked of.

use super::slice::{filling, inline, loaded, slice};
use crate::compiled::batch::is_unknown;
use crate::compiled::inputs::Inputs;
use crate::compiled::layout::Layout;
use crate::compiled::{RoutineHost, explain};
use crate::{Error, Role, VariableInfo};
use probity_autodiff::graph::{
    ArrayId, Binder, Generative, Home, Map, Program, Purpose, Remark, Rewriter, Rule, Set, Stage,
    Statement,
};
use std::sync::Arc;

/// The most draws in a batch: enough to hide the interpreter, and few enough to stay in the cache.
const MOST_LANES: usize = 256;
/// The most numbers that a batch should hold in its arrays: 32 MB.
const MOST_NUMBERS: usize = 1 << 22;

pub struct Task {
    pub program: Program,
    pub remarks: &'static [Remark],
    pub outside: &'static [u32],
    pub inputs: Arc<Inputs>,
    pub layout: Layout,
    /// The memory that the program still uses.
    pub live: Set<Binder>,
    /// The variables of the result.
    pub results: Vec<VariableInfo>,
    /// For each variable that is wanted, its first column in the result.
    targets: Vec<Option<usize>>,
    /// For each element of each parameter, its column in a draw if it has one.
    pub sources: Vec<Vec<Option<usize>>>,
    /// For each variable, the input whose unknown elements it fills.
    pub feeds: Vec<Option<ArrayId>>,
}

/// The generative program of the model that these are the inputs of.
pub fn generative(inputs: &Inputs) -> Result<&'static Generative, Error> {
    let description = inputs.blueprint.description();
    description.generative.as_ref().ok_or_else(|| {
        let name = &description.name;
        Error::Settings(format!(
            "the model `{name}` is too large to simulate or to split by observation"
        ))
    })
}

/// Applies a rule to a program's statements and to its measures.
pub fn rewrite<R: Rule>(program: &mut Program, rule: R) -> R {
    let (mut rewriter, graph) = (Rewriter::new(rule), &mut program.graph);
    program.block = rewriter.block(graph, &program.block);
    for axis in program.variables.iter_mut().flat_map(|variable| &mut variable.axes) {
        (axis.length, axis.first) =
            (rewriter.node(graph, axis.length), rewriter.node(graph, axis.first));
    }
    rewriter.rule
}

impl Task {
    /// A task that wants nothing yet. `program` is the generative one, or made from it.
    pub fn new(mut program: Program, inputs: Arc<Inputs>) -> Result<Self, Error> {
        let Generative { remarks, outside, .. } = generative(&inputs)?;
        let (counting, _) =
            filling(&program.graph, &program.block, &loaded(&program.graph, &program.measures()));
        let whole = std::mem::replace(&mut program.block, counting);
        let layout =
            Layout::new(&program, &inputs, explain::measure(&program, &inputs, &[], outside)?);
        program.block = whole;
        let (live, results, count) = (Set::default(), Vec::new(), remarks.len());
        let (targets, sources, feeds) =
            (vec![None; count], vec![Vec::new(); count], vec![None; count]);
        Ok(Self {
            program,
            remarks,
            outside,
            inputs,
            layout,
            live,
            results,
            targets,
            sources,
            feeds,
        })
    }

    /// The task on the data that a model was fitted to, which reads draws with this layout.
    pub fn fitted(inputs: &Arc<Inputs>, draws: &Layout, purpose: Purpose) -> Result<Self, Error> {
        let mut task = Self::new(generative(inputs)?.program.clone(), inputs.clone())?;
        for (own, columns) in task.parameters_in(draws) {
            task.sources[own] = draws.columns[columns].clone().map(Some).collect();
        }
        task.want(&[purpose], false)?;
        Ok(task)
    }

    /// The number of each parameter, here and in a draw.
    pub fn parameters_in(&self, draws: &Layout) -> Vec<(usize, usize)> {
        let pair = |(own, variable): (usize, &VariableInfo)| {
            let other = draws.variables.iter().position(|other| other.name == variable.name);
            Some((own, other.filter(|_| variable.role == Role::Parameter)?))
        };
        self.layout.variables.iter().enumerate().filter_map(pair).collect()
    }

    /// Keeps what the variables with these purposes need. With `fresh`, the elements of parameters
    /// that have no source are drawn from their priors.
    pub fn want(&mut self, purposes: &[Purpose], fresh: bool) -> Result<(), Error> {
        let switch = (generative(&self.inputs)?.fresh, self.program.graph.real(fresh.into()));
        rewrite(&mut self.program, Map::from_iter([switch]));
        self.results.clear();
        for &purpose in purposes {
            for number in (0..self.remarks.len()).filter(|&k| self.remarks[k].purpose == purpose) {
                self.targets[number] = Some(self.width());
                self.results.push(self.layout.variables[number].clone());
            }
        }
        self.trim();
        for (number, remark) in self.remarks.iter().enumerate() {
            let argument = remark.argument.filter(|_| remark.purpose == Purpose::Simulated);
            let has_gaps = |&k: &u32| self.inputs.values[k as usize].iter().any(|&x| is_unknown(x));
            self.feeds[number] = argument.filter(has_gaps).and_then(|k| self.live_input(k));
        }
        Ok(())
    }

    /// Keeps what it takes to draw the parameters from their priors.
    pub fn want_parameters(&mut self) -> Result<(), Error> {
        self.want(&[Purpose::Draw], true)?;
        self.results.clear();
        for (number, variable) in self.layout.variables.iter().enumerate() {
            self.targets[number] = (variable.role == Role::Parameter).then(|| self.width());
            self.results.extend(self.targets[number].map(|_| variable.clone()));
        }
        self.trim();
        Ok(())
    }

    /// Drops the statements that no wanted variable needs.
    fn trim(&mut self) {
        let Program { graph, block, .. } = &self.program;
        let is_wanted = |&array: &ArrayId| match graph.array(array).home {
            Home::Port(_, number) => self.targets[number as usize].is_some(),
            _ => false,
        };
        (self.program.block, self.live) =
            slice(graph, block, &|statement| statement.outputs().iter().any(is_wanted));
    }

    /// Computes the arrays that are about as long as the result where their elements are used.
    pub fn inline_long_arrays(&mut self) {
        let longest = self.results.iter().map(VariableInfo::size).max().unwrap_or(0);
        let arrays = self.lasting_arrays().into_iter();
        let long = arrays.filter(|&(_, size)| size >= longest / 2);
        let long = long.map(|(array, _)| array).collect();
        self.program.block = inline(&mut self.program.graph, &self.program.block, &long);
        self.trim();
    }

    /// The array of an input, if the task reads it.
    pub fn live_input(&self, number: u32) -> Option<ArrayId> {
        let mut arrays = self.program.graph.arrays();
        let (array, _) = arrays.find(|(_, array)| array.home == Home::Input(number))?;
        self.live.contains(&Binder::Array(array)).then_some(array)
    }

    /// The number of columns in the result.
    pub fn width(&self) -> usize {
        self.results.iter().map(VariableInfo::size).sum()
    }

    pub fn host<'r>(&self) -> RoutineHost<'r> {
        RoutineHost::new(self.inputs.blueprint.outside).renumbered(self.outside)
    }

    /// The parametric arrays that last through a run, and roughly how many elements each has.
    fn lasting_arrays(&self) -> Vec<(ArrayId, usize)> {
        let (graph, host) = (&self.program.graph, self.host());
        let mut interpreter = self.inputs.interpreter(graph, &host);
        let sized = |statement: &Statement| match *statement {
            Statement::Declare(array) if graph.array(array).stage == Stage::Parameter => Some((
                array,
                interpreter.values(&graph.array(array).shape).iter().product::<f64>() as usize,
            )),
            _ => None,
        };
        self.program.block.iter().filter_map(sized).collect()
    }

    /// How many draws to run at once. It depends on the task alone, so a seed fixes the result.
    pub fn lanes(&self) -> usize {
        let fed = self.feeds.iter().zip(&self.layout.columns).filter(|(feeds, _)| feeds.is_some());
        let held = self.lasting_arrays().into_iter().map(|(_, size)| size);
        let numbers: usize = held.chain(fed.map(|(_, columns)| columns.len())).sum();
        (MOST_NUMBERS / numbers.max(1)).clamp(1, MOST_LANES)
    }

    /// The column of a draw that holds an element of a parameter.
    pub fn source(&self, variable: usize, address: usize) -> Option<usize> {
        *self.sources[variable].get(address)?
    }

    /// The column of the result that takes an element of a variable.
    pub fn target(&self, variable: usize, address: usize) -> Option<usize> {
        let first = self.targets[variable]?;
        (address < self.layout.columns[variable].len()).then(|| first + address)
    }
}
