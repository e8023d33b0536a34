//! The part of a network that each coordinate reaches, so that an update computes nothing else.

use super::conjugate::Form;
use super::{Id, Network, total};

/// The most nodes that all coordinates may reach together, beyond a few times the network. Where
/// every term reads every coordinate, the emitted code is the faster way to its conditionals.
const MOST_REACH: usize = 20_000_000;

/// What depends on one coordinate.
pub(super) struct Reach {
    /// In the order of their computation.
    pub nodes: Vec<Id>,
    pub terms: Vec<(Id, f64)>,
}

/// A network whose leaves are the coordinates, ready for changes to one at a time.
pub struct Local {
    pub(super) network: Network,
    pub(super) reach: Vec<Reach>,
}

/// One chain's values of all nodes.
pub struct Scratch {
    pub(super) values: Vec<f64>,
    /// For the nodes that have a form, one more than its place among `forms`; otherwise zero.
    pub(super) places: Vec<u32>,
    pub(super) forms: Vec<Option<Form>>,
}

impl Local {
    pub fn new(network: Network) -> Option<Self> {
        let mut users = vec![Vec::new(); network.len()];
        for id in 0..network.len() {
            network.node(id).1.iter().for_each(|&operand| users[operand as usize].push(id as Id));
        }
        let mut weights = vec![None; network.len()];
        network.terms.iter().for_each(|&(term, weight)| weights[term as usize] = Some(weight));
        let (mut seen_by, mut room) =
            (vec![Id::MAX; network.len()], MOST_REACH + 8 * network.len());
        let reach = |leaf: Id| {
            let (mut nodes, mut pending) = (Vec::new(), vec![leaf]);
            while let Some(id) = pending.pop() {
                for &user in &users[id as usize] {
                    if std::mem::replace(&mut seen_by[user as usize], leaf) != leaf {
                        nodes.push(user);
                        pending.push(user);
                    }
                }
            }
            nodes.sort_unstable();
            room = room.checked_sub(nodes.len())?;
            let term = |&id: &Id| Some((id, weights[id as usize]?));
            Some(Reach { terms: [leaf].iter().chain(&nodes).filter_map(term).collect(), nodes })
        };
        let reach = (0..network.leaves as Id).map(reach).collect::<Option<_>>()?;
        Some(Self { network, reach })
    }

    pub fn scratch(&self) -> Scratch {
        let mut values = self.network.memory();
        values[..self.network.leaves].fill(f64::NAN);
        Scratch { values, places: vec![0; self.network.len()], forms: Vec::new() }
    }

    /// Brings all nodes up to date with a position that may have changed anywhere.
    pub fn follow(&self, position: &[f64], Scratch { values, .. }: &mut Scratch) {
        if values[..position.len()] != *position {
            values[..position.len()].copy_from_slice(position);
            self.network.evaluate(values);
        }
    }

    /// Changes one coordinate, and returns the sum of the terms that it touches.
    pub fn set(&self, coordinate: usize, value: f64, Scratch { values, .. }: &mut Scratch) -> f64 {
        let Reach { nodes, terms } = &self.reach[coordinate];
        if std::mem::replace(&mut values[coordinate], value) != value {
            nodes.iter().for_each(|&id| self.network.compute(id as usize, values));
        }
        total(terms, values)
    }
}
