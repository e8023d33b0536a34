//! Only the square of `x` is measured, so the posterior has two modes that no trajectory joins.

use probity::prelude::*;

prob! {
    model Root(square: f64) {
        let x ~ Normal(1.0, 4.0);
        square ~ Normal(x.powi(2), 1.0);
    }
}

fn main() -> Result<(), probity::Error> {
    let sampler = ParallelTempering::new().draws(5000);
    let (fit, ladders) = sampler.sample_with_ladders(&Root::new(25.0)?)?;
    let positive = fit.draws().filter(|draw| draw.x > 0.0).count();
    println!("{}\nx is positive in {positive} of {} draws", fit.summary(), fit.len());
    println!("swap rates of the first chain: {:.2?}", ladders[0].swap_rates);
    Ok(())
}
