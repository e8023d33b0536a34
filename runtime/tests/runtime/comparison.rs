//! LOO, WAIC and the comparison of models.

use crate::support::*;
use probity_runtime::{Draws, Loo, WarningKind::*, compare};
use std::sync::atomic::Ordering;

/// Draws that hold nothing but a pointwise log likelihood, draw by draw.
fn stored(log_likelihood: &[f64], observations: usize) -> Draws {
    let mut run =
        noise(vec![array("log_lik", &[observations])], log_likelihood.len() / observations / 4);
    let mut rows = log_likelihood.chunks(observations);
    edit(&mut run, |_, row, _| row.copy_from_slice(rows.next().unwrap()));
    draws(run)
}

/// A model without parameters, whose leave-one-out densities are simply these.
fn fixed(densities: &[f64]) -> Loo {
    let row: Vec<f64> = densities.iter().map(|density| density.ln()).collect();
    stored(&row.repeat(100), row.len()).loo().unwrap()
}

#[test]
fn loo_and_waic_match_arviz() {
    for case in ORACLE["predictive"].as_array().unwrap() {
        let fit = stored(&numbers(&case["log_lik"]), 12);
        let check = |got: &[f64], want: &serde_json::Value, name| {
            assert_close(got, &numbers(&want[name]), 1e-8, name)
        };
        for want in case["loo"].as_array().unwrap() {
            let loo = fit.loo_with_efficiency(want["r_eff"].as_f64().unwrap()).unwrap();
            check(&[loo.elpd()], want, "elpd");
            check(&[loo.se()], want, "se");
            check(&[loo.p_loo()], want, "p_loo");
            check(&[loo.pareto_k_limit()], want, "good_k");
            check(loo.pointwise(), want, "elpd_i");
            check(loo.pareto_k(), want, "pareto_k");
            assert_eq!(
                kinds(loo.warnings()).contains(&ParetoK),
                case["name"] == "outlier",
                "{loo}"
            );
        }
        let waic = fit.waic().unwrap();
        check(&[waic.elpd()], &case["waic"], "elpd");
        check(&[waic.se()], &case["waic"], "se");
        check(&[waic.p_waic()], &case["waic"], "p_waic");
        check(waic.pointwise(), &case["waic"], "elpd_i");
        assert!(case["name"] != "outlier" || kinds(waic.warnings()).contains(&WaicVariance));
    }
}

#[test]
fn loo_streams_and_agrees_with_the_exact_answer() {
    let model = Gaussian::with_rows(6000);
    let loo = model.fit(500).loo().unwrap();
    assert!(model.largest_block.load(Ordering::Relaxed) <= 1 << 21);
    // With so many rows, leaving one out costs the fitted normal density one nat a parameter, half
    // of it in optimism. The Monte Carlo error is about sqrt(2 / 2000).
    let (n, _, sd) = describe(&model.y);
    let best_fit = -0.5 * n * (1.0 + (std::f64::consts::TAU * sd * sd * (n - 1.0) / n).ln());
    assert!((loo.elpd() - (best_fit - 2.0)).abs() < 0.2, "{loo} against {best_fit}");
    assert!((loo.p_loo() - 2.0).abs() < 0.2, "{loo}");
    assert_says(loo, &["6000 observations", "Every Pareto k is below 0.70"]);
}

#[test]
#[ignore = "takes about a minute"]
#[cfg(target_os = "linux")]
fn loo_of_a_million_rows_and_4000_draws_never_holds_its_32_gb() {
    let loo = Gaussian::with_rows(1_000_000).fit(1000).loo().unwrap();
    assert!(loo.pointwise().len() == 1_000_000 && (loo.p_loo() - 2.0).abs() < 0.2, "{loo}");
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
    assert!(peak.parse::<usize>().unwrap() < 2_000_000, "{peak} kB");
}

#[test]
fn a_missing_observation_is_skipped_and_an_outlier_is_named() {
    let fit = Gaussian::new(&[0.1, f64::NAN, -0.3, 0.4, 0.0, -0.2, 0.2, 30.0]).fit(500);
    let loo = fit.loo().unwrap();
    assert_eq!((loo.pointwise().len(), loo.observation(1).unwrap().as_str()), (7, "y[2]"));
    assert_says(&loo.warnings()[0], &["Pareto k", "of 7 observations: `y[7]`"]);
    let ((mu, sigma), all) = (fit.draws().nth(700).unwrap(), fit.log_likelihood().unwrap());
    let expected = -0.5 * ((0.4 - mu) / sigma).powi(2) - sigma.ln() - 0.918_938_533_204_672_7;
    assert_close(
        &[all.variable("y[3]").unwrap().values()[700]],
        &[expected],
        1e-12,
        "log likelihood",
    );
}

#[test]
fn loo_refuses_what_it_cannot_estimate() {
    assert_fails(draws(noise(vec![array("a", &[])], 10)).loo(), &["Fit::open"]);
    assert_fails(Gaussian::with_rows(5).fit(0).loo(), &["two draws"]);
    assert_fails(
        stored(&[0.0, f64::NAN, 0.0, 0.0], 1).waic(),
        &["`log_lik[0]` is NaN under 1 draw"],
    );
    assert_eq!(
        kinds(Gaussian::with_rows(5).fit(1).loo().unwrap().warnings()),
        [TooFewDraws, ParetoK]
    );
}

#[test]
fn stacking_finds_the_best_mixture() {
    // 2 ln(0.2 + 0.6 w) + ln(0.8 - 0.6 w) is greatest at w = 7/9. The third model never helps.
    let (a, b, c) = (fixed(&[0.8, 0.8, 0.2]), fixed(&[0.2, 0.2, 0.8]), fixed(&[0.45, 0.45, 0.45]));
    let comparison = compare(&[("b", &b), ("c", &c), ("a", &a)]).unwrap();
    let [first, second, third] = comparison.rows() else { panic!() };
    assert_eq!([&first.name, &second.name, &third.name], ["a", "c", "b"]);
    assert_close(
        &[first.weight, second.weight, third.weight],
        &[7.0 / 9.0, 0.0, 2.0 / 9.0],
        1e-7,
        "weights",
    );
    // The differences are ln 4 times (-1, -1, 1).
    let expected = [-(4.0_f64.ln()), 4.0_f64.ln() * (8.0_f64 / 3.0).sqrt()];
    assert_close(&[third.difference, third.difference_se], &expected, 1e-12, "difference");
    assert_says(comparison, &["weight", "0.78"]);
}

#[test]
fn models_are_compared_only_on_the_same_observations() {
    assert_fails(
        compare(&[("a", &fixed(&[0.5])), ("b", &fixed(&[0.5, 0.5]))]),
        &["1 and 2 observations"],
    );
    let model = Gaussian::with_rows(50);
    let halved = Gaussian::new(&model.y.iter().map(|y| y / 2.0).collect::<Vec<_>>());
    let [one, other] = [model, halved].map(|model| model.fit(500).loo().unwrap());
    assert_eq!(
        kinds(compare(&[("y", &one), ("half", &other)]).unwrap().warnings()),
        [DifferentData]
    );
}
