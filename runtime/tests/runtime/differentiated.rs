//! A log density written as a generic function, sampled through the tape.

use probity_autodiff::{Real, ln_logistic};
use probity_runtime::{Differentiated, Nuts};

/// The logit of a `Beta(a, b)` variable, and a unit normal around it.
fn log_density<T: Real>(x: &[T], [a, b]: [f64; 2]) -> T {
    ln_logistic(x[0]) * a + ln_logistic(-x[0]) * b - (x[1] - x[0]).powi(2) * 0.5
}

#[test]
fn nuts_finds_the_moments_of_a_generic_function() {
    let shapes = [3.0, 1.0];
    let density = Differentiated::new(2, |x| log_density(x, shapes));
    let fit = Nuts::new().seed(1).sample(&density).unwrap();
    // The logit has the mean `digamma(a) - digamma(b)` and the variance `trigamma(a) + trigamma(b)`.
    let (mean, variance) = (1.5, std::f64::consts::PI.powi(2) / 3.0 - 1.25);
    for (name, variance) in [("x[0]", variance), ("x[1]", variance + 1.0)] {
        let x = fit.variable(name).unwrap();
        assert!(x.ess_bulk() > 400.0, "{name} mixes poorly");
        assert!((x.mean() - mean).abs() < 4.0 * x.mcse_mean(), "{name} has mean {}", x.mean());
        assert!((x.sd() - variance.sqrt()).abs() < 4.0 * x.mcse_sd(), "{name} has sd {}", x.sd());
    }
}
