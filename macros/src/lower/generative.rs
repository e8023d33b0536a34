//! `Reading::Generative`: parameters come from a draw, and observations are scored and simulated.

use super::Lower;
use super::coordinates::Sampled;
use super::density::{Event, Stray, Unit};
use super::distribution::{Distribution, Form};
use super::shape::formula;
use super::value::{Operand, Tensor};
use crate::check::Outcome;
use probity_autodiff::Scalar;
use probity_autodiff::graph::{
    Array, ArrayId, Coordinates, Element, Graph, Home, Map, NodeId, Op, Purpose, Reduction, Remark,
    Role, Space, Stage, Statement, Traced, View,
};

/// What the reading gathers beside its program.
pub struct Notes {
    pub fresh: NodeId,
    /// By the number of the variable; those that are absent are plain parts of a draw.
    pub remarks: Map<usize, Remark>,
    /// The variable that has the first axes of an observed array, for each purpose.
    shared: Map<(ArrayId, usize, Purpose), usize>,
}

impl Notes {
    pub fn new(graph: &mut Graph) -> Self {
        let cell = graph.new_array(Array::new("fresh", Vec::new(), Stage::Parameter));
        Self {
            fresh: graph.load(cell, Vec::new()),
            remarks: Map::default(),
            shared: Map::default(),
        }
    }
}

/// Where the elements of an outcome are reported.
#[derive(Clone)]
enum Place {
    /// At this index of an array's first axes, so that all the statements on it fill one variable.
    Within(ArrayId, Vec<NodeId>),
    /// By the enclosing loops, then at this index of this shape.
    ByLoops(Vec<NodeId>, Vec<NodeId>),
}

impl<'a> Lower<'a> {
    fn notes(&mut self) -> &mut Notes {
        self.notes.get_or_insert_with(|| Notes::new(&mut self.builder.graph))
    }

    /// One outcome of a prior: the one in the draw, `x`, or else a random one.
    pub(super) fn read_back(
        &mut self,
        name: &str,
        distribution: &Distribution<'a>,
        x: &Operand,
        unit: Unit<'_>,
    ) -> Outcome<Sampled> {
        let (prior, seen) = match &distribution.form {
            Form::Given(base, data) => (&**base, Some(self.pick(data, 0, unit)?)),
            _ => (distribution, None),
        };
        let shape = self.graph().shape(&x.view);
        let size = shape.first().copied().unwrap_or_else(|| self.graph().int(1));
        let constraint = self.constraint(prior, unit, size)?;
        let drawn = self.simulated(prior, std::slice::from_ref(&shape), unit);
        let number =
            self.variables.iter().position(|v| v.name == name && v.role == Role::Parameter);
        let number = number.unwrap_or_default();
        // That a parameter has coordinates is how `let x: [f64; n];` is known to have had a prior.
        let (position, count) = (self.variables[number].array, self.graph().int(0));
        self.coordinates.push(Coordinates {
            position,
            centring: None,
            count,
            name: name.to_owned(),
            space: Space::Real,
        });
        let obstacle = drawn.is_none().then(|| self.statement.located());
        let remark = self.notes().remarks.entry(number).or_default();
        remark.joint_axes = remark.joint_axes.max(shape.len());
        remark.obstacle = remark.obstacle.take().or(obstacle);
        let fresh = self.notes().fresh;
        let mut value = formula(self.graph(), &shape, |graph, index| {
            let given = graph.at(&x.view, index);
            let Some(drawn) = &drawn else { return given };
            let (is_given, may_draw) = (graph.equal(given, given), graph.as_bool(fresh));
            let (is_absent, drawn) = (graph.not(is_given), graph.at(&drawn[0], index));
            let is_wanted = graph.and(may_draw, is_absent);
            graph.select(is_wanted, drawn, given)
        });
        if let Some(data) = seen {
            let event = std::slice::from_ref(&data);
            let density = self.ln_density(prior, event, unit, Stray::Refused)?;
            self.report(event, density, drawn);
            let present = self.presence(&data)?;
            value.element = self.graph().select(present, data.node(), value.element);
        }
        let zero = self.graph().real(0.0);
        Ok(Sampled { value, term: Traced(zero), parts: [zero; 2], constraint })
    }

    /// One observation, whose log density is known.
    pub(super) fn observe(
        &mut self,
        distribution: &Distribution<'a>,
        event: Event<'_>,
        unit: Unit<'_>,
        density: Traced,
    ) {
        let shapes: Vec<_> = event.iter().map(|x| self.builder.graph.shape(&x.view)).collect();
        let drawn = self.simulated(distribution, &shapes, unit);
        self.report(event, density, drawn);
    }

    fn report(&mut self, event: Event<'_>, density: Traced, drawn: Option<Vec<View>>) {
        let (guard, nan) = (self.guard, self.graph().real(f64::NAN));
        let (mut names, mut term_place) = (Vec::new(), Place::ByLoops(Vec::new(), Vec::new()));
        let mut present = self.graph().bool(false);
        let obstacle = drawn.is_none().then(|| self.statement.located());
        for (k, x) in event.iter().enumerate() {
            let shape = self.graph().shape(&x.view);
            let (axes, index) = self.graph().axes(&shape);
            let element = self.graph().at(&x.view, &index);
            let place = self.array_behind(x, element);
            let place = place.unwrap_or_else(|| Place::ByLoops(shape.clone(), index.clone()));
            let name = self.outcome_name(x, &place);
            if let (Place::Within(array, at), [_]) = (&place, event)
                && at.ends_with(&index)
                && self.graph().array(*array).shape.ends_with(&shape)
            {
                term_place = Place::Within(*array, at[..at.len() - index.len()].to_vec());
            }
            let simulated = drawn.as_ref().map_or(nan, |drawn| self.graph().at(&drawn[k], &index));
            for (purpose, holds, value) in [
                (Purpose::Seen, guard.of_data, element),
                (Purpose::Simulated, guard.full, simulated),
            ] {
                let (number, write) =
                    self.reporting(&name, purpose, x.element, &place, holds, value);
                self.builder.push(write.inside(&axes));
                if let (Purpose::Simulated, Some(remark)) =
                    (purpose, self.notes().remarks.get_mut(&number))
                {
                    remark.obstacle = remark.obstacle.take().or(obstacle.clone());
                }
            }
            let any = self.has_any(x);
            present = self.graph().or(present, any);
            names.push(name);
        }
        let (holds, term) =
            (self.graph().and(guard.of_data, present), self.graph().masked(guard.full, density.0));
        let (_, write) = self.reporting(
            &names.join("_"),
            Purpose::Likelihood,
            Element::F64,
            &term_place,
            holds,
            term,
        );
        self.builder.push(write);
    }

    /// Whether any element of an outcome is there.
    fn has_any(&mut self, x: &Operand) -> NodeId {
        if !x.optional {
            return self.graph().bool(true);
        }
        let count =
            |x: Traced| Traced::select(x.equals(x), Traced::constant(1.0), Traced::constant(0.0));
        let found = super::array::reduced(self.graph(), Reduction::Sum, &x.view, count);
        self.graph().as_bool(found.0)
    }

    /// The place in lasting data that `element` of `x` is loaded from, if it is no more than that.
    fn array_behind(&mut self, x: &Operand, element: NodeId) -> Option<Place> {
        let graph = &self.builder.graph;
        let is_load = |node: NodeId| matches!(graph.op(node), Op::Load(_));
        let load = graph
            .reachable(&[element], &|node| !is_load(node))
            .into_iter()
            .find(|&node| is_load(node))?;
        let Op::Load(array) = graph.op(load) else { return None };
        let (index, is_flag) =
            (graph.operands(load).to_vec(), graph.array(array).range.high <= 1.0);
        let typed =
            self.converted(&Tensor { optional: x.optional, ..Tensor::real(load) }, x.element);
        let whole = self.graph().view(array);
        let is_same = typed.node() == element && (x.element != Element::Bool || is_flag);
        (is_same && self.builder.depth_of_view(&whole) == 0).then_some(Place::Within(array, index))
    }

    fn argument_number(&self, place: &Place) -> Option<u32> {
        let Place::Within(array, _) = place else { return None };
        let Home::Input(number) = self.builder.graph.array(*array).home else { return None };
        ((number as usize) < self.arguments.len()).then_some(number)
    }

    /// The argument's name, or one made of the words that spell the outcome: `y_ln` for `y[i].ln()`.
    fn outcome_name(&self, x: &Operand, place: &Place) -> String {
        if let Some(number) = self.argument_number(place) {
            return self.arguments[number as usize].name.trim_start_matches("r#").to_owned();
        }
        let mut words = x.source.names();
        words.retain(|word| {
            self.scope.find(word).is_none_or(|bound| !bound.parents.borrow().is_empty())
        });
        words.sort_by_key(|word| word.span().start());
        words.truncate(if matches!(place, Place::Within(..)) { 1 } else { usize::MAX });
        let words: Vec<String> = words.iter().map(ToString::to_string).collect();
        format!(
            "{}{}",
            self.prefix,
            if words.is_empty() { "observed".to_owned() } else { words.join("_") }
        )
    }

    /// The number of an outcome's variable, and the write that gives it `value` where `holds`.
    fn reporting(
        &mut self,
        name: &str,
        purpose: Purpose,
        element: Element,
        place: &Place,
        holds: NodeId,
        value: NodeId,
    ) -> (usize, Statement) {
        let next = self.variables.len();
        let (number, loops, shape, index) = match place.clone() {
            Place::Within(array, index) => {
                let number =
                    *self.notes().shared.entry((array, index.len(), purpose)).or_insert(next);
                (number, Vec::new(), self.graph().array(array).shape[..index.len()].to_vec(), index)
            }
            Place::ByLoops(shape, index) => (next, self.builder.loops_below(0), shape, index),
        };
        let mut prefix = Vec::new();
        if number == next {
            let name = self.untaken(name, purpose);
            prefix = self.new_variable(name, Role::Observed, element, &loops, &shape).prefix;
            let remark =
                Remark { purpose, argument: self.argument_number(place), ..Remark::default() };
            self.notes().remarks.insert(number, remark);
        }
        let (array, graph) = (self.variables[number].array, &mut self.builder.graph);
        let (value, nan) = (graph.as_real(value), graph.real(f64::NAN));
        (number, Statement::set(array, [prefix, index].concat(), graph.select(holds, value, nan)))
    }

    /// The name, with a number after it if a result would otherwise have it twice.
    fn untaken(&mut self, name: &str, purpose: Purpose) -> String {
        let remarks = self.notes().remarks.clone();
        let shares = |k: usize| {
            remarks.get(&k).is_none_or(|other| [purpose, Purpose::Draw].contains(&other.purpose))
        };
        let is_taken = |name: &str| {
            self.variables.iter().enumerate().any(|(k, v)| v.name == name && shares(k))
        };
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.to_owned())
            .chain(numbered)
            .find(|name| !is_taken(name))
            .unwrap_or_default()
    }
}
