//! Usage: `against-arviz VARIABLES STORE`. Saves synthetic draws to a Zarr store, and prints the CPU
//! seconds that their summary and LOO take, as JSON.

use cpu_time::ProcessTime;
use probity_runtime::{
    Axis, Chain, Error, Fit, Kind, Role, Rows, Run, Statistics, Structure, VariableInfo,
};
use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, StandardNormal};
use std::{hint::black_box, ops::Range, sync::Arc};

const CHAINS: usize = 4;
const DRAWS: usize = 1000;
const AUTOCORRELATION: f64 = 0.5;
const POSTERIOR_SD: f64 = 0.3;
const REPEATS: usize = 5;

/// `y[i] ~ Normal(theta[i], 1)`, with as many observations as variables.
struct Means {
    theta: [VariableInfo; 1],
    y: Vec<f64>,
}

impl Structure for Means {
    fn name(&self) -> &str {
        "Means"
    }

    fn variables(&self) -> &[VariableInfo] {
        &self.theta
    }

    fn centred(&self) -> &[usize] {
        &[]
    }

    fn unconstrain(&self, _: &[(String, Vec<f64>)], _: &mut [f64]) -> Result<(), Error> {
        Err(Error::Settings("this model is never sampled".to_owned()))
    }

    fn explain(&self, _: &[f64]) -> Option<String> {
        None
    }

    fn observed(&self) -> Result<Rows, Error> {
        Ok(Rows { variables: self.likelihood_terms()?, values: self.y.clone() })
    }

    fn likelihood_terms(&self) -> Result<Vec<VariableInfo>, Error> {
        Ok(vec![vector("y", self.y.len(), Role::Observed)])
    }

    fn log_likelihood(
        &self,
        draws: &[&[f64]],
        terms: Range<usize>,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let constant = std::f64::consts::TAU.sqrt().ln();
        // Eight terms at a time: one cache line of each draw.
        for (start, out) in terms.step_by(8).zip(out.chunks_mut(8 * draws.len())) {
            let y = &self.y[start..][..out.len() / draws.len()];
            for (at, draw) in draws.iter().enumerate() {
                for (term, (y, theta)) in y.iter().zip(&draw[start..]).enumerate() {
                    out[term * draws.len() + at] = -0.5 * (y - theta).powi(2) - constant;
                }
            }
        }
        Ok(())
    }
}

fn vector(name: &str, length: usize, role: Role) -> VariableInfo {
    let axes = vec![Axis { name: Some("n".to_owned()), length, labels: None }];
    VariableInfo { name: name.to_owned(), axes, kind: Kind::Real, role }
}

/// Every variable follows its own stationary AR(1) process.
fn chain(width: usize, normal: &mut impl FnMut() -> f64) -> Chain {
    let innovation = POSTERIOR_SD * (1.0 - AUTOCORRELATION.powi(2)).sqrt();
    let mut values: Vec<f64> = (0..width).map(|_| POSTERIOR_SD * normal()).collect();
    for previous in 0..(DRAWS - 1) * width {
        values.push(AUTOCORRELATION * values[previous] + innovation * normal());
    }
    Chain { values, statistics: vec![Statistics::default(); DRAWS], ..Chain::default() }
}

/// The least time over the repeats. Each gets a new fit, because a fit keeps its summary.
fn seconds<T>(new_fit: impl Fn() -> Fit<()>, task: impl Fn(&Fit<()>) -> T) -> f64 {
    let once = |_| {
        let (fit, start) = (new_fit(), ProcessTime::now());
        black_box(task(&fit));
        start.elapsed().as_secs_f64()
    };
    (0..REPEATS).map(once).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, width, store] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: against-arviz VARIABLES STORE".into());
    };
    let (width, mut rng) = (width.parse()?, StdRng::seed_from_u64(1));
    let mut normal = || StandardNormal.sample(&mut rng);
    let theta = vector("theta", width, Role::Parameter);
    let model =
        Arc::new(Means { theta: [theta.clone()], y: (0..width).map(|_| normal()).collect() });
    let chains = (0..CHAINS).map(|_| chain(width, &mut normal)).collect();
    let run = Run { sampler: "AR(1)".to_owned(), seed: 1, variables: vec![theta], chains };
    let new_fit = || Fit::new(run.clone(), Some(model.clone()));
    let fit = new_fit();
    fit.save(store)?;
    let elpd = fit.loo()?.elpd();
    let summary = seconds(new_fit, |fit| fit.summary());
    let loo = seconds(new_fit, |fit| fit.loo());
    let loo_given = seconds(new_fit, |fit| fit.loo_with_efficiency(1.0 / 3.0));
    println!(r#"{{"summary": {summary}, "loo": {loo}, "loo_given": {loo_given}, "elpd": {elpd}}}"#);
    Ok(())
}
