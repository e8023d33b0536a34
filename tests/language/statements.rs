//! Parameters, observations, mutable values, loops, branches and functions.

use crate::judge::{draw, has_density, is_refused, normal, standard};
use probity::LogDensity;
use probity::prelude::*;

const WIDTH: usize = 2;
const SHIFT: f64 = 0.25;

fn saturating<T: Real>(x: T, half: T) -> T {
    x / (half.abs() + x.abs())
}

prob! {
    const SD: f64 = 2.0;
    const TERMS: usize = 1 + 2;

    fn effects(scale: f64) -> [f64; k] {
        let raw: [f64; k] ~ Normal(0.0, 1.0);
        scale * raw
    }

    fn ends<const N: usize>(x: [f64; N]) -> (f64, f64) {
        (x[0], x[N - 1])
    }

    model Walk(y: [f64; n], order: [usize; m]) {
        let level: [f64; n];
        level[order[0]] ~ Normal(0, SD);
        for t in 1..m {
            level[order[t]] ~ Normal(0.5 * level[order[t - 1]], 1);
        }
        y ~ Normal(level, 1.0);
    }

    model InLoops(flag: [bool; n]) {
        for i in 1..=2 {
            for j in 0..n {
                if flag[j] {
                    let x ~ Normal(i as f64, (j + 1) as f64);
                }
                pub let cell = 10 * i + j;
            }
        }
    }

    model Mutation(x: [f64; n], to: [usize; n]) {
        let a: [f64; TERMS] ~ Normal(0.0, 1.0);
        let mut v = a;
        let before = v;
        for i in (0..n).rev() {
            v[to[i]] = v[to[i]] * v[(to[i] + 1) % TERMS] + x[i];
        }
        v = v.rev();
        v[..2] -= v[1..];
        let (mut p, mut q) = (1, before[0]);
        for value in v {
            p *= value;
            q /= 2.0 + value * value;
        }
        factor(p + q);
    }

    model Branches(x: [f64; n]) {
        let a ~ Normal(0.0, 1.0);
        let mut total = 0.0;
        for i in 0..n {
            if x[i] > 0.0 && a * a < x[i] {
                total += (x[i] - a * a).powf(1.5);
            } else if i > 0 && x[i - 1] > 0.0 {
                total -= 0.0 * a;
            }
            factor(if x[i] > 0.0 { a * x[i].ln() } else { a * a * (-x[i]).sqrt() });
        }
        factor(total);
    }

    model Functions(y: [f64; crate::statements::WIDTH]) {
        let first: [f64; 2] = effects(SD);
        let second: [f64; TERMS] = effects(first[0]);
        let (low, high) = ends(second);
        y ~ Normal(self::saturating(low, high) + self::SHIFT, 1.0);
        pub let quotients = [7 / self::WIDTH, (self::WIDTH + 1) / 2, self::SHIFT / 2];
    }

    model Gaps(x_seen: [Option<f64>; n], y: [Option<u64>; n]) {
        let a ~ Normal(0.0, 1.0);
        let x ~ Normal(a, 2.0).given(x_seen);
        y ~ Poisson(x.exp());
        pub let missing = (0..n).map(|i| !y[i].is_some()).sum();
        pub let filled = x_seen.unwrap_or(a);
    }

    model Checked(group: [usize; n], y: [f64; n], pairs: [f64; 2 * n], dose: f64) {
        assert!(dose > 0.0, "the dose is positive");
        let effect: [f64; 2] ~ Normal(0.0, dose);
        let centred = y - y.mean();
        for i in 0..n {
            centred[i] ~ Normal(effect[group[i] - 1] + pairs[2 * i + 1], 1.0);
        }
    }

    model Teams(home: [Index<teams>; n], away: [Index<teams>; n], margin: [i64; n]) {
        let skill: [f64; teams] ~ Normal(0.0, 1.0);
        let score = margin as f64;
        score ~ Normal(skill[home] - skill[away], teams as f64);
    }
}

#[test]
fn each_element_may_get_a_prior_of_its_own() {
    let model = Walk::new(&[0.3, -0.4, 1.1], &[2, 0, 1]).unwrap();
    has_density(&model, |p| {
        let prior =
            normal(p[0], 0.0, 2.0) + normal(p[1], 0.5 * p[0], 1.0) + normal(p[2], 0.5 * p[1], 1.0);
        prior + standard(&[0.3 - p[1], -0.4 - p[2], 1.1 - p[0]])
    });
    assert_eq!(draw(&model, &[1.0, 2.0, 3.0]).level, [2.0, 3.0, 1.0]);
}

#[test]
fn an_element_needs_exactly_one_prior() {
    is_refused(Walk::new(&[0.0; 3], &[2, 0]), &["`level[1]` is read before it has a prior"]);
    is_refused(Walk::new(&[0.0; 2], &[1, 0, 1]), &["`level[1]` is given a second prior"]);
}

#[test]
fn a_parameter_in_a_loop_exists_in_each_iteration_that_reaches_it() {
    let model = InLoops::new(&[true, false, true]).unwrap();
    has_density(&model, |p| {
        normal(p[0], 1.0, 1.0)
            + normal(p[1], 1.0, 3.0)
            + normal(p[2], 2.0, 1.0)
            + normal(p[3], 2.0, 3.0)
    });
    let InLoopsDraw { x, cell } = draw(&model, &[1.0, 2.0, 3.0, 4.0]);
    assert_eq!(format!("{x:?}"), "[[1.0, NaN, 2.0], [3.0, NaN, 4.0]]");
    assert_eq!(cell, [[10, 11, 12], [20, 21, 22]]);
}

#[test]
fn assignments_read_their_right_side_first_and_copies_stay_apart() {
    let (x, to) = ([0.5, -0.2, 0.7, 0.1], [2, 2, 0, 1]);
    has_density(&Mutation::new(&x, &to).unwrap(), |a| {
        let mut v = [a[0], a[1], a[2]];
        for i in (0..4).rev() {
            v[to[i]] = v[to[i]] * v[(to[i] + 1) % 3] + x[i];
        }
        let v = [v[2] - v[1], v[1] - v[0], v[0]];
        let divisor: f64 = v.iter().map(|value| 2.0 + value * value).product();
        standard(a) + v.iter().product::<f64>() + a[0] / divisor
    });
}

#[test]
fn the_side_that_is_not_taken_spoils_nothing() {
    let x = [0.05, -2.0, 3.0, -0.5, 0.4, 0.2, -1.0, 0.7, 1.5];
    has_density(&Branches::new(&x).unwrap(), |p| {
        let (a, square) = (p[0], p[0] * p[0]);
        let term = |&x: &f64| match x > 0.0 {
            true => a * x.ln() + (x - square).max(0.0).powf(1.5),
            false => square * (-x).sqrt(),
        };
        standard(p) + x.iter().map(term).sum::<f64>()
    });
}

#[test]
fn functions_bring_their_own_priors_and_outside_items_go_by_path() {
    let model = Functions::new(&[0.2, 0.9]).unwrap();
    has_density(&model, |p| {
        let mean = p[0] * p[2] / ((p[0] * p[4]).abs() + (p[0] * p[2]).abs()) + 0.25;
        standard(p) + standard(&[0.2 - mean, 0.9 - mean])
    });
    let structure = model.structure().unwrap();
    let names: Vec<&str> = structure.variables().iter().map(|variable| &*variable.name).collect();
    assert_eq!(names, ["first.raw", "second.raw", "quotients"]);
    assert_eq!(draw(&model, &[1.0; 5]).quotients, [3.0, 1.0, 0.125]);
    is_refused(Functions::new(&[0.2]), &["`y`", "1", "2"]);
}

#[test]
fn missing_outcomes_are_skipped_and_missing_predictors_become_parameters() {
    let model = Gaps::new(&[Some(0.5), None, None], &[Some(2), None, Some(0)]).unwrap();
    has_density(&model, |p| {
        let predictors: f64 = [0.5, p[1], p[2]].iter().map(|&x| normal(x, p[0], 2.0)).sum();
        standard(&p[..1]) + predictors + (1.0 - 0.5_f64.exp() - 2.0_f64.ln()) - p[2].exp()
    });
    let GapsDraw { x, missing, filled, .. } = draw(&model, &[1.0, 2.0, 3.0]);
    assert_eq!((x, missing, filled), (vec![0.5, 2.0, 3.0], 1, vec![0.5, 1.0, 1.0]));
}

#[test]
fn a_value_of_the_data_alone_can_be_observed() {
    has_density(&Checked::new(&[2, 1], &[1.0, 4.0], &[9.0, 0.1, 9.0, 0.2], 3.0).unwrap(), |p| {
        let prior = normal(p[0], 0.0, 3.0) + normal(p[1], 0.0, 3.0);
        prior + standard(&[-1.5 - p[1] - 0.1, 1.5 - p[0] - 0.2])
    });
}

#[test]
fn new_checks_assertions_indices_lengths_and_finiteness() {
    let (y, pairs) = ([1.0, 4.0], [0.0; 4]);
    is_refused(Checked::new(&[2, 1], &y, &pairs, -1.0), &["the dose is positive"]);
    is_refused(
        Checked::new(&[2, 0], &y, &pairs, 1.0),
        &["`group[i] - 1` is -1", "group[1]", "length 2"],
    );
    is_refused(Checked::new(&[2, 1], &y, &pairs[1..], 1.0), &["`pairs`", "3", "2 * n"]);
    is_refused(Checked::new(&[2, 1], &[1.0, f64::NAN], &pairs, 1.0), &["y[1]", "NaN"]);
}

#[test]
fn arguments_that_share_a_size_share_their_labels() {
    let (home, away) = (Factor::from_labels(&["b", "c"]), Factor::from_labels(&["a", "b"]));
    has_density(&Teams::new(&home, &away, &[2, -1]).unwrap(), |p| {
        standard(p) + normal(2.0, p[1] - p[0], 3.0) + normal(-1.0, p[2] - p[1], 3.0)
    });
}
