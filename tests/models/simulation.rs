//! Prior and posterior predictive draws, against the moments of their distributions.

use crate::support::{assert_moments, assert_refused, column, fixed_at, shapes};
use probity::prelude::*;

prob! {
    model Hierarchy(group: [Index<groups>; n], y: [f64; n]) {
        let mu ~ Normal(y.mean(), 2.0);
        let alpha: [f64; groups] ~ Normal(mu, 1.0);
        y ~ Normal(alpha[group], 2.0);
        pub let residual = y[0] - alpha[group[0]];
    }

    model Shaped() {
        let cuts: [f64; 3] ~ Uniform(0.0, 1.0).ordered();
        let balanced: [f64; 4] ~ ZeroSumNormal(1.0);
        let walk: [f64; 3];
        walk[0] ~ Normal(0.0, 1.0);
        for t in 1..3 {
            walk[t] ~ Normal(walk[t - 1], 1.0);
        }
        let edge ~ Exponential(1.0).above(walk[0].abs());
        pub let beyond = edge - walk[0].abs();
    }

    model Outcomes(count: u64, mixed: f64, chain: [f64; 2], seen: [Option<f64>; 2]) {
        let rate ~ Exponential(1.0);
        count ~ Poisson(rate).zero_inflated(0.5);
        mixed ~ Mixture([0.25, 0.75], |k| Normal(rate * k as f64, 1.0));
        chain ~ HiddenMarkov([1.0, 0.0], [[0.5, 0.5], [0.0, 1.0]], |t, k| Normal(rate * k as f64, 1.0));
        let filled: [f64; 2] ~ Normal(rate, 3.0).given(seen);
    }

    model Walk(y: [f64; n]) {
        let drift ~ Normal(0.0, 1.0);
        for t in 1..n {
            y[t] ~ Normal(y[t - 1] + drift, 1.0);
        }
    }

    model Backwards(y: [f64; n]) {
        let drift ~ Normal(0.0, 1.0);
        for t in 0..n - 1 {
            y[t] ~ Normal(y[t + 1] + drift, 1.0);
        }
    }

    model Forced() {
        let a ~ Uniform(0.0, 1.0);
        let b ~ Uniform(0.0, 1.0);
        factor((b - a).max(0.0).ln());
    }

    model Improper(y: f64) {
        let mean ~ Flat;
        y ~ Custom(|y| -(y - mean).abs());
    }
}

fn hierarchy() -> Hierarchy {
    Hierarchy::new(&Factor::from_labels(&["a", "b", "a"]), &[9.0, 10.0, 11.0]).unwrap()
}

#[test]
fn the_prior_gives_parameters_kept_values_and_outcomes() {
    let prior = Draws::from_prior(&hierarchy(), 4000, 1).unwrap();
    let expected = [("mu", vec![]), ("alpha", vec![2]), ("residual", vec![]), ("y", vec![3])];
    assert_eq!(shapes(&prior), expected);
    assert_moments(&prior, "mu", 10.0, 2.0);
    assert_moments(&prior, "alpha[b]", 10.0, 5.0_f64.sqrt());
    assert_moments(&prior, "y[2]", 10.0, 3.0);
    assert_moments(&prior, "residual", 0.0, 2.0);
}

#[test]
fn constrained_and_recursive_priors_are_drawn_from() {
    let prior = Draws::from_prior(&Shaped::new().unwrap(), 4000, 2).unwrap();
    // Order statistics of three uniforms are Beta(k, 4 - k).
    assert_moments(&prior, "cuts[0]", 0.25, (3.0_f64 / 80.0).sqrt());
    assert_moments(&prior, "cuts[1]", 0.5, 0.05_f64.sqrt());
    let total: f64 = (0..4).map(|k| column(&prior, &format!("balanced[{k}]"))[0]).sum();
    assert!(total.abs() < 1e-12 && column(&prior, "balanced[3]")[0] != 0.0);
    assert_moments(&prior, "walk[2]", 0.0, 3.0_f64.sqrt());
    assert_moments(&prior, "beyond", 1.0, 1.0);
}

#[test]
fn replicates_follow_their_draw_and_are_the_same_on_any_number_of_threads() {
    let fit = fixed_at(&hierarchy(), &[0.0, -5.0, 5.0, 0.0]);
    let replicates = fit.posterior_predictive().unwrap();
    assert_eq!(shapes(&replicates), [("y", vec![3])]);
    assert_moments(&replicates, "y[1]", 5.0, 2.0);
    assert_moments(&replicates, "y[2]", -5.0, 2.0);
    let values = column(&replicates, "y[0]");
    assert!(!values[1..].contains(&values[0]), "batches must not share random numbers");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(values, column(&pool.install(|| fit.posterior_predictive().unwrap()), "y[0]"));
}

#[test]
fn combined_distributions_are_simulated() {
    let model = Outcomes::new(1, 0.0, &[0.0; 2], &[Some(1.0), None]).unwrap();
    let replicates = fixed_at(&model, &[4.0, 1.0, 50.0]).posterior_predictive().unwrap();
    assert_moments(&replicates, "count", 2.0, 6.0_f64.sqrt());
    assert_moments(&replicates, "mixed", 3.0, 2.0);
    assert_moments(&replicates, "chain[0]", 0.0, 1.0);
    assert_moments(&replicates, "chain[1]", 2.0, 5.0_f64.sqrt());
    assert_moments(&replicates, "seen[0]", 4.0, 3.0);
    let prior = Draws::from_prior(&model, 10, 1).unwrap();
    assert_eq!(column(&prior, "filled[0]"), column(&prior, "seen[0]"));
}

#[test]
fn a_series_is_replicated_one_step_ahead_and_simulated_whole_from_the_prior() {
    let model = Walk::new(&[100.0, 0.0, 50.0, 0.0]).unwrap();
    assert_moments(&fixed_at(&model, &[2.0]).posterior_predictive().unwrap(), "y[3]", 52.0, 1.0);
    assert_moments(&Draws::from_prior(&model, 4000, 3).unwrap(), "y[3]", 100.0, 12.0_f64.sqrt());
    let backwards = Draws::from_prior(&Backwards::new(&[0.0; 3]).unwrap(), 10, 1);
    assert_refused(backwards, &["reads an element of `y` before it is simulated"]);
}

#[test]
fn what_cannot_be_drawn_from_is_refused_by_statement() {
    assert_refused(Draws::from_prior(&Forced::new().unwrap(), 10, 1), &["`factor((b - a)"]);
    let model = Improper::new(1.0).unwrap();
    assert_refused(Draws::from_prior(&model, 10, 1), &["`let mean ~ Flat`", "simulation.rs"]);
    assert_refused(fixed_at(&model, &[0.0]).posterior_predictive(), &["`y ~ Custom("]);
}

#[test]
fn a_saved_fit_opens_with_its_model_and_reports_on_it() {
    let (model, folder) = (hierarchy(), tempfile::tempdir().unwrap());
    let fit = Nuts::new().seed(4).draws(200).quiet().sample(&model).unwrap();
    let [csv, zarr, html] =
        ["fit.csv", "fit.zarr", "fit.html"].map(|name| folder.path().join(name));
    fit.save(&csv).unwrap();
    let opened = Fit::open(&csv, &model).unwrap();
    assert_eq!(opened.loo().unwrap().pointwise(), fit.loo().unwrap().pointwise());
    let other = Hierarchy::new(&Factor::from_labels(&["a", "b", "a"]), &[9.0, 10.0, 12.0]).unwrap();
    assert_refused(Fit::open(&csv, &other), &["other observations"]);
    opened.save(&zarr).unwrap();
    for group in ["observed_data", "log_likelihood", "posterior_predictive"] {
        assert!(zarr.join(group).join("y").exists(), "{group}");
    }
    opened.report(&html).unwrap();
    let page = std::fs::read_to_string(html).unwrap();
    assert!(page.contains("effective parameters") && page.contains("simulated data sets"));
}
