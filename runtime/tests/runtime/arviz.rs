//! Our Zarr stores, opened by ArviZ itself. `.ci/arviz` installs it and runs these tests.

use crate::support::*;
use probity_runtime::{Draws, Kind, SummaryRow, VariableInfo};
use serde_json::{Value, json};
use std::env::var;
use std::process::Command;

fn through_arviz(draws: &Draws) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("fit.zarr");
    draws.save(&store).unwrap();
    let [python, reader] = ["ARVIZ_PYTHON", "ARVIZ_READER"].map(|name| var(name).expect(name));
    let output = Command::new(python).arg(reader).arg(store).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn assert_same_summary(found: &Value, draws: &Draws) {
    let summary = draws.summary();
    let check = |column: &str, ours: fn(&SummaryRow) -> f64| {
        let ours: Vec<f64> = summary.rows().iter().map(ours).collect();
        assert_close(&ours, &numbers(&found["summary"][column]), 1e-8, column);
    };
    check("mean", |row| row.mean);
    check("sd", |row| row.sd);
    check("hdi_3%", |row| row.hdi.0);
    check("hdi_97%", |row| row.hdi.1);
    check("mcse_mean", |row| row.mcse_mean);
    check("ess_bulk", |row| row.ess_bulk);
    check("ess_tail", |row| row.ess_tail);
    check("r_hat", |row| row.r_hat);
    assert_close(&draws.e_bfmi(), &numbers(&found["bfmi"]), 1e-8, "E-BFMI");
}

#[test]
#[ignore = "needs ArviZ; run .ci/arviz"]
fn a_fit_gives_our_summary_and_loo() {
    let model = Gaussian::new(&[0.1, -0.3, 0.4, 0.0, -0.2, 0.2, 0.7, -0.5, 9.0]);
    let fit = model.fit(500);
    let (found, loo) = (through_arviz(&fit), fit.loo().unwrap());
    assert_same_summary(&found, &fit);
    let check = |ours: &[f64], name| assert_close(ours, &numbers(&found["loo"][name]), 1e-8, name);
    check(&[loo.elpd(), loo.se(), loo.p_loo()], "totals");
    check(loo.pointwise(), "pointwise");
    check(loo.pareto_k(), "pareto_k");
    assert_eq!(numbers(&found["observed_data"]["y"]["values"]), model.y);
    let predicted: Vec<f64> =
        fit.posterior_predictive().unwrap().rows().flatten().copied().collect();
    assert_eq!(numbers(&found["posterior_predictive"]["y"]["values"]), predicted);
}

#[test]
#[ignore = "needs ArviZ; run .ci/arviz"]
fn labels_shapes_and_types_arrive() {
    let labels = ["Zürich", "St Louis, MN", "12"];
    let count = VariableInfo { kind: Kind::Integer, ..array("count", &[]) };
    let variables = vec![labelled("alpha", &[&labels]), count, array("m", &[2, 3])];
    // An even length: at an odd one, ArviZ's `summary` and its own `rhat` fold differently.
    let (mut run, mut previous) = (noise(variables, 300), 0.0);
    edit(&mut run, |chain, row, statistics| {
        previous = 0.9 * previous + row[0];
        (row[0], row[1], row[3]) = (previous, row[1] + chain as f64, (10.0 * row[3]).round());
        statistics.diverged = row[2] > 2.0;
    });
    let draws = draws(run);
    let found = through_arviz(&draws);
    assert_same_summary(&found, &draws);
    // ArviZ's names for the elements are ours too.
    for (name, row) in
        found["summary"]["names"].as_array().unwrap().iter().zip(draws.summary().rows())
    {
        assert_eq!(draws.variable(name.as_str().unwrap()).unwrap().mean(), row.mean, "{name}");
    }
    assert_eq!(found["posterior"]["alpha"]["dims"], json!(["chain", "draw", "group"]));
    assert_eq!(found["posterior"]["group"]["values"], json!(labels));
    assert_eq!(found["posterior"]["count"]["dtype"], "int64");
    let flags = found["sample_stats"]["diverging"]["values"].as_array().unwrap();
    assert_eq!(flags.iter().filter(|flag| *flag == "True").count(), draws.divergences());
    assert!(draws.divergences() > 0);
}

#[test]
#[ignore = "needs ArviZ; run .ci/arviz"]
fn a_prior_with_an_empty_array_or_a_missing_value_opens() {
    let prior = Draws::from_prior(&Gaussian::with_rows(0), 5, 1).unwrap();
    assert_eq!(through_arviz(&prior)["prior"]["y"]["values"], json!([]));
    let mut run = noise(vec![VariableInfo { kind: Kind::Integer, ..array("k", &[]) }], 1);
    run.sampler = "prior predictive".to_owned();
    edit(&mut run, |chain, row, _| row[0] = [1.0, f64::NAN, 3.0, 4.0][chain]);
    let found = through_arviz(&draws(run));
    assert_eq!(found["prior"]["k"]["values"], json!(["1.0", "nan", "3.0", "4.0"]));
}
