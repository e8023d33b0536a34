//! What `new`, `load` and `from_table` take, and what they say when they refuse.

use crate::support::{assert_refused, fixed_at, shapes};
use probity::LogDensity;
use probity::prelude::*;

prob! {
    model Regression(X: [[f64; K]; N], y: [f64; N]) {
        let beta: [f64; K] ~ Normal(0.0, 1.0);
        y ~ Normal(X.dot(beta), 1.0);
    }

    model Waits(wait: [f64; n], visits: [u64; n]) {
        let rate ~ Exponential(1.0);
        wait ~ Gamma(2.0, rate);
        visits ~ Poisson(rate);
    }

    model Positions(J: usize, at: [usize; n], y: [Option<f64>; n]) {
        let level: [f64; J] ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(level[at[i] - 1], 1.0);
        }
    }

    model Gaps(time: [f64; n], gap: [f64; n - 1]) {
        assert!(time[0] >= 0.0, "time starts at zero");
        let noise ~ HalfNormal(1.0);
        gap ~ Normal(time[1..n] - time[0..n - 1], noise);
    }

    model League(home: [Index<teams>; n], away: [Index<teams>; n], margin: [f64; n]) {
        let skill: [f64; teams] ~ Normal(0.0, 1.0);
        margin ~ Normal(skill[home] - skill[away], 1.0);
    }
}

fn load<M>(name: &str, text: &str, load: fn(std::path::PathBuf) -> M) -> M {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    load(folder.path().join(name))
}

#[test]
fn a_model_can_be_shared_between_threads_and_shows_its_sizes() {
    fn shared(model: impl Clone + Send + Sync + std::fmt::Debug + 'static) -> String {
        format!("{model:?}")
    }
    let model = Regression::new(&[[1.0, 2.0]; 3], &[0.0; 3]).unwrap();
    assert_eq!(shared(model), "Regression({N: 3, K: 2})");
}

#[test]
fn lengths_that_differ_name_both_arguments() {
    let phrases = ["`y` has the length 6", "`N`, which is 5", "`X` has the shape [5, 1]"];
    assert_refused(Regression::new(&[[1.0]; 5], &[0.0; 6]), &phrases);
    let phrases = ["`gap` has the length 3", "`n - 1`, which is 2", "`time` has the length 3"];
    assert_refused(Gaps::new(&[0.0, 1.0, 2.0], &[1.0; 3]), &phrases);
}

#[test]
fn a_size_that_a_file_states_must_agree() {
    let text = r#"{"N": 3, "K": 1, "X": [[1], [2]], "y": [1, 2]}"#;
    assert_refused(load("a.json", text, Regression::load), &["[2, 1]", "`N` is given as 3"]);
}

#[test]
fn data_without_rows_takes_its_inner_size_from_the_file() {
    let model = load("a.json", r#"{"K": 4, "X": [], "y": []}"#, Regression::load).unwrap();
    assert_eq!(model.dim(), 4);
}

#[test]
fn an_outcome_outside_its_support_names_row_value_and_statement() {
    let phrases =
        ["`wait[1]` is -0.4", "Gamma", "`wait ~ Gamma(2.0, rate)` at tests/models/data.rs:15"];
    assert_refused(Waits::new(&[1.2, -0.4], &[0, 0]), &phrases);
    let file = load("waits.csv", "wait,visits\n1.2,1\n-0.4,2\n", Waits::load);
    assert_refused(file, &["`wait` in row 3 of", "waits.csv is -0.4"]);
}

#[test]
fn a_cell_of_the_wrong_type_names_its_row() {
    let file = |text| load("waits.csv", text, Waits::load);
    assert_refused(file("wait,visits\n1,1\n1,2.7\n"), &["`visits` in row 3", "2.7"]);
    assert_refused(file("wait,visits\n1,0\n1,NA\n1,1\n"), &["`visits` in row 3", "Option"]);
    assert_refused(file("wait,vists\n1,0\n"), &["no column `visits`", "`vists`"]);
    assert_refused(Waits::new(&[f64::NAN], &[0]), &["`wait[0]`", "NaN"]);
}

#[test]
fn an_index_out_of_range_names_its_row() {
    assert!(Positions::new(2, &[1, 2], &[None, Some(1.0)]).is_ok());
    let phrases = ["`level` has length 2", "`at[i] - 1` is 2", "`at[1]`"];
    assert_refused(Positions::new(2, &[1, 3], &[Some(1.0); 2]), &phrases);
    assert_refused(Positions::new(2, &[0], &[Some(1.0)]), &["is -1", "`at[0]`"]);
}

#[test]
fn a_size_too_large_for_memory_is_an_error() {
    assert_refused(Positions::new(1 << 50, &[1], &[None]), &["elements", "limit"]);
}

#[test]
fn an_assertion_gives_its_own_message() {
    assert_refused(Gaps::new(&[-1.0, 1.0], &[2.0]), &["time starts at zero"]);
}

#[test]
fn arguments_with_one_size_share_their_labels() {
    let [home, away] = [["Oslo", "Bern"], ["Bern", "Ulm"]].map(|names| Factor::from_labels(&names));
    let fit = fixed_at(&League::new(&home, &away, &[1.0, 2.0]).unwrap(), &[1.0, 2.0, 3.0]);
    assert_eq!(shapes(&fit), [("skill", vec![3])]);
    assert_eq!(fit.variable("skill[Oslo]").unwrap().mean(), 2.0);
}
