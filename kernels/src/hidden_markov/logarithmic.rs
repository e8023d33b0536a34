//! The sweeps on logarithms, in which nothing underflows.

use super::{Chain, Partials};
use crate::Scratch;

pub fn logarithmic(chain: &Chain, partials: &mut Partials, scratch: &mut Scratch) -> f64 {
    let Chain { states, steps, initial, transition, ln_emission } = *chain;
    let [ln_transition, forward, shifts, backward, weights, terms] =
        scratch.numbers.take([states * states, steps * states, steps, states, states, states]);
    for (ln, probability) in ln_transition.iter_mut().zip(transition) {
        *ln = probability.ln();
    }
    partials.clear();

    // Each step is shifted to a greatest value of zero, so that long chains keep their digits.
    for step in 0..steps {
        for to in 0..states {
            let prediction = if step == 0 {
                initial[to].ln()
            } else {
                let before = &forward[(step - 1) * states..];
                ln_sum_exp(terms, |from| before[from] + ln_transition[from * states + to])
            };
            forward[step * states + to] = prediction + ln_emission[to * steps + step];
        }
        let current = &mut forward[step * states..][..states];
        shifts[step] = greatest(current);
        if !shifts[step].is_finite() {
            return shifts[step];
        }
        current.iter_mut().for_each(|ln| *ln -= shifts[step]);
    }
    let ln_total = ln_sum_exp(terms, |state| forward[(steps - 1) * states + state]);
    let ln_likelihood = shifts.iter().sum::<f64>() + ln_total;
    if !ln_likelihood.is_finite() {
        return ln_likelihood;
    }

    backward.fill(-ln_total);
    for step in (0..steps).rev() {
        for state in 0..states {
            let at = state * steps + step;
            partials.ln_emission[at] = (forward[step * states + state] + backward[state]).exp();
            weights[state] = ln_emission[at] - shifts[step] + backward[state];
        }
        if step == 0 {
            break;
        }
        for from in 0..states {
            for (to, weight) in weights.iter().enumerate() {
                partials.transition[from * states + to] +=
                    (forward[(step - 1) * states + from] + weight).exp();
            }
            backward[from] =
                ln_sum_exp(terms, |to| ln_transition[from * states + to] + weights[to]);
        }
    }
    for (partial, weight) in partials.initial.iter_mut().zip(weights) {
        *partial = weight.exp();
    }
    // The slope at a zero probability can overflow. Kept finite, it still vanishes when the chain
    // rule multiplies it by that zero.
    for partial in partials.initial.iter_mut().chain(&mut *partials.transition) {
        *partial = partial.min(f64::MAX);
    }
    ln_likelihood
}

/// NaN if any value is.
fn greatest(values: &[f64]) -> f64 {
    values.iter().fold(f64::NEG_INFINITY, |a, &b| if b > a || b.is_nan() { b } else { a })
}

/// `ln` of the sum of `exp(term(i))`, with `terms` as working memory.
fn ln_sum_exp(terms: &mut [f64], term: impl Fn(usize) -> f64) -> f64 {
    terms.iter_mut().enumerate().for_each(|(i, slot)| *slot = term(i));
    let shift = greatest(terms);
    if !shift.is_finite() {
        return shift;
    }
    // Sparse chains come here most, so their impossible moves skip the exponential.
    let possible = terms.iter().filter(|term| **term > f64::NEG_INFINITY);
    shift + possible.map(|term| (term - shift).exp()).sum::<f64>().ln()
}
