//! What a fit reports: names, labels, types and values.

use probity::prelude::*;

/// A constant that has the name of a size must not capture it.
#[expect(dead_code)]
const N: usize = 7;
const PRIOR_SD: f64 = 2.0;

fn scaled<T: Real>(x: T, by: f64) -> T {
    x * by
}

prob! {
    /// Means by group, with a known noise.
    model Groups(N: usize, group: [Index<groups>; N], y: [f64; N]) {
        let mean: [f64; groups] ~ Normal(0.0, self::PRIOR_SD);
        for i in 0..N {
            y[i] ~ Normal(self::scaled(mean[group[i]], 0.5) * 2.0, 1.0);
        }
        pub let positive = mean[0] > 0.0;
        pub let outer = (0..groups).map(|a| (0..3).map(|b| mean[a] * b as f64));
        pub let count = Poisson(3.0).draw();
    }
}

fn groups() -> Groups {
    Groups::new(4, &Factor::from_labels(&["b", "a", "b", "b"]), &[1.0, -5.0, 2.0, 3.0]).unwrap()
}

#[test]
fn elements_go_by_label_and_match_the_conjugate_posterior() {
    let fit = Nuts::new().seed(1).quiet().sample(&groups()).unwrap();
    for (name, rows, sum) in [("mean[a]", 1.0, -5.0), ("mean[b]", 3.0, 6.0)] {
        let (found, precision) = (fit.variable(name).unwrap(), rows + 0.25_f64);
        assert!((found.mean() - sum / precision).abs() < 0.06, "{name}: {}", found.mean());
        assert!((found.sd() * precision.sqrt() - 1.0).abs() < 0.06, "{name}: {}", found.sd());
    }
}

#[test]
fn draws_have_typed_fields() {
    let fit = Nuts::new().seed(2).chains(1).quiet().sample(&groups()).unwrap();
    let mut total = 0_u64;
    for GroupsDraw { mean, positive, outer, count } in fit.draws() {
        assert_eq!(positive, mean[0] > 0.0);
        assert_eq!(outer, [[0.0, mean[0], 2.0 * mean[0]], [0.0, mean[1], 2.0 * mean[1]]]);
        total += count;
    }
    assert!(total.abs_diff(3000) < 220, "{total}");
}

prob! {
    fn pooled(z: [f64; k]) -> [f64; k] {
        let scale ~ HalfNormal(1.0);
        scale * z
    }

    #[derive(Clone, Debug)]
    model Looped(count: [usize; n]) {
        for t in 1..n {
            let step ~ Normal(10.0 * t as f64, 0.01);
        }
        for i in 0..n {
            for j in 0..count[i] {
                let ragged ~ Normal((10 * i + j) as f64, 0.01);
            }
        }
        let effect = pooled([1.0, 2.0]);
    }

    model Waits(wait: [f64; n]) {
        let rate ~ Gamma(2.0, 1.0);
        wait ~ Exponential(rate);
    }

    #[cfg(any())]
    model Looped(other: f64) {
        let mean ~ Normal(other, 1.0);
    }
}

#[test]
fn parameters_in_loops_go_by_the_loops_indices() {
    let model = Looped::new(&[1, 0, 2]).unwrap();
    let fit = Nuts::new().seed(3).chains(1).draws(200).quiet().sample(&model).unwrap();
    for (name, expected) in [("step[1]", 10.0), ("step[2]", 20.0), ("ragged[2,1]", 21.0)] {
        assert!((fit.variable(name).unwrap().mean() - expected).abs() < 0.01, "{name}");
    }
    let draw = fit.draws().next().unwrap();
    assert!(draw.ragged[0][1].is_nan() && draw.effect_scale > 0.0);
    let prior = Draws::from_prior(&model, 100, 1).unwrap();
    assert!((prior.variable("ragged[2,1]").unwrap().mean() - 21.0).abs() < 0.01);
}

#[test]
fn a_model_shows_what_depends_on_what() {
    let dot = Groups::dot();
    for line in [r#""mean" -> "y""#, r#""group" -> "y""#, r#""mean" -> "outer""#, "style=filled"] {
        assert!(dot.contains(line), "no {line} in {dot}");
    }
    assert!(!dot.contains(r#"-> "mean""#), "{dot}");
}

#[test]
fn the_graph_is_shown_optimised_and_with_its_derivative() {
    let (once, each) = Waits::graph().split_once("// For each gradient").unwrap();
    assert!(once.contains("check") && !each.contains("check"), "{}", Waits::graph());
    assert!(each.contains("d_rate +="), "{each}");
}
