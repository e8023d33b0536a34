//! Modes that one chain cannot cross.

use crate::support::*;
use probity_runtime::*;

fn far_modes() -> impl LogDensity {
    mixture([(0.3, -10.0, 1.0), (0.7, 10.0, 1.0)])
}

#[test]
fn nuts_alone_warns_of_modes_twenty_sds_apart() {
    for seed in 0..10 {
        let warnings = Nuts::new().seed(seed).sample(&far_modes()).unwrap().warnings();
        assert!(warnings.iter().any(|warning| warning.kind == WarningKind::HighRHat), "{seed}");
    }
}

#[test]
fn tempering_recovers_their_weights_from_a_start_in_one() {
    let over_nuts = ParallelTempering::new().init([-10.0]).draws(2000).seed(1);
    for sampler in [over_nuts.clone(), over_nuts.over_metropolis(Metropolis::new())] {
        let fit = sampler.sample(&far_modes()).unwrap();
        assert_mean(&fit, |x| f64::from(x[0] > 0.0), 0.7, "weight");
        assert_mean(&fit, |x| (x[0].abs() - 10.0).powi(2), 1.0, "variance");
    }
}

#[test]
fn tempering_weighs_modes_of_different_widths() {
    let model = mixture([(0.5, -1.0, 0.02), (0.5, 9.0, 0.5)]);
    let fit = ParallelTempering::new().draws(4000).seed(1).sample(&model).unwrap();
    assert_mean(&fit, |x| f64::from(x[0] > 0.0), 0.5, "weight");
}

#[test]
fn heavy_tails_stay_proper_when_they_are_heated() {
    let cauchy = DensityFn::new(1, |x, gradient| {
        gradient[0] = -2.0 * x[0] / (1.0 + x[0] * x[0]);
        -(x[0] * x[0]).ln_1p()
    });
    let sampler = ParallelTempering::new().over_metropolis(Metropolis::new()).draws(4000).seed(1);
    let (fit, ladders) = sampler.sample_with_ladders(&cauchy).unwrap();
    assert_mean(&fit, |x| f64::from(x[0].abs() < 1.0), 0.5, "quartiles");
    assert!(ladders.iter().flat_map(|ladder| &ladder.swap_rates).all(|&rate| rate > 0.3));
}

#[test]
fn the_ladder_evens_out_the_swap_rates() {
    // The hot rungs of so wide a posterior are much alike, so a geometric ladder is uneven.
    let sampler = ParallelTempering::new().temperatures(6).hottest(1e6).warmup(4000).seed(1);
    let (_, ladders) = sampler.sample_with_ladders(&normals(&[(0.0, 1.0); 3])).unwrap();
    assert_eq!(ladders.len(), 4);
    for Ladder { temperatures, swap_rates, .. } in ladders {
        assert!(temperatures.is_sorted() && temperatures[0] == 1.0, "{temperatures:?}");
        assert!((temperatures[5] - 1e6).abs() < 1e-3, "{temperatures:?}");
        let mean = swap_rates.iter().sum::<f64>() / 5.0;
        assert!(swap_rates.iter().all(|rate| (rate - mean).abs() < 0.15), "{swap_rates:?}");
    }
}
