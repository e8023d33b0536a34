//! `Optimize` and the Laplace approximation.

use crate::conjugate::exact;
use crate::support::{assert_clean, assert_near, assert_warns};
use probity::approximation::Laplace;
use probity::autodiff::Float;
use probity::prelude::*;
use probity::{DensityFn, Differentiated, Stop, WarningKind};

#[test]
fn modes_match_the_closed_forms_with_and_without_the_jacobian() {
    for dim in [2, 20] {
        let exact = exact(dim);
        for (seed, jacobian) in (0..50).zip([false, true].into_iter().cycle()) {
            let optimum = Optimize::new().jacobian(jacobian).seed(seed).run(&exact.model).unwrap();
            assert_eq!(optimum.stop(), Stop::Converged);
            assert_clean(&optimum);
            let mode = optimum.mode();
            assert_near(mode.variance, exact.scale / (exact.power() + f64::from(!jacobian)), 1e-5);
            mode.beta.iter().zip(&exact.mean).for_each(|(a, b)| assert_near(*a, *b, 1e-5));
        }
    }
}

#[test]
fn laplace_covariances_match_the_closed_form() {
    for (dim, seed) in [(2, 1), (2, 2), (20, 1), (20, 2)] {
        let exact = exact(dim);
        let fit = Laplace::new().seed(seed).run(&exact.model).unwrap();
        let variance = exact.scale / exact.power();
        assert_near(fit.position()[0], variance.ln(), 1e-9);
        for (i, row) in fit.covariance().iter().enumerate() {
            for (j, &entry) in row.iter().enumerate() {
                let expected = match (i, j) {
                    (0, 0) => exact.power().recip(),
                    (0, _) | (_, 0) => 0.0,
                    _ => variance * exact.covariance[i - 1][j - 1],
                };
                assert_near(entry, expected, 1e-7);
            }
        }
        // Four standard errors of the sd of 1000 draws.
        let sd = (variance * exact.covariance[0][0]).sqrt();
        assert_near(fit.variable("beta[0]").unwrap().sd(), sd, 0.09 * sd);
    }
}

#[test]
fn the_optimiser_follows_a_curved_valley_and_says_when_it_is_cut_short() {
    let rosenbrock =
        Differentiated::new(2, |x| -((x[1] - x[0] * x[0]).powi(2) * 100.0 + (x[0] - 1.0).powi(2)));
    let optimum = Optimize::new().init([-1.2, 1.0]).seed(1).run(&rosenbrock).unwrap();
    assert_clean(&optimum);
    optimum.position().iter().for_each(|&x| assert_near(x, 1.0, 1e-5));
    let short = Optimize::new().init([-1.2, 1.0]).max_iterations(5).run(&rosenbrock).unwrap();
    assert_eq!((short.stop(), short.iterations()), (Stop::IterationLimit, 5));
    assert_warns(&short, WarningKind::NotConverged, "raise `max_iterations`");
}

#[test]
fn scales_that_differ_by_a_trillion_are_no_ridge() {
    let (means, sds) = ([3.0, 4e5, -2.0], [1e-6, 1e6, 1.0]);
    let density = DensityFn::new(3, move |x, gradient| {
        let term = |i: usize| {
            gradient[i] = (means[i] - x[i]) / (sds[i] * sds[i]);
            0.5 * gradient[i] * (x[i] - means[i])
        };
        (0..3).map(term).sum()
    });
    for seed in 0..20 {
        let optimum = Optimize::new().seed(seed).run(&density).unwrap();
        assert_clean(&optimum);
        (0..3).for_each(|i| assert_near(optimum.position()[i], means[i], 1e-4 * sds[i]));
    }
}

#[test]
fn a_coarse_tolerance_does_not_turn_a_long_valley_into_a_ridge() {
    let valley =
        Differentiated::new(2, |x| -((x[0] + x[1]).powi(2) + (x[0] - x[1]).powi(2) * 1e-3));
    for seed in 0..20 {
        assert_clean(&Optimize::new().tolerance(1e-2).seed(seed).run(&valley).unwrap());
    }
}

#[test]
fn a_start_at_the_bottom_of_a_valley_is_not_taken_for_a_mode() {
    let two_wells = Differentiated::new(1, |x| -(x[0] * x[0] - 1.0).powi(2));
    let optimum = Optimize::new().init([0.0]).seed(1).run(&two_wells).unwrap();
    assert_near(optimum.position()[0].abs(), 1.0, 1e-5);
}
