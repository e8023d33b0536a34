//! One run of default NUTS, scored as the suite's peers are.

use crate::reference::{Errors, Expected};
use cpu_time::ProcessTime;
use probity::__private::Compiled;
use probity::{Error, Nuts, Variable};
use serde_json::{Value, json};

/// The time includes `build`, since some of the speed comes from work on the data.
pub fn measure(
    name: &str,
    build: impl Fn() -> Result<Compiled, Error>,
    seed: u64,
    expected: &[Expected],
) -> Result<Value, Error> {
    let start = ProcessTime::now();
    let model = build()?;
    let building = start.elapsed().as_secs_f64();
    let fit = Nuts::new().seed(seed).threads(1).quiet().sample(&model)?;
    let seconds = start.elapsed().as_secs_f64();
    let draws = expected.iter().map(|expected| fit.variable(&expected.name));
    let draws = draws.collect::<Result<Vec<_>, _>>()?;
    let worst = |score: &dyn Fn(&Variable) -> f64| {
        let scores = expected.iter().zip(&draws).map(|(one, draws)| (score(draws), &one.name));
        scores.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a reference is not empty")
    };
    let ((negated_ess, slowest), gradients) =
        (worst(&|x| -x.ess_bulk()), fit.gradient_evaluations());
    let errors = Errors::of(&fit, expected)?;
    let [mean, quantile] = errors.0;
    let rounded = |number: f64| format!("{number:.3e}").parse::<f64>().ok();
    Ok(json!({
        "model": name,
        "seed": seed,
        "new_cpu_s": rounded(building),
        "sampling_cpu_s": rounded(seconds),
        "gradients": gradients,
        "min_ess": rounded(-negated_ess),
        "min_ess_parameter": slowest,
        "min_ess_per_cpu_s": rounded(-negated_ess / seconds),
        "max_rhat": rounded(worst(&|x| x.r_hat()).0),
        "divergences": fit.divergences(),
        "worst_mean": (rounded(mean.0), mean.1),
        "worst_quantile": (rounded(quantile.0), quantile.1),
        "matches": errors.are_small(),
    }))
}
