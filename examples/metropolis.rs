//! A threshold: the density jumps at every dose, so a gradient would be of no use.

use probity::prelude::*;

prob! {
    model Threshold(dose: [f64; n], response: [f64; n]) {
        let threshold ~ Uniform(0.0, 8.0);
        let effect ~ Normal(0.0, 5.0);
        // 0 below the threshold, and 1 above it.
        let is_above = (dose - threshold).signum().max(0.0);
        response ~ Normal(effect * is_above, 0.5);
    }
}

fn main() -> Result<(), probity::Error> {
    let dose = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5];
    let response = [0.2, -0.4, 0.1, 1.1, 2.3, 1.8, 2.1, 1.6];
    let fit = Metropolis::new().thin(10).sample(&Threshold::new(&dose, &response)?)?;
    println!("{}\naccepted: {:.2?}", fit.summary(), fit.acceptance_rates());
    Ok(())
}
