//! Textbook Hamiltonian Monte Carlo, followed one trajectory at a time.

use probity::prelude::*;

prob! {
    model Pair(correlation: f64) {
        let x ~ Normal(0.0, 1.0);
        let y ~ Normal(correlation * x, (1.0 - correlation.powi(2)).sqrt());
    }
}

fn main() -> Result<(), probity::Error> {
    let (model, sampler) = (Pair::new(0.8)?, Hmc::new().step_size(0.2).steps(12));
    for step in sampler.stepper(&model)?.filter(|step| !step.is_warmup).take(3) {
        let fate = if step.accepted { "accepted" } else { "rejected" };
        println!("from {:.2?} to {:.2?}: {fate}", step.trajectory[0], step.proposal);
    }
    println!("{}", sampler.sample(&model)?.summary());
    Ok(())
}
