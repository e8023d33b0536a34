//! Densities with known answers, and assertions in units of the Monte Carlo error.

use probity_runtime::*;
use std::fmt::Debug;

/// Runs the body with every sampler, and every kind of move of each.
macro_rules! for_every_sampler {
    (|$name:ident, $sampler:ident| $body:expr) => {
        for_every_sampler!(@ $name, $sampler, $body;
            Nuts::new(),
            Nuts::new().always_search(),
            Hmc::new(),
            Hmc::new().steps(6),
            Hmc::new().step_size(0.08),
            Hmc::new().step_size(0.08).steps(20),
            Metropolis::new().thin(10),
            Metropolis::new().scale(0.4).thin(40),
            Metropolis::new().single_site().thin(10),
            Metropolis::new().single_site().scale(0.4).thin(40),
            ParallelTempering::new(),
            ParallelTempering::new().over_metropolis(Metropolis::new()).thin(5),
            Ensemble::new(),
            Ensemble::new().stretch().thin(2),
            Ensemble::new().differential_evolution()
        )
    };
    (@ $name:ident, $sampler:ident, $body:expr; $($each:expr),*) => {{
        $({
            let ($name, $sampler) = (stringify!($each), $each.seed(1).threads(1).quiet());
            $body;
        })*
    }};
}

pub(crate) use for_every_sampler;

/// Independent normal coordinates, each with a mean and a standard deviation.
pub fn normals(moments: &[(f64, f64)]) -> impl LogDensity + use<> {
    let moments = moments.to_vec();
    DensityFn::new(moments.len(), move |x, gradient| {
        let mut total = 0.0;
        for ((x, gradient), (mean, sd)) in x.iter().zip(gradient).zip(&moments) {
            let z = (x - mean) / sd;
            *gradient = -z / sd;
            total -= 0.5 * z * z;
        }
        total
    })
}

/// A series of standard normals, each with this correlation to the one before.
pub fn series(dim: usize, correlation: f64) -> impl LogDensity {
    DensityFn::new(dim, move |x, gradient| {
        let mut total = -0.5 * x[0] * x[0];
        gradient[0] = -x[0];
        for t in 1..dim {
            let shock = x[t] - correlation * x[t - 1];
            gradient[t] = -shock / (1.0 - correlation * correlation);
            gradient[t - 1] -= correlation * gradient[t];
            total += 0.5 * shock * gradient[t];
        }
        total
    })
}

/// Normal components in one coordinate, each with a weight, a mean and a standard deviation.
pub fn mixture(components: [(f64, f64, f64); 2]) -> impl LogDensity {
    DensityFn::new(1, move |x, gradient| {
        let terms = components.map(|(w, m, s)| (w / s).ln() - 0.5 * ((x[0] - m) / s).powi(2));
        let slopes = components.map(|(_, m, s)| (m - x[0]) / (s * s));
        let top = terms[0].max(terms[1]);
        let [a, b] = terms.map(|term| (term - top).exp());
        gradient[0] = (a * slopes[0] + b * slopes[1]) / (a + b);
        top + (a + b).ln()
    })
}

/// A function of each draw.
pub fn derived(fit: &Draws, function: impl Fn(&[f64]) -> f64) -> Variable {
    let values: Vec<f64> = fit.rows().map(function).collect();
    Variable::from_chains(&Vec::from_iter(values.chunks(fit.draws_per_chain()))).unwrap()
}

/// The mean of `function` is within four standard errors of `expected`, and those are small.
#[track_caller]
pub fn assert_mean(fit: &Draws, function: impl Fn(&[f64]) -> f64, expected: f64, what: &str) {
    let variable = derived(fit, function);
    let (mean, error, ess) = (variable.mean(), variable.mcse_mean(), variable.ess_mean());
    assert!(ess > 200.0, "{what}: only {ess} effective draws");
    assert!((mean - expected).abs() < 4.0 * error, "{what}: {mean} ± {error}, not {expected}");
}

#[track_caller]
pub fn assert_moments(fit: &Draws, at: usize, (mean, sd): (f64, f64), what: &str) {
    assert_mean(fit, |x| x[at], mean, what);
    assert_mean(fit, |x| ((x[at] - mean) / sd).powi(2), 1.0, what);
}

/// Everything in a run, in a form in which NaN equals itself.
pub fn bits(fit: &Draws) -> String {
    format!("{:?}", fit.run())
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T, Error>, parts: &[&str]) {
    let text = result.unwrap_err().to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
