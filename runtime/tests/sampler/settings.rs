//! Settings, good and bad, and starting points.

use crate::support::*;
use probity_runtime::*;

#[test]
fn a_bad_setting_is_named() {
    let model = series(2, 0.0);
    macro_rules! refused {
        ($($sampler:expr => $part:literal,)*) => { $(assert_fails($sampler.sample(&model), &[$part]);)* };
    }
    refused! {
        Nuts::new().chains(0) => "`chains` must be at least 1, but it is 0",
        Nuts::new().draws(0) => "`draws`",
        Nuts::new().thin(0) => "`thin`",
        Nuts::new().threads(0) => "`threads`",
        Nuts::new().draws(1 << 50) => "more memory than there is",
        Nuts::new().chains(usize::MAX) => "more memory than there is",
        Nuts::new().warmup(usize::MAX) => "more iterations than can be counted",
        Nuts::new().target_accept(1.0) => "`target_accept`",
        Nuts::new().target_accept(f64::NAN) => "`target_accept`",
        Nuts::new().step_size(0.0) => "`step_size`",
        Nuts::new().max_depth(0) => "`max_depth`",
        Nuts::new().max_depth(256) => "`max_depth`",
        Nuts::new().init([1.0]) => "a position of length 2",
        Nuts::new().init([1.0, f64::NAN]) => "`init` must be finite",
        Nuts::new().init([("mu", 1.0)]) => "no named parameters",
        Nuts::new().init(Init::per_chain([[0.0, 0.0]])) => "each of the 4 chains",
        Nuts::new().until_ess(0) => "`until_ess`",
        Nuts::new().until_ess(400).max_draws(10) => "`max_draws` must be at least `draws`, 1000",
        Hmc::new().step_size(-0.1) => "`step_size`",
        Hmc::new().steps(0) => "`steps`",
        Hmc::new().jitter(1.0) => "`jitter`",
        Metropolis::new().scale(f64::INFINITY) => "`scale`",
        Metropolis::new().single_site().proposal(|_, _, _| 0.0) => "`proposal` replaces",
        Ensemble::new().walkers(5) => "at least 6 for 2 coordinates",
        Ensemble::new().walkers(usize::MAX) => "to fit in memory",
        ParallelTempering::new().temperatures(1) => "`temperatures`",
        ParallelTempering::new().hottest(1.0) => "`hottest`",
        ParallelTempering::new().over_nuts(Nuts::new().max_depth(0)) => "`max_depth`",
    }
}

#[test]
fn a_density_that_is_nowhere_positive_is_an_error() {
    let nowhere = DensityFn::new(2, |_, _| f64::NEG_INFINITY);
    for_every_sampler!(|_name, sampler| {
        assert_fails(sampler.sample(&nowhere), &["found no starting point", "is -inf"]);
        assert_fails(sampler.init([0.0, 0.0]).sample(&nowhere), &["values given to `init`"]);
    });
}

#[test]
fn a_gradient_that_is_not_finite_is_named() {
    let broken = DensityFn::new(2, |_, gradient| {
        gradient[1] = f64::NAN;
        0.0
    });
    assert_fails(Nuts::new().sample(&broken), &["the gradient is NaN in coordinate 1"]);
}

#[test]
fn a_support_far_from_zero_is_found() {
    let model = DensityFn::new(1, |x, gradient| {
        gradient[0] = 8.0 / (x[0] - 30.0) - 1.0;
        8.0 * (x[0] - 30.0).ln() - x[0]
    });
    assert_moments(&Nuts::new().seed(1).sample(&model).unwrap(), 0, (39.0, 3.0), "Gamma(9, 1)");
}

#[test]
fn an_improper_posterior_ends_with_warnings() {
    let flat = DensityFn::new(2, |x, gradient| {
        gradient.copy_from_slice(&[-x[0], 0.0]);
        -0.5 * x[0] * x[0]
    });
    for_every_sampler!(|name, sampler| {
        assert!(!sampler.draws(200).sample(&flat).unwrap().warnings().is_empty(), "{name}");
    });
}

#[test]
fn a_given_warm_up_is_exact_however_short() {
    for_every_sampler!(|name, sampler| for length in [0, 1, 2, 7, 12, 30, 150] {
        let fit = sampler.clone().warmup(length).chains(1).draws(3).sample(&series(3, 0.5));
        assert_eq!(fit.unwrap().run().chains[0].warmup, length, "{name}");
    });
}

#[test]
fn each_chain_may_have_its_own_start() {
    let sampler = Nuts::new().chains(2).init(Init::per_chain([[30.0], [-30.0]])).seed(1);
    let fit = sampler.sample(&mixture([(0.5, -30.0, 1.0), (0.5, 30.0, 1.0)])).unwrap();
    let chains = &fit.run().chains;
    assert!(chains[0].values.iter().all(|&x| x > 0.0) && chains[1].values.iter().all(|&x| x < 0.0));
}

#[test]
fn the_reported_seed_repeats_a_run_that_had_none() {
    let (sampler, model) = (Nuts::new().draws(20), series(2, 0.5));
    let fit = sampler.sample(&model).unwrap();
    assert_eq!(bits(&fit), bits(&sampler.seed(fit.seed()).sample(&model).unwrap()));
}
