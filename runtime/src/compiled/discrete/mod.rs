//! A model's discrete parameters, and the sum over them where that is cheap.
//!
//! Their coordinates come last in a position. Where they are summed out, samplers see only the
//! coordinates before them, and each draw takes them from their exact conditional.

mod grouped;
mod marginal;
mod parameters;

pub(super) use marginal::Marginal;
pub(crate) use parameters::{Conditionals, Parameter, Simplex};

use super::RoutineHost;
use super::inputs::Inputs;
use super::layout::Layout;
use super::session::Session;
use grouped::Grouped;
use probity_autodiff::graph::{Port, Space};
use rand::{Rng, RngExt};

/// So few joint values are always worth a gradient each.
const FEW: f64 = 4.0;
/// The most nanoseconds that a gradient may take, where it takes one for each joint value.
const MOST_COST: f64 = 2e6;

/// The values that one discrete coordinate may take.
#[derive(Clone, Copy)]
pub struct Support {
    pub lowest: f64,
    /// How many there are, from `lowest` up. Either may be infinite.
    pub count: f64,
}

/// The number of joint values of some coordinates.
fn combinations(supports: impl IntoIterator<Item = Support>) -> f64 {
    supports.into_iter().map(|support| support.count).product()
}

/// The joint value with this number.
fn combination(
    supports: impl IntoIterator<Item = Support>,
    mut number: usize,
) -> impl Iterator<Item = f64> {
    supports.into_iter().map(move |Support { lowest, count }| {
        let own = number % count as usize;
        number /= count as usize;
        lowest + own as f64
    })
}

enum Sum {
    /// The emitted code runs once for each joint value.
    Joint,
    Grouped(Grouped),
}

pub struct Discrete {
    /// The coordinates before the discrete ones.
    pub continuous: usize,
    pub supports: Vec<Support>,
    sum: Option<Sum>,
}

impl Discrete {
    /// `cost` is that of one gradient of the emitted code.
    pub(super) fn new(inputs: &Inputs, layout: &Layout, cost: f64) -> Self {
        let (program, dim) = (&inputs.blueprint.description().density, layout.dim());
        let first = program.coordinates.iter().position(|span| span.space == Space::Whole);
        let continuous = first.map_or(dim, |span| layout.coordinates[span].start);
        if continuous == dim {
            return Self { continuous, supports: Vec::new(), sum: None };
        }
        let host = RoutineHost::new(inputs.blueprint.outside);
        let mut session = Session::new(program, inputs, layout, &host);
        session.run();
        let [lower, upper] = [Port::Lower, Port::Upper].map(|port| {
            let mut ends = vec![0.0; dim];
            session.collect(port, &mut ends);
            ends
        });
        let support =
            |k: usize| Support { lowest: lower[k], count: (upper[k] - lower[k] + 1.0).max(1.0) };
        let supports: Vec<Support> = (continuous..dim).map(support).collect();
        let count = combinations(supports.iter().copied());
        let grouped = (count > FEW).then(|| Grouped::new(inputs, layout, &supports)).flatten();
        let is_cheap = count <= FEW || count * cost.max(10.0) <= MOST_COST;
        let sum = grouped.map(Sum::Grouped).or(is_cheap.then_some(Sum::Joint));
        Self { continuous, supports, sum }
    }

    pub fn is_summed(&self) -> bool {
        self.sum.is_some()
    }

    /// The cost of a gradient that samplers see, from that of the emitted code.
    pub(super) fn cost(&self, joint: f64) -> f64 {
        match &self.sum {
            None => joint,
            Some(Sum::Joint) => joint * combinations(self.supports.iter().copied()),
            Some(Sum::Grouped(grouped)) => grouped.cost(),
        }
    }

    /// A position with every coordinate, from one that may lack the discrete ones.
    pub(super) fn completed(&self, position: &[f64]) -> Vec<f64> {
        let lacking = &self.supports[position.len() - self.continuous..];
        position.iter().copied().chain(lacking.iter().map(|support| support.lowest)).collect()
    }

    /// Gives the discrete coordinates of a position, if it has any, values to start from. Those
    /// without an end all go equally far, since latent counts often have to exceed observed ones.
    pub fn guess(&self, position: &mut [f64], radius: f64, rng: &mut dyn Rng) {
        let mut far = None;
        for (value, &Support { lowest, count }) in
            position[self.continuous..].iter_mut().zip(&self.supports)
        {
            let far = *far
                .get_or_insert_with(|| rng.random_range(0.0..(2.0 * radius).min(15.0)).exp_m1());
            let offset = if count < 1e15 { count * rng.random::<f64>() } else { far };
            *value = if lowest > -1e15 { lowest + offset.floor() } else { value.round() };
        }
    }
}
