//! Gives every parameter of a model its update, once for all chains.

use super::conditional::Custom;
use super::site::{MOST_VALUES, Site};
use super::sweep::{Scheme, Step};
use super::{Choice, Gibbs, Update};
use crate::Error;
use crate::compiled::{Compiled, Conditionals, Parameter, Scratch, Support};
use crate::sampler::chain::{Algorithm, Course};
use crate::sampler::random::generator;
use crate::text::{quoted, suggest};
use rand::RngExt;
use std::sync::Arc;

const WARMUP: usize = 1000;

pub fn course(gibbs: &Gibbs, compiled: Option<&Compiled>, dim: usize) -> Result<Course, Error> {
    let mut planner = Planner::new(compiled, dim);
    let positions =
        || (0..dim).map(|k| Parameter { name: format!("x[{k}]"), coordinates: vec![k] });
    let all = compiled.map_or_else(|| positions().collect(), Compiled::parameters);
    let (mut rest, mut blocks) = (Vec::from_iter(&all), Vec::new());
    for (names, choice) in &gibbs.blocks {
        let mut members = Vec::new();
        for name in names {
            members.extend(take(name, &all, &mut rest)?);
        }
        blocks.push((members, Some(choice)));
    }
    blocks.push((rest, None));
    let needs = |(members, choice): &(Vec<&Parameter>, Option<&Choice>)| match choice {
        Some(Choice::Update(Update::Metropolis(sampler))) => {
            sampler.default_warmup(coordinates(members).len())
        }
        _ => 0,
    };
    let warmup = gibbs.settings.warmup.unwrap_or(blocks.iter().map(needs).fold(WARMUP, usize::max));
    for (members, choice) in blocks.iter().filter(|(members, _)| !coordinates(members).is_empty()) {
        planner.block(members, *choice, warmup)?;
    }
    let Planner { dim, conditionals, steps, labels, .. } = planner;
    let label = |(how, names): &(&str, Vec<String>)| format!("{how}: {}", names.join(", "));
    let name = format!("Gibbs ({})", Vec::from_iter(labels.iter().map(label)).join("; "));
    let conditionals = conditionals.map(|(conditionals, _)| Arc::new(conditionals));
    let (settings, continuous) = (gibbs.settings.clone(), planner.continuous);
    let algorithm = Box::new(Scheme { settings, warmup, continuous, conditionals, steps });
    Ok(Course { algorithm, name, dim })
}

fn coordinates(members: &[&Parameter]) -> Vec<usize> {
    members.iter().flat_map(|parameter| &parameter.coordinates).copied().collect()
}

/// `x`, for the coordinate `x[3]` of a density without names.
fn stem(parameter: &Parameter) -> &str {
    parameter.name.split('[').next().unwrap_or_default()
}

/// Takes what a block names out of the parameters that are in none yet.
fn take<'a>(
    name: &str,
    all: &[Parameter],
    rest: &mut Vec<&'a Parameter>,
) -> Result<Vec<&'a Parameter>, Error> {
    let is_meant = |parameter: &Parameter| parameter.name == name || stem(parameter) == name;
    let taken: Vec<_> = rest.extract_if(.., |parameter| is_meant(parameter)).collect();
    let fault = match all.iter().filter(|parameter| is_meant(parameter)).count() {
        0 => {
            let advice = suggest(name, all.iter().map(|parameter| &*parameter.name));
            format!(
                "a block names {}, which is not a parameter of the model; {advice}",
                quoted(name)
            )
        }
        count if count > taken.len() => format!("`{name}` is in two blocks; give it one update"),
        _ => return Ok(taken),
    };
    Err(Error::Settings(fault))
}

struct Planner<'a> {
    dim: usize,
    continuous: usize,
    supports: &'a [Support],
    /// With the values at an arbitrary position, which shows the forms of the conditionals.
    conditionals: Option<(Conditionals, Scratch)>,
    steps: Vec<Step>,
    /// The names of the parameters that get each kind of update.
    labels: Vec<(&'static str, Vec<String>)>,
}

impl<'a> Planner<'a> {
    fn new(compiled: Option<&'a Compiled>, dim: usize) -> Self {
        let discrete = compiled.map(Compiled::discrete);
        let (continuous, supports) =
            discrete.map_or((dim, &[][..]), |own| (own.continuous, &own.supports));
        let dim = continuous + supports.len();
        let probed = |conditionals: Conditionals| {
            let (mut rng, mut scratch) = (generator(0, 0), conditionals.local.scratch());
            let mut position: Vec<f64> = (0..dim).map(|_| rng.random_range(-1.0..1.0)).collect();
            discrete.inspect(|discrete| discrete.guess(&mut position, 2.0, &mut rng));
            conditionals.local.follow(&position, &mut scratch);
            (conditionals, scratch)
        };
        let conditionals = compiled.and_then(Compiled::conditionals).map(probed);
        Self { dim, continuous, supports, conditionals, steps: Vec::new(), labels: Vec::new() }
    }

    fn label(&mut self, how: &'static str, parameter: &Parameter) {
        let at = self.labels.iter().position(|(other, _)| *other == how).unwrap_or_else(|| {
            self.labels.push((how, Vec::new()));
            self.labels.len() - 1
        });
        let names = &mut self.labels[at].1;
        if names.last().is_none_or(|last| last != stem(parameter)) {
            names.push(stem(parameter).to_owned());
        }
    }

    fn block(
        &mut self,
        members: &[&Parameter],
        choice: Option<&Choice>,
        warmup: usize,
    ) -> Result<(), Error> {
        let coordinates = coordinates(members);
        let algorithm: Box<dyn Algorithm> = match choice {
            Some(Choice::Update(Update::Nuts(sampler))) => Box::new(sampler.clone().warmup(warmup)),
            Some(Choice::Update(Update::Hmc(sampler))) => Box::new(sampler.clone().warmup(warmup)),
            Some(Choice::Update(Update::Metropolis(sampler))) => {
                Box::new(sampler.clone().warmup(warmup))
            }
            Some(Choice::Update(update)) => return self.sites(members, Some(update)),
            None => return self.sites(members, None),
            Some(Choice::Conditional(draw)) => {
                members.iter().for_each(|parameter| self.label("your conditional", parameter));
                let (name, draw) = (members[0].name.clone(), draw.clone());
                self.steps.push(Step::Custom(Custom { name, coordinates, draw }));
                return Ok(());
            }
        };
        for parameter in members {
            if parameter.coordinates.iter().any(|&coordinate| coordinate >= self.continuous) {
                let (name, sampler) = (&parameter.name, algorithm.name());
                return Err(Error::Settings(format!(
                    "`{name}` is discrete, so {sampler} cannot move it; leave it out of the block"
                )));
            }
            self.label(algorithm.name(), parameter);
        }
        algorithm.check(coordinates.len())?;
        self.steps.push(Step::Block(coordinates, algorithm));
        Ok(())
    }

    /// One site after another, by this update or by the best.
    fn sites(&mut self, members: &[&Parameter], update: Option<&Update>) -> Result<(), Error> {
        let mut sites = Vec::new();
        for parameter in members {
            let mut pending = parameter.coordinates.as_slice();
            while let Some(&coordinate) = pending.first() {
                let support = coordinate.checked_sub(self.continuous).map(|k| self.supports[k]);
                let listed = |most: f64| {
                    support
                        .filter(|own| own.count <= most)
                        .map(|own| Site::Enumerated(coordinate, own))
                };
                let refusal = |reason: &str| {
                    Error::Settings(format!(
                        "`{}` {reason}; use `Update::Slice`, or leave it out of the blocks",
                        parameter.name
                    ))
                };
                let sliced = Site::Sliced(coordinate);
                let site = match update {
                    Some(Update::Conjugate) => self
                        .conjugate(coordinate)
                        .ok_or_else(|| refusal("has no conjugate conditional"))?,
                    Some(Update::Enumeration) => {
                        listed(1e7).ok_or_else(|| refusal("has too many values to list"))?
                    }
                    Some(_) => sliced,
                    None => {
                        listed(MOST_VALUES).or_else(|| self.conjugate(coordinate)).unwrap_or(sliced)
                    }
                };
                self.label(site.label(), parameter);
                pending = &pending[site.coordinates().len()..];
                sites.push(site);
            }
        }
        self.steps.push(Step::Sites(sites.into()));
        Ok(())
    }

    fn conjugate(&mut self, coordinate: usize) -> Option<Site> {
        let (Conditionals { local, simplexes }, scratch) =
            self.conditionals.as_mut().filter(|_| coordinate < self.continuous)?;
        if let Ok(found) =
            simplexes.binary_search_by_key(&coordinate, |simplex| simplex.coordinates.start)
        {
            let mut elements = simplexes[found].elements.iter();
            let is_dirichlet = elements
                .all(|&element| local.concentration(coordinate, element, scratch).is_some());
            return is_dirichlet.then(|| Site::Dirichlet(simplexes[found].clone()));
        }
        local.conjugate(coordinate, scratch).map(|_| Site::Conjugate(coordinate))
    }
}
