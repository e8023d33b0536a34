//! What every sampler must get right.

use crate::support::*;
use probity_runtime::*;
use rand::RngExt;

#[test]
fn every_sampler_recovers_a_line() {
    let ys = [-2.9, -3.1, -1.2, -1.6, 0.3, 0.4, 2.2, 1.7, 3.6, 4.9, 4.4, 6.3];
    let xs: [f64; 12] = std::array::from_fn(|i| 0.4 * i as f64 - 1.5);
    let (noise, prior) = (0.8_f64.powi(-2), 2.5_f64.powi(-2));
    let line = DensityFn::new(2, move |p, gradient| {
        let mut total = -0.5 * prior * (p[0] * p[0] + p[1] * p[1]);
        gradient.copy_from_slice(&[-prior * p[0], -prior * p[1]]);
        for (x, y) in xs.iter().zip(ys) {
            let residual = y - p[0] - p[1] * x;
            total -= 0.5 * noise * residual * residual;
            gradient[0] += noise * residual;
            gradient[1] += noise * residual * x;
        }
        total
    });
    // The posterior's precision is [[a, b], [b, d]], and that times its mean is [u, v].
    let sum = |term: fn(f64, f64) -> f64| noise * (0..12).map(|i| term(xs[i], ys[i])).sum::<f64>();
    let (a, b, d) = (prior + sum(|_, _| 1.0), sum(|x, _| x), prior + sum(|x, _| x * x));
    let (u, v, det) = (sum(|_, y| y), sum(|x, y| x * y), a * d - b * b);
    for_every_sampler!(|name, sampler| {
        let fit = sampler.sample(&line).unwrap();
        assert_moments(&fit, 0, ((d * u - b * v) / det, (d / det).sqrt()), name);
        assert_moments(&fit, 1, ((a * v - b * u) / det, (a / det).sqrt()), name);
    });
}

#[test]
fn every_sampler_recovers_a_correlated_pair() {
    for_every_sampler!(|name, sampler| {
        let fit = sampler.sample(&series(2, 0.8)).unwrap();
        assert_moments(&fit, 0, (0.0, 1.0), name);
        assert_moments(&fit, 1, (0.0, 1.0), name);
        assert_mean(&fit, |x| x[0] * x[1], 0.8, name);
    });
}

#[test]
fn every_sampler_recovers_an_overlapping_mixture() {
    let square = 0.3 * (4.0 + 0.64) + 0.7 * (1.0 + 1.44);
    for_every_sampler!(|name, sampler| {
        let fit = sampler.sample(&mixture([(0.3, 2.0, 0.8), (0.7, -1.0, 1.2)])).unwrap();
        assert_mean(&fit, |x| x[0], 0.3 * 2.0 - 0.7, name);
        assert_mean(&fit, |x| x[0] * x[0], square, name);
    });
}

/// `m ~ Uniform(-0.5, 2)` and `0.1 ~ Normal(m, 0.3)`, on the logit scale and between walls.
#[test]
fn every_sampler_respects_the_bounds_of_a_uniform_prior() {
    let bounded = |u: f64| -0.5 + 2.5 / (1.0 + (-u).exp());
    let transformed = DensityFn::new(1, move |u, gradient| {
        let (m, share) = (bounded(u[0]), (bounded(u[0]) + 0.5) / 2.5);
        gradient[0] = (0.1 - m) / 0.09 * 2.5 * share * (1.0 - share) + 1.0 - 2.0 * share;
        -0.5 * (m - 0.1).powi(2) / 0.09 + (share * (1.0 - share)).ln()
    });
    let walled = DensityFn::new(1, |m, gradient| {
        gradient[0] = (0.1 - m[0]) / 0.09;
        if (-0.5..2.0).contains(&m[0]) { -0.5 * (m[0] - 0.1).powi(2) / 0.09 } else { f64::NAN }
    });
    for_every_sampler!(|name, sampler| {
        let fit = sampler.sample(&transformed).unwrap();
        assert_mean(&fit, |u| bounded(u[0]), 0.116574, name);
        assert_mean(&fit, |u| f64::from(bounded(u[0]) < 0.0), 0.354762, name);
        let fit = sampler.sample(&walled).unwrap();
        assert_mean(&fit, |m| m[0], 0.116574, name);
        assert_mean(&fit, |m| f64::from(m[0] < 0.0), 0.354762, name);
    });
}

#[test]
fn a_seed_fixes_the_draws_whatever_the_threads() {
    let model = series(3, 0.5);
    for_every_sampler!(|name, sampler| {
        let sampler = sampler.draws(30);
        let fit = sampler.sample(&model).unwrap();
        assert_eq!(bits(&fit), bits(&sampler.clone().threads(4).sample(&model).unwrap()), "{name}");
        let other = sampler.seed(2).sample(&model).unwrap();
        let chains: Vec<_> = fit.run().chains.iter().chain(&other.run().chains).collect();
        for (k, chain) in chains.iter().enumerate() {
            assert!(chains[..k].iter().all(|earlier| earlier.values != chain.values), "{name}");
        }
    });
}

#[test]
fn no_transition_allocates() {
    let model = series(3, 0.5);
    for_every_sampler!(|name, sampler| {
        let allocations = |draws| {
            let sampler = sampler.clone().chains(1).draws(draws);
            allocation_counter::measure(|| drop(sampler.sample(&model).unwrap())).count_total
        };
        // The first run also fills the caches of libraries.
        allocations(20);
        // Reordering the draws of an ensemble grows two vectors, by doubling.
        assert!(allocations(1000) <= allocations(500) + 2, "{name}");
    });
}

#[test]
fn samplers_without_gradients_never_ask_for_one() {
    struct Blind;
    impl Evaluator for Blind {
        fn log_density(&mut self, _: &[f64], _: &mut [f64]) -> f64 {
            panic!("a gradient was asked for")
        }
        fn log_density_alone(&mut self, x: &[f64], scratch: &mut [f64]) -> f64 {
            scratch.fill(f64::NAN);
            -0.5 * x[0] * x[0]
        }
    }
    impl LogDensity for Blind {
        fn dim(&self) -> usize {
            1
        }
        fn evaluator(&self) -> impl Evaluator {
            Blind
        }
    }
    let tempering = ParallelTempering::new().over_metropolis(Metropolis::new());
    for fit in [
        Metropolis::new().seed(1).sample(&Blind).unwrap(),
        Metropolis::new().single_site().seed(1).sample(&Blind).unwrap(),
        Ensemble::new().seed(1).sample(&Blind).unwrap(),
        tempering.seed(1).sample(&Blind).unwrap(),
    ] {
        assert_eq!(fit.gradient_evaluations(), 0);
        assert_moments(&fit, 0, (0.0, 1.0), &fit.run().sampler);
    }
}

#[test]
fn adaptive_samplers_cope_with_scales_far_apart() {
    let moments = [(1e4, 1e-3), (-3.0, 1e3), (0.5, 1.0), (0.0, 1e-6)];
    let model = normals(&moments);
    for fit in [
        Nuts::new().seed(1).sample(&model).unwrap(),
        Hmc::new().seed(1).sample(&model).unwrap(),
        Metropolis::new().thin(10).seed(1).sample(&model).unwrap(),
        Metropolis::new().single_site().thin(3).seed(1).sample(&model).unwrap(),
        Ensemble::new().seed(1).sample(&model).unwrap(),
        ParallelTempering::new().seed(1).sample(&model).unwrap(),
    ] {
        (0..4).for_each(|at| assert_moments(&fit, at, moments[at], &fit.run().sampler));
    }
}

#[test]
fn metropolis_reaches_its_target_rates() {
    let mean_rate = |sampler: Metropolis| {
        let fit = sampler.chains(8).thin(10).seed(1).sample(&series(10, 0.95)).unwrap();
        (fit.acceptance_rates().iter().sum::<f64>() / 8.0, derived(&fit, |x| x[4]).ess_bulk())
    };
    let ((joint, ess), (single, _)) =
        (mean_rate(Metropolis::new()), mean_rate(Metropolis::new().single_site()));
    assert!((joint - 0.234).abs() < 0.03 && (single - 0.44).abs() < 0.03, "{joint} {single}");
    // With the exact covariance a step gives 0.33 / dim effective draws.
    assert!(ess > 0.5 * 0.033 * 80_000.0, "{ess}");
}

#[test]
fn a_fixed_scale_is_left_alone() {
    let fit = Metropolis::new().scale(0.4).draws(5000).seed(1).sample(&series(1, 0.0)).unwrap();
    let expected = (2.0_f64 / 0.4).atan() * std::f64::consts::FRAC_2_PI;
    fit.acceptance_rates().iter().for_each(|rate| assert!((rate - expected).abs() < 0.02));
}

#[test]
fn an_asymmetric_proposal_is_corrected() {
    let gamma = DensityFn::new(1, |x, _| 2.0 * x[0].ln() - x[0]);
    let sampler = Metropolis::new().draws(5000).seed(1).proposal(|current, proposed, rng| {
        let ln_factor: f64 = rng.random_range(-1.5..1.5);
        proposed[0] = current[0] * ln_factor.exp();
        ln_factor
    });
    // Without the correction this would be Gamma(2, 1).
    assert_moments(&sampler.sample(&gamma).unwrap(), 0, (3.0, 3.0_f64.sqrt()), "Gamma(3, 1)");
}

#[test]
fn an_ensemble_spreads_out_from_one_given_point() {
    let fit = Ensemble::new().init([0.0, 0.0]).seed(1).sample(&series(2, 0.99)).unwrap();
    assert_mean(&fit, |x| x[0] * x[1], 0.99, "covariance");
}

#[test]
fn the_standard_error_of_a_slow_ensemble_is_honest() {
    let sampler = Ensemble::new().stretch().walkers(22).chains(1).draws(2000).threads(1);
    let square_score = |seed| {
        let x = derived(&sampler.clone().seed(seed).sample(&series(10, 0.0)).unwrap(), |x| x[0]);
        (x.mean() / x.mcse_mean()).powi(2)
    };
    // Chi-squared with 40 degrees of freedom exceeds 82 once in ten thousand.
    let total: f64 = (0..40).map(square_score).sum();
    assert!(total < 82.0, "{total}");
}

#[test]
fn a_model_without_parameters_still_gives_draws() {
    for_every_sampler!(|name, sampler| {
        assert_eq!(sampler.draws(5).sample(&normals(&[])).unwrap().len(), 20, "{name}");
    });
}
