//! Starting values by name, and what is said when no start is found.

use crate::support::{assert_close, assert_refused};
use probity::prelude::*;
use probity::{Evaluator, LogDensity, rand};

prob! {
    model Constrained() {
        let scale ~ HalfNormal(1.0);
        let below ~ Uniform(0.0, scale);
        let centred: [f64; 2] ~ Normal(below, scale);
        let shares ~ Dirichlet([1.0, 2.0, 3.0]);
        let cuts: [f64; 2] ~ Normal(0.0, 1.0).ordered();
        let factor ~ LkjCholesky(2, 1.0);
    }

    model Plain() {
        let mean ~ Normal(0.0, 1.0);
        let scale ~ HalfNormal(1.0);
        let shares ~ Dirichlet([1.0, 1.0]);
    }

    model Hopeless(x: [f64; n], y: [f64; n]) {
        let slope ~ HalfNormal(1.0);
        for i in 0..n {
            y[i] ~ Normal(0.0, x[i] - slope);
        }
    }

    model Cusp() {
        let gentle ~ Normal(0.0, 1.0);
        let sharp ~ Normal(0.0, 1.0);
        factor(gentle - sharp.sqrt());
    }
}

fn reached(model: &impl LogDensity, given: &[(&str, &[f64])]) -> Vec<f64> {
    let given: Vec<_> =
        given.iter().map(|(name, values)| (name.to_string(), values.to_vec())).collect();
    let (structure, mut position) = (model.structure().unwrap(), vec![0.5; model.dim()]);
    structure.unconstrain(&given, &mut position).unwrap();
    let mut values = vec![0.0; structure.variables().iter().map(|variable| variable.size()).sum()];
    model.evaluator().values(&position, &mut rand::rng(), &mut values);
    values
}

#[test]
fn every_kind_of_parameter_starts_at_its_value() {
    let given: [(&str, &[f64]); 6] = [
        ("scale", &[3.0]),
        ("below", &[2.5]),
        ("centred", &[-1.0, 4.0]),
        ("shares", &[0.2, 0.7, 0.1]),
        ("cuts", &[-1.0, 0.5]),
        ("factor", &[1.0, 0.0, 0.6, 0.8]),
    ];
    let found = reached(&Constrained::new().unwrap(), &given);
    let expected = given.map(|(_, values)| values).concat();
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, expected)| assert_close(found, expected));
}

#[test]
fn parameters_that_are_not_named_keep_their_coordinates() {
    let found = reached(&Plain::new().unwrap(), &[("mean", &[7.0])]);
    assert_eq!(found[0], 7.0);
    assert_close(found[1], 0.5_f64.exp());
}

fn start(init: impl Into<Init>) -> Nuts {
    Nuts::new().chains(1).warmup(10).draws(10).seed(1).quiet().init(init)
}

#[test]
fn a_start_that_does_not_fit_is_refused() {
    let model = Plain::new().unwrap();
    assert_refused(start([("scael", 1.0)]).sample(&model), &["`scael`", "did you mean `scale`"]);
    assert_refused(
        start([("shares", 1.0)]).sample(&model),
        &["1 value for `shares`", "2 elements"],
    );
    assert_refused(start([("scale", -1.0)]).sample(&model), &["`scale`", "outside the support"]);
    assert_refused(start([("shares", vec![0.5, 0.7])]).sample(&model), &["`shares", "support"]);
    assert_refused(start([("mean", f64::NAN)]).sample(&model), &["`mean`", "not finite"]);
}

#[test]
fn a_bound_that_another_parameter_sets_is_searched_for() {
    let model = Constrained::new().unwrap();
    assert!(start([("below", 6.5)]).sample(&model).is_ok());
    let impossible = start([("below", 2.0), ("scale", 1.0)]);
    assert_refused(impossible.sample(&model), &["`below`", "outside the support"]);
}

#[test]
fn a_density_that_is_never_finite_names_statement_and_index() {
    let model = Hopeless::new(&[1.0, 1.0, -2.0], &[0.0; 3]).unwrap();
    let phrases = ["no starting point", "`x[i] - slope` is -", "(i = 2)", "starts.rs:26"];
    assert_refused(Nuts::new().seed(1).quiet().sample(&model), &phrases);
}

#[test]
fn a_gradient_that_is_not_finite_names_parameter_and_statement() {
    let result = start([("sharp", 0.0)]).sample(&Cusp::new().unwrap());
    assert_refused(result, &["derivative by `sharp` is -inf", "`factor(gentle - sharp.sqrt())`"]);
}
