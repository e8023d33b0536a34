//! Learned centring, on hierarchies that are written the natural way.

use crate::assert_mean;
use probity::prelude::*;

prob! {
    model Funnel() {
        let v ~ Normal(0.0, 3.0);
        let x: [f64; 9] ~ Normal(0.0, (v / 2.0).exp());
    }

    model Schools(y: [f64; n], error: [f64; n], origin: f64, spread: f64) {
        let mu ~ Normal(origin, spread);
        let tau ~ HalfCauchy(5.0);
        let theta: [f64; n] ~ Normal(mu, tau);
        y ~ Normal(theta, error);
    }
}

/// Rubin (1981).
const EFFECTS: [f64; 8] = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
const ERRORS: [f64; 8] = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];

/// The posterior mean of a function of `tau` by quadrature, with all else integrated exactly.
/// The prior of `mu` is `Normal(0, 5)`.
fn exact_mean(y: &[f64], errors: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    let ln_density = |tau: f64| {
        let (mut total, mut precision, mut pull) =
            (tau.ln() - (tau * tau / 25.0).ln_1p(), 0.04, 0.0);
        for (y, error) in y.iter().zip(errors) {
            let weight = (error * error + tau * tau).recip();
            total += 0.5 * (weight.ln() - weight * y * y);
            (precision, pull) = (precision + weight, pull + weight * y);
        }
        total + 0.5 * (pull * pull / precision - f64::ln(precision))
    };
    let grid = (-20_000..10_000).map(|k| ((f64::from(k) + 0.5) / 1000.0).exp());
    let weights = grid.map(|tau| (tau, (ln_density(tau) - ln_density(1.0)).exp()));
    weights.clone().map(|(tau, w)| w * function(tau)).sum::<f64>()
        / weights.map(|p| p.1).sum::<f64>()
}

/// Checks the mean of `tau`, and the share of its draws below `small`.
#[track_caller]
fn check(sampler: Nuts, y: &[f64], errors: &[f64], origin: f64, small: f64) -> Fit<Schools> {
    let shifted: Vec<f64> = y.iter().map(|y| y + origin).collect();
    let fit = sampler.sample(&Schools::new(&shifted, errors, origin, 5.0).unwrap()).unwrap();
    let (taus, is_small) = (fit.draws().map(|draw| draw.tau), |tau| f64::from(tau < small));
    assert_mean(&fit, taus.clone().map(is_small), exact_mean(y, errors, is_small), "the neck");
    assert_mean(&fit, taus, exact_mean(y, errors, |tau| tau), "tau");
    // None in a run of the default length, and one in ten such runs at most.
    assert!(fit.divergences() <= fit.len() / 40_000, "{} divergences", fit.divergences());
    fit
}

#[test]
fn neals_funnel_is_sampled_down_to_its_neck() {
    for seed in 0..3 {
        let fit = Nuts::new().seed(seed).sample(&Funnel::new().unwrap()).unwrap();
        let vs = fit.draws().map(|draw| draw.v);
        assert_mean(&fit, vs.clone().map(|v| f64::from(v < -1.644_853_6 * 3.0)), 0.05, "the neck");
        assert_mean(&fit, vs.map(|v| v * v), 9.0, "the variance");
        assert_eq!(fit.warnings(), []);
    }
}

#[test]
fn centred_eight_schools_has_the_right_5_percent_quantile_of_tau() {
    assert!((exact_mean(&EFFECTS, &ERRORS, |tau| f64::from(tau < 0.25)) - 0.05).abs() < 0.002);
    // The second sampler starts centred, as a given start is in the model's own terms.
    for sampler in [Nuts::new(), Nuts::new().init([("tau", 3.0)])] {
        for seed in 0..3 {
            check(sampler.clone().seed(seed), &EFFECTS, &ERRORS, 0.0, 0.25);
        }
    }
}

#[test]
fn a_neck_that_holds_little_mass_is_entered_and_left() {
    let y: Vec<f64> = (0..20).map(|j| 2.2 * f64::sin(f64::from(j))).collect();
    let share = exact_mean(&y, &[1.0; 20], |tau| f64::from(tau < 0.3));
    assert!((0.002..0.03).contains(&share), "{share}");
    for seed in 0..3 {
        check(Nuts::new().draws(200_000).seed(seed), &y, &[1.0; 20], 0.0, 0.3);
    }
}

#[test]
fn each_effect_gets_its_own_centring_wherever_the_values_lie() {
    let group = |j| (3.0 * f64::sin(f64::from(j)), if j % 10 == 0 { 0.01 } else { 30.0 });
    let (y, errors): (Vec<f64>, Vec<f64>) = (0..80).map(group).unzip();
    for origin in [0.0, 1e3, 1e6] {
        let fit = check(Nuts::new().seed(1), &y, &errors, origin, 2.0);
        assert!(fit.variable("tau").unwrap().ess_bulk() > 1000.0);
    }
}

prob! {
    model ZeroSumFunnel() {
        let v ~ Normal(0.0, 3.0);
        let x: [f64; 9] ~ ZeroSumNormal((v / 2.0).exp());
    }

    model VectorFunnel() {
        let v ~ Normal(0.0, 3.0);
        let root = (v / 2.0).exp() * [[1.0, 0.0], [0.6, 0.8]];
        let x: [[f64; 2]; 4] ~ MvNormalCholesky([v, 1.0], root);
        let y: [[f64; 2]; 4] ~ MvNormal([0.0, v], root.dot(root.transpose()));
    }

    model WalkFunnel() {
        let v ~ Normal(0.0, 3.0);
        let x: [f64; 50];
        x[0] ~ Normal(0.0, 1.0);
        for t in 1..50 {
            x[t] ~ Normal(0.9 * x[t - 1], (v / 2.0).exp());
        }
    }
}

#[test]
fn vectors_and_walks_have_no_funnel_either() {
    let sampler = Nuts::new().seed(1);
    let fits: [Draws; 3] = [
        (*sampler.sample(&ZeroSumFunnel::new().unwrap()).unwrap()).clone(),
        (*sampler.sample(&VectorFunnel::new().unwrap()).unwrap()).clone(),
        (*sampler.sample(&WalkFunnel::new().unwrap()).unwrap()).clone(),
    ];
    for fit in fits {
        let (name, vs) = (fit.name().unwrap(), fit.rows().map(|row| row[0]));
        assert_mean(&fit, vs.clone().map(|v| f64::from(v < -1.644_853_6 * 3.0)), 0.05, name);
        assert_mean(&fit, vs.map(|v| v * v), 9.0, name);
        assert_eq!(fit.divergences(), 0, "{name}");
    }
}

#[test]
fn a_stepper_reads_positions_under_the_centring_that_it_has_learned() {
    let model = Funnel::new().unwrap();
    let mut chain = Nuts::new().seed(1).stepper(&model).unwrap();
    chain.find(|step| !step.is_warmup);
    // With no data the funnel is not centred at all, so `x` is its coordinate times its scale.
    let values = chain.values_at(&[2.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -3.0]);
    assert!((values[1] - 1.0_f64.exp()).abs() < 1e-12, "{values:?}");
    assert!((values[9] + 3.0 * 1.0_f64.exp()).abs() < 1e-12, "{values:?}");
}
