//! Sums discrete coordinates out in groups that share no term, such as one label for each row.

use super::{Support, combination, combinations};
use crate::compiled::inputs::Inputs;
use crate::compiled::layout::Layout;
use crate::compiled::network::{Builder, Id, Network, Operation, Scalar, Terms, unroll};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most operands in the network of a sum, whose gradient then takes a few milliseconds.
const MOST_OPERANDS: usize = 500_000;
/// The most nodes that are copied in making it.
const MOST_COPIES: f64 = 5e6;
const NANOSECONDS_FOR_A_NODE: f64 = 10.0;

/// Discrete coordinates that are summed out together.
pub struct Group {
    /// Counted from the first discrete coordinate.
    pub members: Vec<usize>,
    /// Where its joint values lie among the [`Grouped::weights`].
    pub weights: Range<usize>,
}

pub struct Grouped {
    /// The density with the groups summed out.
    pub network: Network,
    pub groups: Vec<Group>,
    /// The log weight of each joint value of each group.
    pub weights: Vec<Id>,
}

/// What depends on one group.
#[derive(Default)]
struct Part {
    members: Vec<usize>,
    nodes: Vec<usize>,
    terms: Vec<(Id, f64)>,
}

/// The parts of the groups, after that of what depends on none, under the key `None`.
fn parts(network: &Network, discrete: Range<usize>) -> BTreeMap<Option<usize>, Part> {
    fn leader(leaders: &mut [usize], mut member: usize) -> usize {
        while leaders[member] != member {
            leaders[member] = leaders[leaders[member]];
            member = leaders[member];
        }
        member
    }
    let mut leaders: Vec<usize> = (0..discrete.len()).collect();
    let mut owners: Vec<Option<usize>> = Vec::with_capacity(network.len());
    for id in 0..network.len() {
        let mut owner = discrete.contains(&id).then(|| id - discrete.start);
        for other in network.node(id).1.iter().filter_map(|&operand| owners[operand as usize]) {
            let other = leader(&mut leaders, other);
            leaders[other] = *owner.get_or_insert(other);
        }
        owners.push(owner);
    }
    let mut parts: BTreeMap<_, Part> = BTreeMap::new();
    let mut group = |id: usize| owners[id].map(|owner| leader(&mut leaders, owner));
    for id in 0..network.len() {
        let part = parts.entry(group(id)).or_default();
        match discrete.contains(&id) {
            true => part.members.push(id - discrete.start),
            false => part.nodes.push(id),
        }
    }
    for &term in &network.terms {
        parts.entry(group(term.0 as usize)).or_default().terms.push(term);
    }
    parts
}

impl Grouped {
    /// `None` if the sum would not be cheap.
    pub fn new(inputs: &Inputs, layout: &Layout, supports: &[Support]) -> Option<Self> {
        if supports.iter().any(|support| support.count > MOST_COPIES) {
            return None;
        }
        let program = &inputs.blueprint.description().density;
        let (joint, _) = unroll(program, inputs, layout, &[], 4 * MOST_OPERANDS)?;
        let continuous = layout.dim() - supports.len();
        let parts = parts(&joint, continuous..layout.dim());
        let own = |part: &Part| Vec::from_iter(part.members.iter().map(|&member| supports[member]));
        let copies = |part: &Part| combinations(own(part)) * (part.nodes.len() + 1) as f64;
        if parts.values().map(copies).sum::<f64>() > MOST_COPIES {
            return None;
        }
        let mut builder = Builder::new(joint.leaves, joint.outside, MOST_OPERANDS);
        let mut copies = vec![Scalar::Opaque; joint.len()];
        let (mut terms, mut groups, mut weights) = (Terms::default(), Vec::new(), Vec::new());
        for part in parts.into_values() {
            if part.members.is_empty() {
                terms = part.copy(&joint, &mut builder, &mut copies);
                continue;
            }
            let (first, supports) = (weights.len(), own(&part));
            for number in 0..combinations(supports.iter().copied()) as usize {
                for (member, value) in
                    part.members.iter().zip(combination(supports.iter().copied(), number))
                {
                    copies[continuous + member] = Scalar::Known(value);
                }
                let terms = part.copy(&joint, &mut builder, &mut copies);
                weights.push(builder.sum(terms));
            }
            let total = builder.node(Operation::LnSumExp, &weights[first..]);
            builder.add(&mut terms, total, 1.0);
            groups.push(Group { members: part.members, weights: first..weights.len() });
        }
        let (network, weights) = builder.finish(terms, &weights)?;
        Some(Self { network, groups, weights })
    }

    pub fn cost(&self) -> f64 {
        self.network.len() as f64 * NANOSECONDS_FOR_A_NODE
    }
}

impl Part {
    /// Makes its nodes again from the `copies` of their operands, and returns its terms.
    fn copy(&self, network: &Network, builder: &mut Builder, copies: &mut [Scalar]) -> Terms {
        let (mut operands, mut terms) = (Vec::new(), Terms::default());
        for &id in &self.nodes {
            let (operation, old) = network.node(id);
            operands.clear();
            operands.extend(old.iter().map(|&operand| copies[operand as usize]));
            copies[id] = match operation {
                Operation::Given => {
                    network.constant(id).map_or(Scalar::Node(id as Id), Scalar::Known)
                }
                _ => builder.node(operation, &operands),
            };
        }
        self.terms
            .iter()
            .for_each(|&(term, weight)| builder.add(&mut terms, copies[term as usize], weight));
        terms
    }
}
