//! Where chains start.

use super::require;
use crate::Error;
use crate::sampler::{
    adapt::Landing,
    random::Generator,
    target::{Point, Target},
    vector::Vector,
};
use rand::RngExt;

/// Where chains start. By default every coordinate is uniform between -2 and 2 on the
/// unconstrained scale.
///
/// A sampler's `init` also takes what converts to this: `[("mu", 1.0), ("tau", 0.5)]` for scalars
/// by name, an array or a `Vec` of numbers for a position, and a reference to the result of
/// [`Pathfinder`](crate::Pathfinder) or of another approximation.
#[derive(Clone, Debug, Default)]
pub struct Init(Rule);

#[derive(Clone, Debug, Default)]
enum Rule {
    #[default]
    Random,
    Named(Vec<(String, Vec<f64>)>),
    Position(Vec<f64>),
    PerChain(Vec<Init>),
    /// At least one position, for the chains to take in turn.
    InTurn(Vec<Vec<f64>>),
}

impl Init {
    /// Starts the named parameters at these values, on the model's own scale, and the others at
    /// random. An array's elements go in order, last axis fastest.
    pub fn named<N: Into<String>, V: Into<Vec<f64>>>(
        values: impl IntoIterator<Item = (N, V)>,
    ) -> Self {
        Self(Rule::Named(values.into_iter().map(|(n, v)| (n.into(), v.into())).collect()))
    }

    /// Starts at this position on the unconstrained scale.
    pub fn position(position: impl Into<Vec<f64>>) -> Self {
        Self(Rule::Position(position.into()))
    }

    /// Gives each chain a start of its own.
    pub fn per_chain(starts: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self(Rule::PerChain(starts.into_iter().map(Into::into).collect()))
    }

    pub(crate) fn in_turn(positions: Vec<Vec<f64>>) -> Self {
        Self(Rule::InTurn(positions))
    }

    pub(crate) fn check(&self, chains: usize) -> Result<(), Error> {
        let Rule::PerChain(starts) = &self.0 else { return Ok(()) };
        let rule = format!("a list with one start for each of the {chains} chains");
        require(starts.len() == chains, "init", &rule, format!("a list of {}", starts.len()))?;
        starts.iter().try_for_each(|start| start.check(chains))
    }

    pub(super) fn is_random(&self) -> bool {
        matches!(self.0, Rule::Random)
    }

    pub(crate) fn of_chain<'a>(&'a self, chain: usize, landings: &'a [Landing]) -> Start<'a> {
        match &self.0 {
            Rule::Random if landings.is_empty() => Start::Random,
            Rule::Random => Start::Surveyed(&landings[chain % landings.len()]),
            Rule::Named(values) => Start::Named(values),
            Rule::Position(position) => Start::Position(position),
            Rule::InTurn(positions) => Start::Position(&positions[chain % positions.len()]),
            Rule::PerChain(starts) => starts[chain].of_chain(chain, landings),
        }
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Init {
    fn from(values: [(&str, f64); N]) -> Self {
        Self::named(values.map(|(name, value)| (name, [value])))
    }
}

impl<const N: usize> From<[(&str, Vec<f64>); N]> for Init {
    fn from(values: [(&str, Vec<f64>); N]) -> Self {
        Self::named(values)
    }
}

impl<const N: usize> From<[f64; N]> for Init {
    fn from(position: [f64; N]) -> Self {
        Self::position(position)
    }
}

impl From<Vec<f64>> for Init {
    fn from(position: Vec<f64>) -> Self {
        Self::position(position)
    }
}

/// Where one chain starts.
pub enum Start<'a> {
    Random,
    /// Random, for a sampler that has climbed from many such points.
    Surveyed(&'a Landing),
    Named(&'a [(String, Vec<f64>)]),
    Position(&'a [f64]),
}

/// How far from zero the random coordinates lie, in rounds of [`TRIES`]. Near zero suits densities
/// that overflow, and far from it those whose support is somewhere else.
const RADII: [f64; 6] = [2.0, 2.0, 0.5, 0.05, 10.0, 100.0];
const TRIES: usize = 50;

impl Start<'_> {
    pub fn is_random(&self) -> bool {
        matches!(self, Self::Random)
    }

    /// Finds a point where the log density and its gradient are finite, at centring 1.
    pub fn point(&self, target: &mut Target, rng: &mut Generator) -> Result<Point, Error> {
        let mut first = None;
        for radius in RADII.into_iter().flat_map(|radius| [radius; TRIES]) {
            let mut position = Vector::from_fn(target.dim, |_| rng.random_range(-radius..radius));
            target.structure.inspect(|model| model.guess_discrete(&mut position, radius, rng));
            self.impose(target, &mut position)?;
            let mut point = Point::at(position);
            target.evaluate(&mut point);
            if point.is_finite() || (!target.uses_gradient && point.log_density.is_finite()) {
                return Ok(point);
            }
            // The first failure is the one to explain: later ones may be overflows far from zero.
            if *first.get_or_insert(point).position == *self.fixed_position() {
                break;
            }
        }
        Err(self.failure(target, &first.expect("at least one point is tried")))
    }

    fn fixed_position(&self) -> &[f64] {
        if let Self::Position(position) = self { position } else { &[] }
    }

    fn impose(&self, target: &Target, position: &mut [f64]) -> Result<(), Error> {
        match (self, target.structure) {
            (Self::Random | Self::Surveyed(_), _) => Ok(()),
            (Self::Named(values), Some(structure)) => structure.unconstrain(values, position),
            (Self::Named(_), None) => Err(Error::Settings(
                "`init` gives values by name, but this density has no named parameters; \
                 give a position instead"
                    .to_owned(),
            )),
            (Self::Position(given), _) => {
                let rule = format!("a position of length {}", target.dim);
                let found = format!("of length {}", given.len());
                require(given.len() == target.dim, "init", &rule, found)?;
                given.iter().try_for_each(|x| require(x.is_finite(), "init", "finite", x))?;
                position.copy_from_slice(given);
                Ok(())
            }
        }
    }

    fn failure(&self, target: &Target, point: &Point) -> Error {
        let explained = target.structure.and_then(|structure| structure.explain(&point.position));
        let cause =
            explained.unwrap_or_else(|| match point.gradient.iter().position(|g| !g.is_finite()) {
                Some(i) if point.log_density.is_finite() => {
                    format!("the gradient is {} in coordinate {i}", point.gradient[i])
                }
                _ => format!("the log density is {}", point.log_density),
            });
        Error::Inference(match self {
            Self::Random => format!(
                "found no starting point in {} tries: {cause}. Check the model, or give a start \
                 with `init`",
                RADII.len() * TRIES
            ),
            _ => format!("cannot start from the values given to `init`: {cause}"),
        })
    }
}
