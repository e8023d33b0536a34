//! Simulations from a fit and from a prior.

use crate::support::*;
use probity_runtime::{Draws, Fit, LogDensity, Table, WarningKind};

#[test]
fn new_rows_without_outcomes_get_one_prediction_a_draw() {
    let model = Gaussian::with_rows(12);
    let mut table = Table::new();
    table.insert("id", [1, 2, 3, 4, 5]).unwrap();
    let predicted = model.fit(1000).predict(&table).unwrap();
    assert_eq!((predicted.len(), predicted.elements("y").unwrap().len()), (4000, 5));
    // A new observation follows Student's t with 11 degrees of freedom.
    let ((n, mean, sd), y) = (describe(&model.y), predicted.variable("y[4]").unwrap());
    let spread = sd * ((1.0 + 1.0 / n) * 11.0 / 9.0).sqrt();
    assert!(
        (y.mean() - mean).abs() < 4.0 * y.mcse_mean()
            && (y.sd() - spread).abs() < 4.0 * y.mcse_sd()
    );
}

#[test]
fn predictions_keep_their_chain_and_the_fits_warnings() {
    let model = Gaussian::with_rows(3);
    let mut run = model.run(200);
    edit(&mut run, |chain, row, _| (row[0], row[1]) = (chain as f64, 0.0));
    let fit = Fit::<Gaussian>::new(run, model.structure());
    let predicted = fit.posterior_predictive().unwrap();
    assert_eq!(
        predicted.variable("y[2]").unwrap().chains(),
        [0.0, 1.0, 2.0, 3.0].map(|mu| vec![mu; 200])
    );
    assert_eq!(kinds(&predicted.warnings())[0], WarningKind::StuckChain);
    assert_eq!(predicted.summary().warnings(), fit.warnings());
}

#[test]
fn thinning_keeps_the_model_and_adds_no_warning() {
    let fit = Gaussian::with_rows(20).fit(500);
    let thinned = fit.thin(100).unwrap();
    assert_eq!(thinned.rows().nth(6), fit.rows().nth(600));
    assert_eq!((thinned.posterior_predictive().unwrap().len(), thinned.warnings()), (20, vec![]));
    assert_fails(fit.thin(0), &["at least 1"]);
}

#[test]
fn a_prior_needs_no_fit_and_no_convergence() {
    let model = Gaussian::with_rows(4);
    let prior = Draws::from_prior(&model, 50, 7).unwrap();
    assert_eq!((prior.len(), prior.warnings()), (50, vec![]));
    assert!(prior.rows().eq(Draws::from_prior(&model, 50, 7).unwrap().rows()));
    assert!(prior.rows().ne(Draws::from_prior(&model, 50, 8).unwrap().rows()));
    assert_says(
        model.fit(10).prior_predictive().unwrap().summary(),
        &["Gaussian: prior predictive", "y[3]"],
    );
    assert_fails(prior.posterior_predictive(), &["needs the fit of a `prob!` model"]);
}
