//! What every method's result and settings have in common.

use crate::conjugate::{Regression, exact};
use crate::support::assert_refused;
use probity::Undefined;
use probity::prelude::*;

fn every_result(model: &Regression, threads: usize) -> [Draws; 6] {
    [
        Optimize::new().seed(7).threads(threads).run(model).unwrap().into(),
        LaplaceApproximation::new().seed(7).threads(threads).run(model).unwrap().into(),
        Pathfinder::new().seed(7).threads(threads).run(model).unwrap().into(),
        Advi::new().seed(7).threads(threads).run(model).unwrap().into(),
        Smc::new().particles(1000).seed(7).threads(threads).run(model).unwrap().into(),
        NestedSampling::new().seed(7).threads(threads).run(model).unwrap().into(),
    ]
}

#[test]
fn a_seed_fixes_the_result_whatever_the_threads() {
    let model = exact(3).model;
    for (one, three) in every_result(&model, 1).iter().zip(every_result(&model, 3)) {
        assert!(one.rows().eq(three.rows()), "{one}");
        assert_eq!(one.to_string(), three.to_string());
    }
}

#[test]
fn results_print_predict_and_save_like_a_fit_but_without_r_hat() {
    let (model, folder) = (exact(3).model, tempfile::tempdir().unwrap());
    let headlines = ["converged", "Pareto k", "Pareto k", "Pareto k", "ln evidence", "ln evidence"];
    for (draws, headline) in every_result(&model, 1).iter().zip(headlines) {
        let summary = draws.summary().to_string();
        assert!(summary.contains(headline) && summary.contains("beta[1]"), "{summary}");
        assert!(!summary.contains("r-hat") && !summary.contains("chain"), "{summary}");
        let variance = draws.variable("variance").unwrap();
        assert!(variance.r_hat().is_nan() && variance.undefined() == Some(Undefined::NoChains));
        assert_eq!(draws.posterior_predictive().unwrap().len(), draws.len());

        let path = folder.path().join("draws.csv");
        draws.save(&path).unwrap();
        assert_eq!(Fit::open(&path, &model).unwrap().summary().to_string(), summary);
        draws.report(folder.path().join("report.html")).unwrap();
    }
}

#[test]
fn a_bad_setting_is_named() {
    let model = exact(3).model;
    assert_refused(Optimize::new().tolerance(f64::NAN).run(&model), "`tolerance`");
    assert_refused(Optimize::new().threads(0).run(&model), "`threads`");
    assert_refused(LaplaceApproximation::new().draws(0).run(&model), "`draws`");
    assert_refused(LaplaceApproximation::new().draws(usize::MAX).run(&model), "memory");
    assert_refused(Pathfinder::new().paths(0).run(&model), "`paths`");
    assert_refused(Pathfinder::new().init(Init::per_chain([[0.0; 3]])).run(&model), "`init`");
    assert_refused(Advi::new().max_iterations(0).run(&model), "`max_iterations`");
    assert_refused(Smc::new().particles(3).run(&model), "`particles`");
    assert_refused(Smc::new().target_ess(1.0).run(&model), "`target_ess`");
    assert_refused(NestedSampling::new().live_points(3).run(&model), "`live_points`");
    assert_refused(NestedSampling::new().slices(0).run(&model), "`slices`");
}
