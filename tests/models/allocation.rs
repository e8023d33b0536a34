//! Sampling allocates nothing once it is under way.

use probity::prelude::*;
use probity::{Evaluator, LogDensity};

prob! {
    /// Has a centred prior, a recurrence, a dense routine and an ODE.
    model Busy(group: [Index<groups>; n], y: [f64; n], times: [f64; m], level: [f64; m]) {
        let tau ~ LogNormal(0.0, 0.5);
        let alpha: [f64; groups] ~ Normal(0.0, tau);
        let mut carried = 0.0;
        for i in 0..n {
            carried = 0.5 * carried + alpha[group[i]];
            y[i] ~ Normal(carried, 1.0);
        }
        let pair: [f64; 2] ~ MvNormal([0.0, 0.0], [[1.0 + tau, 0.5], [0.5, 1.0]]);
        let path = ode(|t, z| [-z[0] * logistic(pair[0])], [1.0], 0.0, times);
        level ~ Normal(path.column(0), 0.5);
    }
}

fn busy() -> Busy {
    let group = Factor::from_labels(&(0..21).map(|i| i % 3).collect::<Vec<_>>());
    Busy::new(&group, &[0.3; 21], &[1.0, 2.0], &[0.6, 0.4]).unwrap()
}

#[test]
fn no_gradient_but_the_first_allocates() {
    let model = busy();
    let (mut evaluator, mut gradient) = (model.evaluator(), vec![0.0; model.dim()]);
    let (position, mut value) = (vec![-0.2; model.dim()], f64::NAN);
    evaluator.log_density(&vec![0.0; model.dim()], &mut gradient);
    let counted =
        allocation_counter::measure(|| value = evaluator.log_density(&position, &mut gradient));
    assert!(value.is_finite());
    assert_eq!(counted.count_total, 0);
}

#[test]
fn twice_the_transitions_allocate_no_more() {
    let model = busy();
    let allocations = |thin| {
        let nuts =
            Nuts::new().chains(1).threads(1).warmup(100).draws(50).thin(thin).seed(1).quiet();
        allocation_counter::measure(|| drop(nuts.sample(&model).unwrap())).count_total
    };
    allocations(1);
    assert_eq!(allocations(1), allocations(2));
}
