//! The accuracy of NUTS, and what its warm-up learns.

use crate::support::*;
use probity_runtime::*;

fn gradients_per_effective_draw(fit: &Draws) -> f64 {
    let least = fit.elements("x").unwrap().iter().map(Variable::ess_bulk).fold(f64::MAX, f64::min);
    fit.gradient_evaluations() as f64 / least
}

#[test]
fn a_million_draws_of_ten_normals_have_the_right_variance() {
    for sampler in [Nuts::new(), Nuts::new().always_search()] {
        let fit = sampler.draws(250_000).seed(1).quiet().sample(&series(10, 0.0)).unwrap();
        assert_mean(&fit, |x| x.iter().map(|x| x * x).sum::<f64>() / 10.0, 1.0, "E x^2");
    }
}

/// The logarithm of an exponential variable has a wall on one side, where steps are split.
#[test]
fn split_steps_leave_a_skewed_posterior_exact() {
    let model = DensityFn::new(1, |x, gradient| {
        gradient[0] = 1.0 - x[0].exp();
        x[0] - x[0].exp()
    });
    for sampler in [Nuts::new(), Nuts::new().always_search()] {
        let fit = sampler.target_accept(0.6).draws(100_000).seed(1).sample(&model).unwrap();
        assert_mean(&fit, |x| x[0], -0.577_215_664_9, "mean");
        assert_mean(&fit, |x| f64::from(x[0].exp() > 4.0), (-4.0_f64).exp(), "upper tail");
        assert_eq!(fit.divergences(), 0);
    }
}

// A diagonal metric would take over a hundred gradients for an effective draw in the next three.

#[test]
fn a_small_correlated_posterior_gets_a_dense_metric() {
    let fit = Nuts::new().seed(1).sample(&series(8, 0.9999)).unwrap();
    assert_mean(&fit, |x| (x[1] - x[0]).powi(2), 2e-4, "neighbours");
    assert_moments(&fit, 7, (0.0, 1.0), "last");
    assert!(gradients_per_effective_draw(&fit) < 3.0, "{}", gradients_per_effective_draw(&fit));
}

#[test]
fn a_long_series_gets_its_neighbours_linked() {
    let fit = Nuts::new().seed(1).sample(&series(300, 0.98)).unwrap();
    assert_moments(&fit, 150, (0.0, 1.0), "middle");
    assert!(gradients_per_effective_draw(&fit) < 30.0, "{}", gradients_per_effective_draw(&fit));
}

#[test]
fn a_soft_constraint_on_a_sum_gets_a_low_rank_metric() {
    let model = DensityFn::new(200, |x, gradient| {
        let sum: f64 = x.iter().sum();
        gradient.iter_mut().zip(x).for_each(|(g, x)| *g = -x - 50.0 * sum);
        -0.5 * x.iter().map(|x| x * x).sum::<f64>() - 25.0 * sum * sum
    });
    let fit = Nuts::new().seed(1).sample(&model).unwrap();
    assert_mean(&fit, |x| x.iter().sum::<f64>().powi(2), 200.0 / 10_001.0, "sum");
    assert_moments(&fit, 0, (0.0, (1.0 - 50.0 / 10_001.0_f64).sqrt()), "first");
    assert!(gradients_per_effective_draw(&fit) < 30.0, "{}", gradients_per_effective_draw(&fit));
}

#[test]
fn independent_coordinates_lose_nothing_to_the_choice_of_metric() {
    let moments = Vec::from_iter((0..500).map(|i| (f64::from(i), 1.02_f64.powi(i - 250))));
    let fit = Nuts::new().seed(1).sample(&normals(&moments)).unwrap();
    [0, 499].into_iter().for_each(|at| assert_moments(&fit, at, moments[at], "extremes"));
    assert!(gradients_per_effective_draw(&fit) < 3.0, "{}", gradients_per_effective_draw(&fit));
}

#[test]
fn no_chain_is_left_in_a_mode_of_negligible_mass() {
    let model = mixture([(1e-12, -1.0, 0.05), (1.0, 1.5, 0.05)]);
    for seed in 0..20 {
        let fit = Nuts::new().draws(20).seed(seed).sample(&model).unwrap();
        assert!(fit.rows().all(|x| x[0] > 1.0), "seed {seed}");
    }
}

#[test]
fn a_cliff_is_reported_as_divergences() {
    let model = DensityFn::new(1, |x, gradient| {
        gradient[0] = -x[0];
        if x[0] < 1.0 { -0.5 * x[0] * x[0] } else { f64::NEG_INFINITY }
    });
    let fit = Nuts::new().seed(1).sample(&model).unwrap();
    assert!(fit.warnings().iter().any(|warning| warning.kind == WarningKind::Divergences));
}

#[test]
fn trajectories_keep_within_the_greatest_depth() {
    let sampler = Nuts::new().max_depth(3).warmup(0).init([0.0, 0.0]).draws(100).seed(1);
    let fit = sampler.sample(&normals(&[(0.0, 1.0), (0.0, 1000.0)])).unwrap();
    assert!(fit.run().chains.iter().flat_map(|chain| &chain.statistics).all(|s| s.steps <= 7));
    assert!(fit.warnings().iter().any(|warning| warning.kind == WarningKind::TreeDepth));
}

#[test]
fn the_step_size_is_frozen_after_warm_up() {
    let fit = Nuts::new().seed(1).sample(&mixture([(0.3, 2.0, 0.8), (0.7, -1.0, 1.2)])).unwrap();
    for Chain { statistics, .. } in &fit.run().chains {
        assert!(statistics.iter().all(|s| s.step_size == statistics[0].step_size));
    }
}
