//! A compiled density, taken apart into prior, Jacobian and likelihood.

use crate::support::assert_near;
use probity::prelude::*;
use probity::{Evaluator, LogDensity, Part};
use std::f64::consts::TAU;

prob! {
    model Mixed(seen: [Option<f64>; n], counts: [u64; n]) {
        let rate ~ Exponential(2.0);
        let size ~ LogNormal(rate, 1.0);
        let weights: [f64; 3] ~ Dirichlet([1.0, 1.0, 1.0]);
        let x ~ Normal(rate, 1.0).given(seen);
        let walk: [f64; n];
        for t in 0..n {
            walk[t] ~ Normal(if t == 0 { 0.0 } else { walk[t - 1] }, 1.0);
            counts[t] ~ Poisson(size * weights[0] * (x[t] + walk[t]).exp());
        }
    }
}

fn ln_normal(x: f64) -> f64 {
    -0.5 * (x * x + TAU.ln())
}

#[test]
fn the_parts_and_their_gradients_are_those_of_the_model() {
    let model = Mixed::new(&[Some(0.4), None], &[1, 0]).unwrap();
    let position = [0.3, -0.2, 0.5, -0.7, 0.9, 0.1, -0.4];
    let (mut evaluator, mut gradient) = (model.evaluator(), [0.0; 7]);
    let mut values = [0.0; 9];
    evaluator.values(&position, &mut rand::rng(), &mut values);
    let [rate, size, weight, _, _, _, x, first, second] = values;

    let whole = evaluator.log_density(&position, &mut gradient);
    let [prior, jacobian] = [Part::Prior, Part::Jacobian]
        .map(|part| evaluator.log_density_part(part, &position, &mut gradient));
    let means = [0.4 + first, x + second].map(|ln_mean| size * weight * ln_mean.exp());
    assert_near(whole - prior, ln_normal(0.4 - rate) + means[0].ln() - means[0] - means[1], 1e-12);
    let normals = [size.ln() - rate, x - rate, first, second - first].map(ln_normal);
    let declared = 2.0 * 2.0_f64.ln() - 2.0 * rate - size.ln() + normals.iter().sum::<f64>();
    assert_near(prior - jacobian, declared, 1e-12);

    for part in [Part::Prior, Part::Jacobian] {
        evaluator.log_density_part(part, &position, &mut gradient);
        for (i, slope) in gradient.into_iter().enumerate() {
            let [low, high] = [-1e-6, 1e-6].map(|step| {
                let mut nudged = position;
                nudged[i] += step;
                evaluator.log_density_part(part, &nudged, &mut [0.0; 7])
            });
            assert_near(slope, (high - low) / 2e-6, 1e-7);
        }
    }
}

#[test]
fn the_position_of_a_draw_is_the_one_that_it_came_from() {
    let model = Mixed::new(&[Some(0.4), None], &[1, 0]).unwrap();
    let positions = [[0.3, -0.2, 0.5, -0.7, 0.9, 0.1, -0.4], [-1.0, 2.0, 0.0, 1.5, -3.0, 0.6, 0.2]];
    let draws = positions.map(|position| {
        let mut values = [0.0; 9];
        model.evaluator().values(&position, &mut rand::rng(), &mut values);
        values
    });
    let found = model.structure().unwrap().positions(&[&draws[0], &draws[1]]).unwrap();
    assert_eq!(found.concat().len(), 14);
    found
        .concat()
        .iter()
        .zip(positions.as_flattened())
        .for_each(|(a, b)| assert_near(*a, *b, 1e-12));
}
