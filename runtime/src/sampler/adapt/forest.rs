//! Finds pairs of coordinates that move together, such as neighbours in a time series or two
//! effects that share one observation. A large model may have thousands, which no low rank covers.
//!
//! Each coordinate gets at most one parent, so the links form a forest (Chow and Liu, 1968) and
//! apply in linear time.

use super::window::{Moments, Window};
use crate::sampler::{
    metric::{Link, Links},
    target::{Point, Target},
};

/// The least partial correlation that is worth a link.
const STRENGTH: f64 = 0.3;

/// The strong entries of the Hessian at the window's last draw, as links of weight zero.
/// It takes one gradient for each coordinate.
pub fn find(window: &Window, moments: &Moments, target: &mut Target) -> Links {
    let (anchor, dim) = (&window.points[window.len() - 1], window.dim());
    let count = window.len() as f64;
    // The sd of each coordinate given the others.
    let sds: Vec<f64> =
        moments.gradient.squares.iter().map(|squares| (count / squares).sqrt()).collect();
    let (mut nudged, mut edges, mut ties) = (anchor.clone(), Vec::new(), vec![0.0; dim]);
    let mut column = vec![0.0; dim];
    for j in (0..dim).filter(|&j| sds[j].is_finite()) {
        nudged.position[j] += 0.01 * sds[j];
        target.evaluate(&mut nudged);
        nudged.position[j] = anchor.position[j];
        correlations(anchor, &nudged, &sds, &mut column);
        column[j] = 0.0;
        // However large they are, a few strong entries are all that a forest can use.
        let strong = column.iter().enumerate().filter(|(_, c)| **c > 0.3 * STRENGTH).take(32);
        for (i, &strength) in strong {
            ties[j] += strength * strength;
            if strength > STRENGTH {
                edges.push((strength, i, j));
            }
        }
    }
    orient(&spanning_forest(edges, dim), &ties)
}

fn correlations(anchor: &Point, nudged: &Point, sds: &[f64], column: &mut [f64]) {
    let factor = if nudged.log_density.is_finite() { 100.0 } else { 0.0 };
    let changes = nudged.gradient.iter().zip(&*anchor.gradient).zip(sds);
    for (entry, ((after, before), sd)) in column.iter_mut().zip(changes) {
        *entry = (factor * (after - before) * sd).abs();
    }
}

/// The neighbours of each coordinate in the strongest forest, by Kruskal's method.
fn spanning_forest(mut edges: Vec<(f64, usize, usize)>, dim: usize) -> Vec<Vec<usize>> {
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut leaders, mut neighbours) = (Vec::from_iter(0..dim), vec![Vec::new(); dim]);
    for (_, i, j) in edges {
        let [a, b] = [i, j].map(|mut node| {
            while leaders[node] != node {
                leaders[node] = leaders[leaders[node]];
                node = leaders[node];
            }
            node
        });
        if a != b {
            leaders[a] = b;
            neighbours[i].push(j);
            neighbours[j].push(i);
        }
    }
    neighbours
}

/// Roots each tree at its most tied coordinate, so that a child depends on little but its parent.
fn orient(neighbours: &[Vec<usize>], ties: &[f64]) -> Links {
    let mut roots = Vec::from_iter(0..ties.len());
    roots.sort_by(|&a, &b| ties[b].total_cmp(&ties[a]));
    let (mut reached, mut ranked) = (vec![false; ties.len()], Vec::new());
    for root in roots {
        let mut waiting = vec![(root, 0)];
        while let Some((parent, depth)) = waiting.pop() {
            reached[parent] = true;
            for &child in neighbours[parent].iter().filter(|&&child| !reached[child]) {
                ranked.push((depth, child, parent));
                waiting.push((child, depth + 1));
            }
        }
    }
    // By depth, so that successive links are independent, and then in the order of memory.
    ranked.sort_unstable();
    let link = |(_, child, parent)| Link { child, parent, weight: 0.0 };
    Links(ranked.into_iter().map(link).collect())
}

/// Fits the weights, and returns the window in the coordinates `child - weight * parent`.
///
/// A weight comes from regressing the child's gradient on both positions. That estimates the
/// regression of child on parent, and without any noise if the posterior is a normal forest.
pub fn fit(links: &mut Links, window: &Window, moments: &Moments) -> Window {
    let (mut linked, mean) = (Window::default(), &moments.position.mean);
    window.points.iter().for_each(|point| linked.push(point));
    for link in links.0.iter_mut().rev() {
        let Link { child, parent, .. } = *link;
        let (mut both, mut by_child, mut by_parent) = (0.0, 0.0, 0.0);
        for Point { position, gradient, .. } in &linked.points {
            let (c, p) = (position[child] - mean[child], position[parent] - mean[parent]);
            both += c * p;
            by_child += gradient[child] * c;
            by_parent += gradient[child] * p;
        }
        let squares = &moments.position.squares;
        let slope = by_child * squares[parent] - by_parent * both;
        let weight = (by_child * both - by_parent * squares[child]) / slope;
        link.weight = if slope < 0.0 && weight.is_finite() { weight } else { 0.0 };
        for Point { position, gradient, .. } in &mut linked.points {
            position[child] -= link.weight * position[parent];
            gradient[parent] += link.weight * gradient[child];
        }
    }
    linked
}
