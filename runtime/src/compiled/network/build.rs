//! Makes a network: folds what is known, stores equal nodes once, and drops what no term reads.

use super::{Id, Network, Node, Operation};
use crate::compiled::Outside;
use probity_autodiff::Primitive::{self, Add, Mul, Neg, Sub};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// How far a term is taken apart. Shared operands could otherwise double its parts at each level.
const DEEPEST_SPLIT: usize = 8;

/// A value while a network is being made.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Known(f64),
    Node(Id),
    /// The result of something that has no scalar form, such as an ODE.
    Opaque,
}

/// A weighted sum of nodes.
#[derive(Default)]
pub struct Terms {
    weights: BTreeMap<Id, f64>,
    constant: f64,
    is_opaque: bool,
}

pub struct Builder {
    /// Its constants lie among the other nodes until it is finished.
    network: Network,
    constants: FxHashMap<Id, f64>,
    by_bits: FxHashMap<u64, Id>,
    /// A node for each hash. A collision only costs some sharing.
    by_hash: FxHashMap<u64, Id>,
    /// The operands that may still be added.
    room: usize,
}

impl Builder {
    pub fn new(leaves: usize, outside: Outside, room: usize) -> Self {
        let nodes = vec![Node { operation: Operation::Given, first: 0, end: 0 }; leaves];
        let (operands, given, terms, constants, by_bits, by_hash) = Default::default();
        let network = Network { nodes, operands, leaves, given, terms, outside };
        Self { network, constants, by_bits, by_hash, room }
    }

    /// Whether the network has grown too large, after which every new node is opaque.
    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    fn push(&mut self, operation: Operation, first: usize) -> Id {
        let (first, end) = (first as u32, self.network.operands.len() as u32);
        self.network.nodes.push(Node { operation, first, end });
        self.network.len() as Id - 1
    }

    fn id(&mut self, scalar: Scalar) -> Option<Id> {
        match scalar {
            Scalar::Node(id) => Some(id),
            Scalar::Opaque => None,
            Scalar::Known(value) => {
                Some(self.by_bits.get(&value.to_bits()).copied().unwrap_or_else(|| {
                    let id = self.push(Operation::Given, self.network.operands.len());
                    self.by_bits.insert(value.to_bits(), id);
                    self.constants.insert(id, value);
                    id
                }))
            }
        }
    }

    fn scalar(&self, id: Id) -> Scalar {
        self.constants.get(&id).map_or(Scalar::Node(id), |&value| Scalar::Known(value))
    }

    pub fn apply(&mut self, primitive: Primitive, operands: &[Scalar]) -> Scalar {
        self.node(Operation::Apply(primitive), operands)
    }

    pub fn node(&mut self, operation: Operation, operands: &[Scalar]) -> Scalar {
        use Scalar::Known;
        let known = |k: usize| if let Known(value) = operands[k] { value } else { f64::NAN };
        match (operation, operands) {
            _ if operands.iter().all(|operand| matches!(operand, Known(_))) => {
                return Known(operation.value(operands.len(), known, self.network.outside));
            }
            (Operation::Pick, &[Known(choice), ..]) => {
                return operands[Operation::picked(choice, operands.len())];
            }
            (Operation::Apply(Mul), &[Known(0.0), _] | &[_, Known(0.0)]) => return Known(0.0),
            (Operation::Apply(Mul), &[Known(1.0), other] | &[other, Known(1.0)])
            | (Operation::Apply(Add), &[Known(0.0), other])
            | (Operation::Apply(Add | Sub), &[other, Known(0.0)])
            | (Operation::Sum, &[other]) => return other,
            (Operation::Sum, _) if operands.contains(&Known(0.0)) => {
                let rest = operands.iter().copied().filter(|&operand| operand != Known(0.0));
                return self.node(operation, &Vec::from_iter(rest));
            }
            _ if self.is_full() || operands.contains(&Scalar::Opaque) => return Scalar::Opaque,
            _ => {}
        }
        let first = self.network.operands.len();
        for &operand in operands {
            let id = self.id(operand);
            self.network.operands.extend(id);
        }
        let own = (operation, &self.network.operands[first..]);
        let hash = FxBuildHasher.hash_one(own);
        if let Some(&same) =
            self.by_hash.get(&hash).filter(|&&id| self.network.node(id as usize) == own)
        {
            self.network.operands.truncate(first);
            return Scalar::Node(same);
        }
        self.room = self.room.saturating_sub(operands.len());
        let id = self.push(operation, first);
        self.by_hash.insert(hash, id);
        Scalar::Node(id)
    }

    /// Adds a term in parts, so that those that the rows share are computed once.
    pub fn add(&self, terms: &mut Terms, term: Scalar, weight: f64) {
        self.split(terms, term, weight, DEEPEST_SPLIT);
    }

    fn split(&self, terms: &mut Terms, term: Scalar, weight: f64, depth: usize) {
        let id = match term {
            Scalar::Known(value) => return terms.constant += weight * value,
            Scalar::Opaque => return terms.is_opaque = true,
            Scalar::Node(id) => id,
        };
        let mut part =
            |id: Id, factor: f64| self.split(terms, self.scalar(id), weight * factor, depth - 1);
        match self.network.node(id as usize) {
            _ if depth == 0 => *terms.weights.entry(id).or_default() += weight,
            (Operation::Sum | Operation::Apply(Add), parts) => {
                parts.iter().for_each(|&id| part(id, 1.0))
            }
            (Operation::Apply(Sub), &[a, b]) => {
                part(a, 1.0);
                part(b, -1.0);
            }
            (Operation::Apply(Neg), &[a]) => part(a, -1.0),
            (Operation::Apply(Mul), &[a, b] | &[b, a])
                if let Scalar::Known(factor) = self.scalar(a) =>
            {
                part(b, factor);
            }
            _ => *terms.weights.entry(id).or_default() += weight,
        }
    }

    /// A sum as one value.
    pub fn sum(&mut self, terms: Terms) -> Scalar {
        let start = if terms.is_opaque { Scalar::Opaque } else { Scalar::Known(terms.constant) };
        let weighted = |(id, weight)| self.apply(Mul, &[Scalar::Known(weight), Scalar::Node(id)]);
        let parts: Vec<Scalar> =
            [start].into_iter().chain(terms.weights.into_iter().map(weighted)).collect();
        self.node(Operation::Sum, &parts)
    }

    /// The network whose log density is `terms`, and the nodes of the `kept` values in it. `None` if
    /// any of those is opaque.
    pub fn finish(mut self, terms: Terms, kept: &[Scalar]) -> Option<(Network, Vec<Id>)> {
        let constant = self.id(Scalar::Known(terms.constant)).filter(|_| !terms.is_opaque)?;
        let kept: Vec<Id> = kept.iter().map(|&value| self.id(value)).collect::<Option<_>>()?;
        let terms: Vec<(Id, f64)> = terms.weights.into_iter().chain([(constant, 1.0)]).collect();
        let (old, leaves) = (&self.network, self.network.leaves);
        let mut is_live = vec![false; old.len()];
        is_live[..leaves].fill(true);
        kept.iter()
            .chain(terms.iter().map(|(id, _)| id))
            .for_each(|&id| is_live[id as usize] = true);
        for id in (leaves..old.len()).rev() {
            if is_live[id] {
                old.node(id).1.iter().for_each(|&operand| is_live[operand as usize] = true);
            }
        }
        let (given, computed): (Vec<usize>, Vec<usize>) = (0..old.len())
            .filter(|&id| is_live[id])
            .partition(|&id| old.node(id).0 == Operation::Given);
        let (mut numbers, mut new) = (vec![0; old.len()], Self::new(0, old.outside, 0));
        for &id in given.iter().chain(&computed) {
            let ((operation, operands), first) = (old.node(id), new.network.operands.len());
            new.network.operands.extend(operands.iter().map(|&operand| numbers[operand as usize]));
            numbers[id] = new.push(operation, first);
        }
        let value = |&id: &usize| self.constants.get(&(id as Id)).copied().unwrap_or(0.0);
        let given = given.iter().map(value).collect();
        let terms = terms.into_iter().map(|(id, weight)| (numbers[id as usize], weight)).collect();
        let kept = kept.into_iter().map(|id| numbers[id as usize]).collect();
        Some((Network { leaves, given, terms, ..new.network }, kept))
    }
}
