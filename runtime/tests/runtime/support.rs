//! Runs made by hand, a model written by hand, and assertions.

use probity_runtime::*;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{ChiSquared, Distribution, StandardNormal};
use serde_json::Value;
use std::fmt::Debug;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

pub static ORACLE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("fixtures/diagnostics.json")).unwrap());

/// Every number in a JSON value, in order. Those that are not finite are stored as text.
pub fn numbers(json: &Value) -> Vec<f64> {
    match json {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => vec![text.parse().unwrap()],
        number => vec![number.as_f64().unwrap()],
    }
}

#[track_caller]
pub fn assert_close(got: &[f64], want: &[f64], relative: f64, what: &str) {
    assert_eq!(got.len(), want.len(), "{what}");
    for (got, want) in got.iter().zip(want) {
        let same = got == want || (got.is_nan() && want.is_nan());
        let near = want.is_finite() && (got - want).abs() <= relative * want.abs();
        assert!(same || near, "{what}: {got} in place of {want}");
    }
}

#[track_caller]
pub fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T, Error>, parts: &[&str]) {
    assert_says(result.unwrap_err(), parts);
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Table::read(folder.path().join(name))
}

pub fn array(name: &str, lengths: &[usize]) -> VariableInfo {
    let axes = lengths.iter().map(|&length| Axis { name: None, length, labels: None }).collect();
    VariableInfo { name: name.into(), axes, kind: Kind::Real, role: Role::Parameter }
}

pub fn labelled(name: &str, axes: &[&[&str]]) -> VariableInfo {
    let axis = |labels: &&[&str]| Axis {
        name: Some("group".into()),
        length: labels.len(),
        labels: Some(labels.iter().map(|label| label.to_string()).collect()),
    };
    VariableInfo { axes: axes.iter().map(axis).collect(), ..array(name, &[]) }
}

pub fn normal(rng: &mut StdRng) -> f64 {
    StandardNormal.sample(rng)
}

/// A healthy run of four chains in which every element is independently standard normal.
pub fn noise(variables: Vec<VariableInfo>, draws: usize) -> Run {
    let mut rng = StdRng::seed_from_u64(1);
    let width: usize = variables.iter().map(VariableInfo::size).sum();
    let chain = |_| {
        let values = (0..draws * width).map(|_| normal(&mut rng)).collect();
        let statistics = |_| Statistics {
            log_density: normal(&mut rng),
            acceptance: 0.875,
            energy: normal(&mut rng),
            step_size: 0.5,
            steps: 7,
            tree_depth: 3,
            ..Statistics::default()
        };
        let statistics = (0..draws).map(statistics).collect();
        Chain { values, statistics, warmup: 100, gradient_evaluations: 1000, failed_solves: 0 }
    };
    Run { sampler: "NUTS".into(), seed: 1, chains: (0..4).map(chain).collect(), variables }
}

/// Calls `change` with the chain's number and each row.
pub fn edit(run: &mut Run, mut change: impl FnMut(usize, &mut [f64], &mut Statistics)) {
    let width = run.variables.iter().map(VariableInfo::size).sum();
    for (index, chain) in run.chains.iter_mut().enumerate() {
        for (row, statistics) in chain.values.chunks_mut(width).zip(&mut chain.statistics) {
            change(index, row, statistics);
        }
    }
}

pub fn draws(run: Run) -> Draws {
    Fit::<()>::new(run, None).into()
}

pub fn kinds(warnings: &[Warning]) -> Vec<WarningKind> {
    warnings.iter().map(|warning| warning.kind).collect()
}

/// `y ~ Normal(mu, sigma)` with the prior `1 / sigma`, whose posterior can be drawn exactly.
#[derive(Clone)]
pub struct Gaussian {
    pub name: &'static str,
    pub y: Vec<f64>,
    variables: Vec<VariableInfo>,
    /// The most values of the log likelihood that were asked for at once.
    pub largest_block: Arc<AtomicUsize>,
}

impl Gaussian {
    pub fn new(y: &[f64]) -> Self {
        let variables = vec![array("mu", &[]), array("sigma", &[])];
        Self { name: "Gaussian", y: y.to_vec(), variables, largest_block: Arc::default() }
    }

    pub fn with_rows(count: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(2);
        Self::new(&(0..count).map(|_| 3.0 + normal(&mut rng)).collect::<Vec<_>>())
    }

    pub fn run(&self, draws: usize) -> Run {
        let present: Vec<f64> = self.y.iter().copied().filter(|y| !y.is_nan()).collect();
        let (n, mean, sd) = describe(&present);
        let (mut run, mut rng) = (noise(self.variables.clone(), draws), StdRng::seed_from_u64(3));
        edit(&mut run, |_, row, _| {
            row[1] = sd * ((n - 1.0) / ChiSquared::new(n - 1.0).unwrap().sample(&mut rng)).sqrt();
            row[0] = mean + row[0] * row[1] / n.sqrt();
        });
        run
    }

    pub fn fit(&self, draws: usize) -> Fit<Self> {
        Fit::new(self.run(draws), self.structure())
    }

    fn outcome(rows: usize) -> VariableInfo {
        VariableInfo { role: Role::Observed, ..array("y", &[rows]) }
    }
}

/// The count, the mean and the standard deviation.
pub fn describe(values: &[f64]) -> (f64, f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    (n, mean, (values.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt())
}

fn ln_normal(y: f64, mu: f64, sigma: f64) -> f64 {
    -0.5 * ((y - mu) / sigma).powi(2) - (sigma * std::f64::consts::TAU.sqrt()).ln()
}

impl LogDensity for Gaussian {
    fn dim(&self) -> usize {
        2
    }

    fn evaluator(&self) -> impl Evaluator {
        |_: &[f64], _: &mut [f64]| unreachable!("the posterior is drawn exactly")
    }

    fn structure(&self) -> Option<Arc<dyn Structure>> {
        Some(Arc::new(self.clone()))
    }
}

impl Model for Gaussian {
    type Draw = (f64, f64);

    fn draw(_: &[VariableInfo], values: &[f64]) -> (f64, f64) {
        (values[0], values[1])
    }
}

impl Structure for Gaussian {
    fn name(&self) -> &str {
        self.name
    }

    fn variables(&self) -> &[VariableInfo] {
        &self.variables
    }

    fn centred(&self) -> &[usize] {
        &[]
    }

    fn unconstrain(&self, _: &[(String, Vec<f64>)], _: &mut [f64]) -> Result<(), Error> {
        unreachable!("the posterior is drawn exactly")
    }

    fn explain(&self, _: &[f64]) -> Option<String> {
        None
    }

    fn observed(&self) -> Result<Rows, Error> {
        Ok(Rows { variables: self.likelihood_terms()?, values: self.y.clone() })
    }

    fn likelihood_terms(&self) -> Result<Vec<VariableInfo>, Error> {
        Ok(vec![Self::outcome(self.y.len())])
    }

    fn log_likelihood(
        &self,
        draws: &[&[f64]],
        terms: Range<usize>,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.largest_block.fetch_max(out.len(), Ordering::Relaxed);
        for (&y, out) in self.y[terms].iter().zip(out.chunks_mut(draws.len())) {
            out.iter_mut().zip(draws).for_each(|(out, draw)| *out = ln_normal(y, draw[0], draw[1]));
        }
        Ok(())
    }

    /// From a standard normal in place of the improper prior.
    fn simulate_prior(&self, draws: usize, seed: u64) -> Result<Rows, Error> {
        self.simulate(&vec![&[0.0, 1.0][..]; draws], None, seed)
    }

    fn simulate(&self, draws: &[&[f64]], data: Option<&Table>, seed: u64) -> Result<Rows, Error> {
        let rows = data.map_or(Ok(self.y.len()), |table| table.text("id").map(|ids| ids.len()))?;
        let mut rng = StdRng::seed_from_u64(seed);
        let each = draws.iter().flat_map(|draw| std::iter::repeat_n(draw, rows));
        let values = each.map(|draw| draw[0] + draw[1] * normal(&mut rng)).collect();
        Ok(Rows { variables: vec![Self::outcome(rows)], values })
    }
}
