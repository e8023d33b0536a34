//! Default NUTS on compiled models, against answers that are known exactly.

mod hierarchy;
mod ranks;

use probity::{Draws, Variable};

/// The mean of a function of each draw is within four standard errors of `expected`.
#[track_caller]
fn assert_mean(fit: &Draws, values: impl Iterator<Item = f64>, expected: f64, what: &str) {
    let values: Vec<f64> = values.collect();
    let draws =
        Variable::from_chains(&Vec::from_iter(values.chunks(fit.draws_per_chain()))).unwrap();
    let (mean, error) = (draws.mean(), draws.mcse_mean());
    assert!(error < 0.25 * expected, "{what}: an error of {error} would hide too much");
    assert!((mean - expected).abs() < 4.0 * error, "{what}: {mean} ± {error}, not {expected}");
}

probity::prob! {
    model Independent() {
        let x: [f64; 10] ~ Normal(0.0, 1.0);
    }
}

#[test]
fn a_million_draws_of_ten_normals_have_the_right_spread() {
    let fit = probity::Nuts::new().draws(250_000).seed(21).sample(&Independent::new().unwrap());
    let fit = fit.unwrap();
    let squares = fit.rows().map(|x| x.iter().map(|x| x * x).sum::<f64>() / 10.0);
    assert_mean(&fit, squares, 1.0, "x squared");
}
