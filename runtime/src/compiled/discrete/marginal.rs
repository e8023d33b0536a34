//! One chain's evaluator of a density whose discrete parameters are summed out.

use super::grouped::Grouped;
use super::{Discrete, Sum, combination, combinations};
use crate::sampler::random::choose;
use crate::{Evaluator, Part, Standardised};
use rand::Rng;

pub struct Marginal<'a, E> {
    discrete: &'a Discrete,
    grouped: Option<&'a Grouped>,
    /// Of the density with every coordinate, which `position` and `gradient` have too.
    joint: E,
    position: Vec<f64>,
    gradient: Vec<f64>,
    /// The value and the adjoint of each node of the grouped sum.
    values: Vec<f64>,
    adjoints: Vec<f64>,
    ln_weights: Vec<f64>,
}

impl<'a, E: Evaluator> Marginal<'a, E> {
    pub fn new(discrete: &'a Discrete, joint: E) -> Self {
        let grouped = match &discrete.sum {
            Some(Sum::Grouped(grouped)) => Some(grouped),
            _ => None,
        };
        let zeros = vec![0.0; discrete.continuous];
        let position = discrete.completed(&zeros);
        let values = grouped.map_or(Vec::new(), |grouped| grouped.network.memory());
        let (gradient, adjoints, ln_weights) = (position.clone(), values.clone(), Vec::new());
        let mut marginal =
            Self { discrete, grouped, joint, position, gradient, values, adjoints, ln_weights };
        marginal.set_centring(&vec![1.0; zeros.len()], &zeros);
        marginal
    }

    fn assign(&mut self, number: usize) {
        let values = combination(self.discrete.supports.iter().copied(), number);
        self.position[self.discrete.continuous..]
            .iter_mut()
            .zip(values)
            .for_each(|(at, value)| *at = value);
    }

    /// The sum by the emitted code, with its gradient unless that slice is empty. It leaves the
    /// log density of each joint value in `ln_weights`.
    fn sum_jointly(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.position[..position.len()].copy_from_slice(position);
        self.ln_weights.clear();
        gradient.fill(0.0);
        let (mut top, mut total) = (f64::MIN, 0.0);
        for number in 0..combinations(self.discrete.supports.iter().copied()) as usize {
            self.assign(number);
            let ln_weight = match gradient.is_empty() {
                true => self.joint.log_density_alone(&self.position, &mut self.gradient),
                false => self.joint.log_density(&self.position, &mut self.gradient),
            };
            self.ln_weights.push(ln_weight);
            let higher = top.max(ln_weight);
            let (kept, weight) = ((top - higher).exp(), (ln_weight - higher).exp());
            // The gradient of an impossible value is unspecified.
            if weight != 0.0 {
                (top, total) = (higher, total * kept + weight);
                gradient
                    .iter_mut()
                    .zip(&self.gradient)
                    .for_each(|(sum, own)| *sum = *sum * kept + weight * own);
            }
        }
        gradient.iter_mut().for_each(|sum| *sum /= total);
        (top + total.ln()).max(f64::NEG_INFINITY)
    }
}

impl<E: Evaluator> Evaluator for Marginal<'_, E> {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let Some(Grouped { network, .. }) = self.grouped else {
            return self.sum_jointly(position, gradient);
        };
        let log_density = self.log_density_alone(position, gradient);
        network.differentiate(&self.values, &mut self.adjoints);
        gradient.copy_from_slice(&self.adjoints[..position.len()]);
        log_density
    }

    fn log_density_alone(&mut self, position: &[f64], _: &mut [f64]) -> f64 {
        let Some(Grouped { network, .. }) = self.grouped else {
            return self.sum_jointly(position, &mut []);
        };
        self.values[..position.len()].copy_from_slice(position);
        network.evaluate(&mut self.values)
    }

    fn log_density_part(&mut self, part: Part, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.assign(0);
        self.position[..position.len()].copy_from_slice(position);
        let value = self.joint.log_density_part(part, &self.position, &mut self.gradient);
        gradient.copy_from_slice(&self.gradient[..position.len()]);
        if part == Part::Prior { f64::NAN } else { value }
    }

    fn values(&mut self, position: &[f64], rng: &mut dyn Rng, values: &mut [f64]) {
        self.log_density_alone(position, &mut []);
        self.position[..position.len()].copy_from_slice(position);
        if let Some(Grouped { groups, weights, .. }) = self.grouped {
            for group in groups {
                self.ln_weights.clear();
                self.ln_weights.extend(
                    weights[group.weights.clone()].iter().map(|&id| self.values[id as usize]),
                );
                let supports = group.members.iter().map(|&member| self.discrete.supports[member]);
                let chosen = combination(supports, choose(&mut self.ln_weights, rng));
                for (member, value) in group.members.iter().zip(chosen) {
                    self.position[position.len() + member] = value;
                }
            }
        } else {
            let chosen = choose(&mut self.ln_weights, rng);
            self.assign(chosen);
        }
        self.joint.values(&self.position, rng, values);
    }

    fn set_centring(&mut self, centring: &[f64], anchors: &[f64]) {
        let (centring, anchors) =
            (self.discrete.completed(centring), self.discrete.completed(anchors));
        self.joint.set_centring(&centring, &anchors);
        if let Some(Grouped { network, .. }) =
            self.grouped.filter(|own| own.network.leaves > centring.len())
        {
            self.values[centring.len()..network.leaves]
                .copy_from_slice(&[centring, anchors].concat());
        }
    }

    fn standardise(&mut self, position: &[f64], parts: Standardised<'_>) {
        // No prior after a discrete parameter is centred, so its value changes nothing here.
        self.position[..position.len()].copy_from_slice(position);
        self.joint.standardise(&self.position, parts);
    }

    fn failed_solves(&self) -> u64 {
        self.joint.failed_solves()
    }
}
