//! `others-bench MODEL DATA SEED` samples one model on one thread, and prints one line of JSON.

mod models;

use cpu_time::ProcessTime;
use probity::{Error, LogDensity, Nuts, Table};
use serde_json::{Map, Value, json};

fn measure<M: LogDensity>(
    build: fn(&Table) -> Result<M, Error>,
    table: &Table,
    seed: u64,
) -> Result<Value, Error> {
    let start = ProcessTime::now();
    let fit = Nuts::new().seed(seed).threads(1).quiet().sample(&build(table)?)?;
    let (seconds, mut elements) = (start.elapsed().as_secs_f64(), Map::new());
    for variable in fit.variables() {
        let describe = |draws: &probity::Variable| {
            json!([draws.mean(), draws.mcse_mean(), draws.ess_bulk(), draws.r_hat()])
        };
        let described = fit.elements(&variable.name)?.iter().map(describe).collect();
        elements.insert(variable.name.clone(), described);
    }
    Ok(json!({
        "seconds": seconds,
        "gradients": fit.gradient_evaluations(),
        "divergences": fit.divergences(),
        "elements": elements,
    }))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [model, data, seed] = arguments.as_slice() else {
        return Err("usage: others-bench MODEL DATA SEED".into());
    };
    let (table, seed) = (&Table::read(data)?, seed.parse()?);
    let record = match model.as_str() {
        "crossed" => measure(models::Crossed::from_table, table, seed),
        "ordinal" => measure(models::Ordinal::from_table, table, seed),
        "volatility" => measure(models::Volatility::from_table, table, seed),
        "softmax" => measure(models::Softmax::from_table, table, seed),
        "survival" => measure(models::Survival::from_table, table, seed),
        "slopes" => measure(models::Slopes::from_table, table, seed),
        _ => return Err(format!("there is no model `{model}`").into()),
    };
    println!("{}", record?);
    Ok(())
}
