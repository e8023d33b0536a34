//! The stiff solver, through a model.
#![cfg(feature = "stiff")]

use probity::prelude::*;
use probity::{Evaluator, LogDensity};

prob! {
    /// The second state follows the first a million times as fast as that decays.
    model Follower(times: [f64; n]) {
        let rate ~ Normal(0.0, 1.0);
        let z = ode(|_, z| [-rate * z[0], 1e6 * (z[0] - z[1])], [1.0, 1.0], 0.0, times)
            .tolerance(1e-10, 1e-10)
            .stiff();
        factor(z.column(1).sum());
    }
}

#[test]
fn stiff_solves_give_the_closed_form_and_its_derivative() {
    let (times, rate, mut gradient) = ([1.0_f64, 2.0, 30.0], 0.7_f64, [0.0]);
    let model = Follower::new(&times).unwrap();
    let value = model.evaluator().log_density(&[rate], &mut gradient);
    let gain = 1e6 / (1e6 - rate);
    let sum: f64 = times.iter().map(|t| gain * (-rate * t).exp()).sum();
    let slope: f64 = times.iter().map(|t| (gain / 1e6 - t) * gain * (-rate * t).exp()).sum();
    let prior = -0.5 * rate * rate - 0.5 * std::f64::consts::TAU.ln();
    assert!((value - prior - sum).abs() < 1e-7, "{value}");
    assert!((gradient[0] + rate - slope).abs() < 1e-6, "{gradient:?}");
}
