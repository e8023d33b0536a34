//! Inputs that other tools have got wrong. The expected values are closed forms, or from mpmath.

use crate::{assert_close, scalars};
use probity_autodiff::{Dual, logistic};
use probity_distributions::generic::{
    Bounds, Censoring, Family, ln_mixture, ln_mixture_of_vectors,
};
use probity_distributions::*;
use rand::{SeedableRng, rngs::StdRng};

fn variable(x: f64) -> Dual {
    Dual::variable(x, 0)
}

#[test]
fn the_normal_tail_is_finite_forty_deviations_out() {
    let standard = Normal::new(Dual::constant(0.0), Dual::constant(1.0)).unwrap();
    let tail = standard.ln_cdf(variable(-40.0));
    assert_close(tail.primal, -804.608442013754, 1e-14);
    assert_close(tail.tangents[0], 40.0249688472073, 1e-13);
}

#[test]
fn censoring_far_to_the_right_mirrors_the_left() {
    for bounds in [Censoring::Right.bounds(9.0), Censoring::Left.bounds(-9.0)] {
        let censored = Family::Normal.ln_probability(&scalars(&[0.0, 1.0]), bounds);
        assert_close(censored, -43.6281491133321, 1e-14);
    }
}

#[test]
fn the_negative_binomial_tends_to_the_poisson_without_a_jump() {
    let at = |dispersion: f64| NegativeBinomial::new(5.0, dispersion).unwrap().ln_pdf(20);
    assert_close(at(1e16), -15.1468582120715, 1e-13);
    assert_close(at(1e5), -15.1458333147268, 1e-13);
    for dispersion in (50..=160).map(|tenths| 10_f64.powf(f64::from(tenths) / 10.0)) {
        // The first correction is `((k - mean)^2 - k) / (2 dispersion)`.
        let error = at(dispersion) + 15.1468582120715 - 102.5 / dispersion;
        assert!(error.abs() < 2e3 / dispersion.powi(2) + 2e-13, "{error:e} at {dispersion:e}");
    }
}

#[test]
fn a_near_certain_success_keeps_its_slope() {
    let slope = BernoulliLogit::new(variable(30.0)).unwrap().ln_pdf(true).tangents[0];
    assert_close(slope, 9.3576229688393e-14, 1e-13);
}

#[test]
fn huge_log_odds_do_not_overflow() {
    let trial = BinomialLogit::new(1, 900.0).unwrap();
    assert_eq!((trial.ln_pdf(1), trial.ln_pdf(0)), (0.0, -900.0));
}

#[test]
fn a_poisson_rate_may_be_zero() {
    let mass = Poisson::new(variable(0.0)).unwrap().ln_pdf(0);
    assert_eq!((mass.primal, mass.tangents[0]), (0.0, -1.0));
}

#[test]
fn a_mixture_weight_of_zero_has_its_true_gradient() {
    let [w0, w1, m0, m1] = Dual::variables([0.0, 1.0, 0.0, 1.0]);
    let zero = Dual::constant(0.0);
    let [l0, l1] = [m0, m1].map(|mean| Normal::new(mean, zero + 1.0).unwrap().ln_pdf(zero));
    for mixture in [
        ln_mixture(&[w0, w1], &[l0, l1]),
        ln_mixture(&[w1, w0], &[l1, l0]),
        ln_mixture(&[w0, w1, zero], &[l0, l1, zero + 2000.0]),
        ln_mixture_of_vectors::<Dual<4>>(&[w0, w1].into(), &[l0, l1].into()),
    ] {
        assert_close(mixture.primal, -1.41893853320467, 1e-14);
        for (got, expected) in mixture.tangents.into_iter().zip([1.64872127070013, 1.0, 0.0, -1.0])
        {
            assert_close(got, expected, 1e-14);
        }
    }
}

#[test]
fn a_discrete_truncation_includes_its_bound() {
    let bounds = Bounds { lower: Some(1.0), upper: None };
    let normaliser = Family::Poisson.ln_probability(&scalars(&[1.0]), bounds);
    assert_close(Poisson::new(1.0).unwrap().ln_pdf(1) - normaliser, -0.541324854612918, 1e-14);
}

#[test]
fn a_sparse_dirichlet_visits_each_corner() {
    let sparse = Dirichlet::new(&[1e-5; 3]).unwrap();
    let mut corners = [0.0_f64; 3];
    for x in sparse.sample_iter(StdRng::seed_from_u64(1)).take(10_000) {
        assert_close(x.iter().sum(), 1.0, 1e-12);
        corners.iter_mut().zip(x).for_each(|(corner, x)| *corner += x / 1e4);
    }
    // The standard error is 0.0047.
    assert!(corners.iter().all(|share| (share - 1.0 / 3.0).abs() < 0.02), "{corners:?}");
}

#[test]
fn two_logistic_probabilities_make_a_simplex() {
    let choice = Categorical::new(&[logistic(2.0), logistic(-2.0)]).unwrap();
    assert_close(choice.ln_pdf(0), -0.126928011042972, 1e-13);
}
