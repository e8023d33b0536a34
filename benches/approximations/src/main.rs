//! `approximations-bench DATA_FILE METHOD SEEDS [LIVE_POINTS]` prints a line of JSON for each seed.
//! With `--save FILE` in place of the seeds, it runs once and saves the draws, as CmdStan does.
//!
//! The file's name says which of the suite's models it is for. Every run has one thread.

#[allow(dead_code)]
#[path = "../../../tests/suite/models.rs"]
mod models;

use cpu_time::ProcessTime;
use probity::__private::Compiled;
use probity::prelude::*;
use serde_json::{Map, Value, json};
use std::path::Path;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A time is the least of this many, as the machine may be busy.
const REPEATS: usize = 3;

fn build(name: &str, table: &Table) -> Outcome<Compiled> {
    Ok(match name {
        "diamonds" => models::Diamonds::from_table(table)?.as_ref().clone(),
        "eight_schools" => models::EightSchools::from_table(table)?.as_ref().clone(),
        "garch" => models::Garch::from_table(table)?.as_ref().clone(),
        "gp" => models::Gp::from_table(table)?.as_ref().clone(),
        "kidiq" => models::Kidiq::from_table(table)?.as_ref().clone(),
        "mixture" => models::GaussianMixture::from_table(table)?.as_ref().clone(),
        "radon" => models::Radon::from_table(table)?.as_ref().clone(),
        "wells" => models::Wells::from_table(table)?.as_ref().clone(),
        _ => return Err(format!("there is no model `{name}`").into()),
    })
}

/// The draws, and the log evidence with its error if the method gives one.
fn run(method: &str, model: &Compiled, seed: u64, live: usize) -> Outcome<(Draws, Value)> {
    macro_rules! with {
        ($method:expr) => {
            $method.seed(seed).threads(1).quiet().run(model)?
        };
    }
    let weighed = |fit: probity::EvidenceFit<_>| {
        let evidence = json!([fit.ln_evidence(), fit.ln_evidence_error()]);
        (fit.into(), evidence)
    };
    Ok(match method {
        "optimize" => (with!(Optimize::new().tolerance(1e-4)).into(), Value::Null),
        "laplace" => (with!(LaplaceApproximation::new()).into(), Value::Null),
        "pathfinder" => (with!(Pathfinder::new()).into(), Value::Null),
        "meanfield" => (with!(Advi::new()).into(), Value::Null),
        "fullrank" => (with!(Advi::new().full_rank()).into(), Value::Null),
        "smc" => weighed(with!(Smc::new())),
        "nested" => weighed(with!(NestedSampling::new().live_points(live))),
        _ => return Err(format!("there is no method `{method}`").into()),
    })
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, method, seeds, rest @ ..] = arguments.as_slice() else {
        return Err("usage: approximations-bench DATA_FILE METHOD SEEDS [LIVE_POINTS]".into());
    };
    let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let table = Table::read(file)?;
    if let ("--save", [path]) = (seeds.as_str(), rest) {
        return Ok(run(method, &build(&name, &table)?, 1, 1000)?.0.save(path)?);
    }
    let live = rest.first().map_or(Ok(1000), |count| count.parse())?;
    for seed in 1..=seeds.parse()? {
        // The time includes `build`, since some of the speed comes from work on the data.
        let timed = || -> Outcome<_> {
            let start = ProcessTime::now();
            let result = run(method, &build(&name, &table)?, seed, live)?;
            Ok((start.elapsed().as_secs_f64(), result))
        };
        let (mut seconds, (draws, evidence)) = timed()?;
        for _ in (1..REPEATS).filter(|_| evidence.is_null()) {
            seconds = seconds.min(timed()?.0);
        }
        let summary = draws.summary();
        let moments =
            summary.rows().iter().map(|row| (row.name.clone(), json!([row.mean, row.sd])));
        let record = json!({
            "title": draws.to_string(),
            "seconds": seconds,
            "gradients": draws.gradient_evaluations(),
            "warnings": Vec::from_iter(summary.warnings().iter().map(|warning| &warning.problem)),
            "evidence": evidence,
            "moments": moments.collect::<Map<_, _>>(),
        });
        println!("{record}");
    }
    Ok(())
}
