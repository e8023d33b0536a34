//! Learned centring, on a hierarchy that is written the natural way.

use crate::support::*;
use probity_runtime::*;
use std::sync::Arc;

/// The coordinates are `mu`, `ln tau` and the effects `theta ~ Normal(mu, tau)`.
#[derive(Clone)]
struct Hierarchy {
    /// The log prior of `ln tau`, and its derivative.
    scale_prior: fn(f64) -> (f64, f64),
    /// For each effect, an observation and its standard error.
    data: Vec<(f64, f64)>,
    centred: Vec<usize>,
    variables: Vec<VariableInfo>,
    centring: Vec<f64>,
}

impl Hierarchy {
    fn new(scale_prior: fn(f64) -> (f64, f64), data: Vec<(f64, f64)>) -> Self {
        let dim = 2 + data.len();
        let axes = vec![Axis { name: None, length: dim, labels: None }];
        let x = VariableInfo { name: "x".into(), axes, kind: Kind::Real, role: Role::Parameter };
        let (centred, centring) = ((2..dim).collect(), vec![1.0; dim]);
        Self { scale_prior, data, centred, variables: vec![x], centring }
    }

    fn standard(&self, position: &[f64], i: usize) -> f64 {
        (position[i] - self.centring[i] * position[0]) * (-self.centring[i] * position[1]).exp()
    }
}

impl Evaluator for Hierarchy {
    fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (mu, ln_tau, tau) = (position[0], position[1], position[1].exp());
        let (mut total, slope) = (self.scale_prior)(ln_tau);
        total -= mu * mu / 50.0;
        (gradient[0], gradient[1]) = (-mu / 25.0, slope);
        for (&i, (y, error)) in self.centred.iter().zip(&self.data) {
            let (c, z) = (self.centring[i], self.standard(position, i));
            let residual = (y - mu - tau * z) / error;
            total -= 0.5 * (z * z + residual * residual) + c * ln_tau;
            let (by_effect, by_z) = (residual / error, residual / error * tau - z);
            gradient[i] = by_z * (-c * ln_tau).exp();
            gradient[0] += by_effect - c * gradient[i];
            gradient[1] += by_effect * tau * z - c * (by_z * z + 1.0);
        }
        total
    }

    fn values(&mut self, position: &[f64], _: &mut dyn rand::Rng, values: &mut [f64]) {
        values.copy_from_slice(position);
        for &i in &self.centred {
            values[i] = position[0] + position[1].exp() * self.standard(position, i);
        }
    }

    fn set_centring(&mut self, centring: &[f64]) {
        self.centring.copy_from_slice(centring);
    }

    fn standardise(&mut self, position: &[f64], parts: Standardised<'_>) {
        for &i in &self.centred {
            parts.standard[i] = self.standard(position, i);
            (parts.location[i], parts.ln_scale[i]) = (position[0], position[1]);
        }
    }
}

impl Structure for Hierarchy {
    fn name(&self) -> &str {
        "Hierarchy"
    }

    fn variables(&self) -> &[VariableInfo] {
        &self.variables
    }

    fn centred(&self) -> &[usize] {
        &self.centred
    }

    fn unconstrain(&self, given: &[(String, Vec<f64>)], position: &mut [f64]) -> Result<(), Error> {
        position[1] = given[0].1[0].ln();
        Ok(())
    }

    fn explain(&self, position: &[f64]) -> Option<String> {
        Some(format!("`tau` is {}", position[1].exp()))
    }
}

impl LogDensity for Hierarchy {
    fn dim(&self) -> usize {
        self.centring.len()
    }

    fn evaluator(&self) -> impl Evaluator {
        self.clone()
    }

    fn structure(&self) -> Option<Arc<dyn Structure>> {
        Some(Arc::new(self.clone()))
    }
}

fn half_cauchy(ln_tau: f64) -> (f64, f64) {
    let square = (2.0 * ln_tau).exp() / 25.0;
    (ln_tau - square.ln_1p(), 1.0 - 2.0 * square / (1.0 + square))
}

/// Rubin (1981).
fn eight_schools() -> Hierarchy {
    let effects = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
    let errors = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];
    Hierarchy::new(half_cauchy, effects.into_iter().zip(errors).collect())
}

/// The posterior mean of a function of `ln tau` by quadrature, with all else integrated exactly.
fn exact_mean(model: &Hierarchy, function: impl Fn(f64) -> f64) -> f64 {
    let ln_density = |ln_tau: f64| {
        let (mut total, mut precision, mut pull) = ((model.scale_prior)(ln_tau).0, 0.04, 0.0);
        for (y, error) in &model.data {
            let weight = (error * error + (2.0 * ln_tau).exp()).recip();
            total += 0.5 * (weight.ln() - weight * y * y);
            (precision, pull) = (precision + weight, pull + weight * y);
        }
        total + 0.5 * (pull * pull / precision - f64::ln(precision))
    };
    let grid = (-20_000..10_000).map(|k| (f64::from(k) + 0.5) / 1000.0);
    let weights = grid.map(|u| (u, (ln_density(u) - ln_density(0.0)).exp()));
    weights.clone().map(|(u, w)| w * function(u)).sum::<f64>() / weights.map(|p| p.1).sum::<f64>()
}

#[test]
fn neals_funnel_is_sampled_down_to_its_neck() {
    let funnel = Hierarchy::new(|u| (-u * u / 4.5, -u / 2.25), vec![(0.0, f64::INFINITY); 9]);
    for seed in 0..3 {
        let fit = Nuts::new().seed(seed).sample(&funnel).unwrap();
        assert_moments(&fit, 1, (0.0, 1.5), "ln tau");
        assert_mean(&fit, |x| f64::from(x[1] < -1.644_853_6 * 1.5), 0.05, "neck");
        assert_eq!(fit.warnings(), []);
    }
}

#[test]
fn centred_eight_schools_reaches_the_small_values_of_tau() {
    let (model, is_small) = (eight_schools(), |ln_tau: f64| f64::from(ln_tau < -1.4));
    // The second sampler starts centred, as a given start is in the model's own terms.
    for sampler in [Nuts::new(), Nuts::new().init([("tau", 3.0)])] {
        for seed in 0..3 {
            let fit = sampler.clone().seed(seed).sample(&model).unwrap();
            assert_mean(&fit, |x| is_small(x[1]), exact_mean(&model, is_small), "5% quantile");
            assert_mean(&fit, |x| x[1].exp(), exact_mean(&model, f64::exp), "tau");
            assert_eq!(fit.divergences(), 0);
        }
    }
}

#[test]
fn well_and_badly_measured_effects_each_get_their_own_centring() {
    let group = |j| (3.0 * f64::sin(f64::from(j)), if j % 10 == 0 { 0.01 } else { 30.0 });
    let model = Hierarchy::new(half_cauchy, (0..80).map(group).collect());
    let fit = Nuts::new().seed(1).sample(&model).unwrap();
    assert_mean(&fit, |x| x[1], exact_mean(&model, |ln_tau| ln_tau), "ln tau");
    assert!(derived(&fit, |x| x[1]).ess_bulk() > 1500.0);
    assert_eq!(fit.divergences(), 0);
}

#[test]
fn a_start_by_name_is_used_or_explained() {
    let sampler = Metropolis::new().scale(1e-9).warmup(0).draws(1);
    let fit = sampler.clone().init([("tau", 3.0)]).sample(&eight_schools()).unwrap();
    assert!(fit.rows().all(|x| (x[1].exp() - 3.0).abs() < 1e-6));
    assert_fails(sampler.init([("tau", 0.0)]).sample(&eight_schools()), &["`init`", "`tau` is 0"]);
}
