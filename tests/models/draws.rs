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
