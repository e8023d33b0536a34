//! Hidden Markov models against sums over all paths and closed forms.

use crate::support::{Random, assert_all_close, assert_close};
use probity_kernels::{Scratch, hidden_markov};

/// The log likelihood, and its partials in `initial`, `transition` and `ln_emission`.
fn run(initial: &[f64], transition: &[f64], ln_emission: &[f64]) -> (f64, [Vec<f64>; 3]) {
    let (states, steps) = (initial.len(), ln_emission.len() / initial.len());
    let mut partials = [initial, transition, ln_emission].map(|input| vec![f64::NAN; input.len()]);
    let ([a, b, c], scratch) = (&mut partials, &mut Scratch::default());
    (hidden_markov(states, steps, initial, transition, ln_emission, a, b, c, scratch), partials)
}

fn over_all_paths(
    initial: &[f64],
    transition: &[f64],
    ln_emission: &[f64],
) -> (f64, [Vec<f64>; 3]) {
    let (states, steps) = (initial.len(), ln_emission.len() / initial.len());
    let emission: Vec<f64> = ln_emission.iter().map(|ln| ln.exp()).collect();
    let inputs = [initial, transition, &emission];
    let (mut total, mut partials) = (0.0, inputs.map(|input| vec![0.0; input.len()]));
    for code in 0..states.pow(steps as u32) {
        let state = |step: usize| code / states.pow(step as u32) % states;
        let mut factors = vec![(0, state(0))];
        factors.extend((1..steps).map(|step| (1, state(step - 1) * states + state(step))));
        factors.extend((0..steps).map(|step| (2, state(step) * steps + step)));
        let without = |left_out: usize| {
            let others = factors.iter().enumerate().filter(|(k, _)| *k != left_out);
            others.map(|(_, &(input, at))| inputs[input][at]).product::<f64>()
        };
        total += without(usize::MAX);
        for (k, &(input, at)) in factors.iter().enumerate() {
            partials[input][at] += without(if input == 2 { usize::MAX } else { k });
        }
    }
    partials.iter_mut().flatten().for_each(|partial| *partial /= total);
    (total.ln(), partials)
}

#[test]
fn likelihood_and_partials_match_the_sum_over_paths() {
    let mut random = Random::new(1);
    for (states, steps) in [
        (1, 3),
        (2, 1),
        (2, 8),
        (2, 11),
        (3, 7),
        (4, 5),
        (5, 4),
        (6, 3),
        (7, 3),
        (8, 3),
        (9, 3),
        (17, 2),
    ] {
        // Zero probabilities lead to the sweeps on logarithms, and tiny ones to rescaling.
        for (sparse, scale) in [(false, 1.0), (true, 1.0), (false, 1e-20)] {
            let mut initial = random.numbers(states, 0.1, 1.0);
            let mut transition = random.numbers(states * states, 0.1 * scale, scale);
            let mut ln_emission = random.numbers(states * steps, -9.0, 2.0);
            if sparse && states > 1 {
                (initial[0], ln_emission[steps / 2]) = (0.0, f64::NEG_INFINITY);
                (1..states).for_each(|from| transition[from * states] = 0.0);
            }
            let found = run(&initial, &transition, &ln_emission);
            let expected = over_all_paths(&initial, &transition, &ln_emission);
            assert_close(found.0, expected.0, 1e-13);
            assert_all_close(&found.1.concat(), &expected.1.concat(), 1e-12);
        }
    }
}

#[test]
fn long_chains_of_independent_states_are_mixtures() {
    let (weights, steps) = ([0.001, 0.999], 20_000);
    let ln_emission = Random::new(2).numbers(2 * steps, -30.0, 0.0);
    let (found, [_, _, posterior]) = run(&weights, &weights.repeat(2), &ln_emission);
    let part = |state: usize, step: usize| weights[state] * ln_emission[state * steps + step].exp();
    assert_close(found, (0..steps).map(|step| (part(0, step) + part(1, step)).ln()).sum(), 1e-13);
    for (step, &found) in posterior[..steps].iter().enumerate() {
        assert_close(found, part(0, step) / (part(0, step) + part(1, step)), 1e-11);
    }
}

#[test]
fn an_unreachable_state_with_the_likeliest_emission_changes_nothing() {
    for transition in [[1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.5, 0.5]] {
        let (found, partials) = run(&[1.0, 0.0], &transition, &[-740.0, -2000.0, 0.0, 0.0]);
        assert_eq!((found, &partials[2][..]), (-2740.0, &[1.0, 1.0, 0.0, 0.0][..]));
        assert!(partials.concat().iter().all(|partial| partial.is_finite()));
    }
}

#[test]
fn a_state_that_underflows_from_both_ends_can_still_win() {
    let second = [[-100.0; 10], [300.0; 10], [-100.0; 10]].concat();
    let (found, partials) =
        run(&[0.5, 0.5], &[1.0, 0.0, 0.0, 1.0], &[vec![0.0; 30], second].concat());
    assert_close(found, 1000.0 + 0.5f64.ln(), 1e-14);
    assert_all_close(&partials[2], &[[0.0; 30], [1.0; 30]].concat(), 1e-12);
}

#[test]
fn impossible_undefined_and_empty_data_have_no_partials() {
    let never = f64::NEG_INFINITY;
    for (ln_emission, expected) in
        [(&[0.0, never, 0.0, never][..], never), (&[0.0, f64::NAN, 0.0, 0.0], f64::NAN), (&[], 0.0)]
    {
        let (found, partials) = run(&[0.5; 2], &[0.5; 4], ln_emission);
        assert_close(found, expected, 0.0);
        assert!(partials.concat().iter().all(|&partial| partial == 0.0));
    }
}
