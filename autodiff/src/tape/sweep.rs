//! The sweep back through a recording.

use super::recording::{Edge, Join, chain};
use crate::Real;

/// The derivatives by the inputs of the value that has the edge `output`, or of a constant.
pub fn sweep<'a, T: Real>(
    nodes: &[Join<T>],
    inputs: usize,
    output: Option<Edge<T>>,
    adjoints: &'a mut Vec<T>,
) -> &'a [T] {
    // Zero times infinity is rare, so a first attempt does not look out for it.
    attempt(nodes, inputs, output, adjoints, |a, b| a * b);
    if adjoints[..inputs].iter().fold(false, |found, adjoint| found | adjoint.is_nan()) {
        attempt(nodes, inputs, output, adjoints, chain);
    }
    &adjoints[..inputs]
}

fn attempt<T: Real>(
    nodes: &[Join<T>],
    inputs: usize,
    output: Option<Edge<T>>,
    adjoints: &mut Vec<T>,
    times: impl Fn(T, T) -> T,
) {
    let count = output.map_or(0, |edge| edge.node as usize + 1).max(inputs);
    adjoints.clear();
    adjoints.resize(count, T::zero());
    let Some(output) = output else { return };
    let (nodes, adjoints) = (&nodes[..count], &mut adjoints[..count]);
    adjoints[output.node as usize] = output.slope;
    // Most joins use the node just before. Its share stays in a register, since going through
    // memory would make every node wait for a store.
    let mut carried = T::zero();
    for node in (inputs..count).rev() {
        let adjoint = adjoints[node] + carried;
        let [first, second] = nodes[node].parents.map(|parent| parent as usize);
        let [to_first, to_second] = nodes[node].slopes.map(|slope| times(slope, adjoint));
        if first + 1 == node {
            carried = to_first;
            adjoints[second] += to_second;
        } else if second + 1 == node {
            carried = to_second;
            adjoints[first] += to_first;
        } else {
            carried = T::zero();
            adjoints[first] += to_first;
            adjoints[second] += to_second;
        }
    }
    adjoints[inputs - 1] += carried;
}
