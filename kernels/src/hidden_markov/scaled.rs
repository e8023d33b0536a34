//! The sweeps on scaled probabilities.
//!
//! Underflow loses at most 1e-278 of a forward probability, which rescaling can raise to 1e-128.
//! That cannot matter while every state is next predicted with at least 1e-100, and the same
//! bound keeps the backward sweep from overflowing.

use super::{Chain, Partials};
use crate::slices::{add_multiple, dot};
use crate::{Lanes, Scratch};
use std::hint::cold_path;

const LEAST_PREDICTION: f64 = 1e-100;
const LEAST_TOTAL: f64 = 1e-150;
/// The forward probabilities are rescaled when their total leaves this range.
const USUAL_TOTAL: std::ops::Range<f64> = 1e-30..1e30;

/// `None` if underflow might matter. `K` is the number of states, which lets a step stay in
/// registers, or 0 for any number.
#[inline(always)]
pub fn scaled<L: Lanes, const K: usize>(
    token: L::Token,
    chain: &Chain,
    partials: &mut Partials,
    scratch: &mut Scratch,
) -> Option<f64> {
    let (states, steps) = (if K > 0 { K } else { chain.states }, chain.steps);
    let (stride, square) = (steps.next_multiple_of(8), states * states);
    let [emission, scales, spare] =
        scratch.numbers.take([states * stride, steps, 2 * (square + states)]);
    let mut ln_likelihood = relative_emissions::<L>(token, states, chain, emission);

    let (mut matrices, mut vectors) = ([[[0.0; K]; K]; 2], [[0.0; K]; 2]);
    let (matrices, vectors) = if K > 0 {
        (matrices.as_flattened_mut().as_flattened_mut(), vectors.as_flattened_mut())
    } else {
        spare.split_at_mut(2 * square)
    };
    let (transition, transition_partial) = matrices.split_at_mut(square);
    let (current, next) = vectors.split_at_mut(states);
    transition.copy_from_slice(chain.transition);
    // The forward probabilities wait in the output until the backward sweep completes them.
    let forward = &mut *partials.ln_emission;

    next.copy_from_slice(chain.initial);
    let mut total = 0.0;
    for step in 0..steps {
        total = -0.0;
        for state in 0..states {
            current[state] = next[state] * emission[state * stride + step];
            total += current[state];
        }
        scales[step] = 1.0;
        if !(USUAL_TOTAL.start < total && total < USUAL_TOTAL.end) {
            cold_path();
            if !(LEAST_TOTAL..f64::INFINITY).contains(&total) {
                return None;
            }
            // A power of two rounds nothing, and its logarithm needs no call.
            let exponent = (total.to_bits() >> 52) as i64 - 1023;
            let scale = f64::from_bits(((1023 - exponent) as u64) << 52);
            current.iter_mut().for_each(|probability| *probability *= scale);
            ln_likelihood += exponent as f64 * std::f64::consts::LN_2;
            (scales[step], total) = (scale, total * scale);
        }
        next.fill(-0.0);
        for from in 0..states {
            forward[from * steps + step] = current[from];
            add_multiple::<L>(token, next, current[from], &transition[from * states..]);
        }
        if next.iter().any(|&prediction| prediction < LEAST_PREDICTION) {
            return None;
        }
    }

    // Scaled so that its product with a forward probability is a posterior probability.
    let (backward, weights) = (current, next);
    backward.fill(1.0 / total);
    transition_partial.fill(0.0);
    for step in (0..steps).rev() {
        for state in 0..states {
            forward[state * steps + step] *= backward[state];
            weights[state] = emission[state * stride + step] * scales[step] * backward[state];
        }
        if step == 0 {
            break;
        }
        for from in 0..states {
            let row = from * states..(from + 1) * states;
            let probability = forward[from * steps + step - 1];
            add_multiple::<L>(token, &mut transition_partial[row.clone()], probability, weights);
            backward[from] = dot::<L>(token, &transition[row], weights);
        }
    }
    partials.initial.copy_from_slice(weights);
    partials.transition.copy_from_slice(transition_partial);
    Some(ln_likelihood + total.ln()).filter(|result| result.is_finite())
}

/// Writes each emission probability divided by the greatest of its step, in rows padded to whole
/// vectors, and returns the sum of the logarithms of the divisors.
#[inline(always)]
fn relative_emissions<L: Lanes>(
    token: L::Token,
    states: usize,
    chain: &Chain,
    emission: &mut [f64],
) -> f64 {
    let (steps, stride) = (chain.steps, chain.steps.next_multiple_of(8));
    for state in 0..states {
        let row = &mut emission[state * stride..][..stride];
        row[stride - 8..].fill(0.0);
        row[..steps].copy_from_slice(&chain.ln_emission[state * steps..][..steps]);
    }
    let mut sum = L::splat(token, 0.0);
    for vector in 0..steps.div_ceil(L::WIDTH) {
        let at = vector * L::WIDTH;
        let mut greatest = L::splat(token, f64::NEG_INFINITY);
        for state in 0..states {
            greatest = greatest.max(L::load(token, emission, state * stride + at));
        }
        for state in 0..states {
            let at = state * stride + at;
            (L::load(token, emission, at) - greatest).exp().store(emission, at);
        }
        sum = sum + greatest;
    }
    sum.sum()
}
