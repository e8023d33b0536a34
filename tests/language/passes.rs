//! The optimiser's passes change nothing but the time.

use crate::judge::{Surface, agree_at_lengths, has_density, normal, results, standard};
use probity::prelude::*;

macro_rules! without_each {
    ($($pass:ident)*) => {$(
        mod $pass {
            use super::*;

            prob! {
                #[probity(without($pass))]
                model Busy(x: [f64; n], y: [f64; n], X: [[f64; p]; n], group: [Index<g>; n], count: [u64; n]) {
                    let scale: [f64; p] ~ LogNormal(0.0, 1.0);
                    let effect: [f64; g] ~ Normal(0.0, 1.0);
                    let pair: [f64; 2] ~ Normal(0.0, 1.0);
                    let mean = effect[group] + pair[0] * x;
                    y ~ Normal(mean, scale[0]);
                    let mut level = [0.0; n];
                    for t in 1..n {
                        level[t] = logistic(pair[1]) * level[t - 1] + x[t];
                        count[t] ~ NegativeBinomialLog(level[t], scale[1]);
                    }
                    for i in 0..n {
                        X[i] ~ Cauchy(0.0, scale.ln_1p());
                    }
                }
            }

            #[test]
            fn can_be_switched_off() {
                agree_at_lengths(Busy::from_table, 1, Surface::Smooth);
            }
        }
    )*};
}

without_each!(unroll forward fuse simplify recurrences sums rows hoist logarithms vectorise);

prob! {
    model Line(x: [f64; n], y: [f64; n]) {
        let a ~ Flat;
        let b ~ Flat;
        y ~ Normal(a + b * x, 1.0);
    }

    model Exposed(exposure: [f64; n], y: [u64; n]) {
        let a ~ Normal(0.0, 1.0);
        y ~ Poisson(exposure * a.exp());
    }

    model Waiting(y: [f64; n]) {
        let a ~ Normal(0.0, 1.0);
        y ~ Gamma(a.exp(), 1.0);
    }
}

#[test]
fn factored_rows_stay_accurate_far_from_zero() {
    let x: Vec<f64> = (0..1000).map(|i| f64::from(i % 10)).collect();
    let residual = |i: usize| (i % 7) as f64 * 0.5 - 1.5;
    let y: Vec<f64> = (0..1000).map(|i| 1e9 + 2.0 * x[i] + residual(i)).collect();
    let expected: f64 = (0..1000).map(|i| normal(residual(i), 0.0, 1.0)).sum();
    let slope: f64 = (0..1000).map(residual).sum();
    for (lanes, value, gradient) in results(&Line::new(&x, &y).unwrap(), &[1e9, 2.0]) {
        // Raw sums of squares would be off by thousands.
        assert!((value - expected).abs() < 1e-3, "{lanes}: {value}, not {expected}");
        assert!((gradient[0] - slope).abs() < 1e-3, "{lanes}: {gradient:?}, not {slope}");
    }
}

#[test]
fn a_zero_count_at_zero_exposure_adds_nothing() {
    let model = Exposed::new(&[0.0, 2.0, 0.5], &[0, 3, 0]).unwrap();
    let poisson = |a: f64| 3.0 * (a + 2.0_f64.ln()) - 6.0_f64.ln() - 2.5 * a.exp();
    has_density(&model, |x| standard(x) + poisson(x[0]));
}

#[test]
fn exponential_families_cost_the_same_at_any_number_of_rows() {
    let cost = |model: &dyn AsRef<probity::__private::Compiled>| {
        probity::LogDensity::structure(model.as_ref()).unwrap().gradient_cost().unwrap()
    };
    let reals = |n: u32| (0..n).map(|i| 1.5 + f64::from(i).sin()).collect::<Vec<_>>();
    let costs = |n: u32| {
        let (x, counts) = (reals(n), Vec::from_iter((0..n).map(|i| u64::from(i % 5))));
        let y: Vec<f64> = x.iter().map(|x| x.exp()).collect();
        [
            cost(&Line::new(&x, &y).unwrap()),
            cost(&Exposed::new(&x, &counts).unwrap()),
            cost(&Waiting::new(&x).unwrap()),
        ]
    };
    assert_eq!(costs(100), costs(10_000));
}
