//! Do penguins of each species gain mass with flipper length at a rate of their own?
//!
//! The evidence asks which model, priors and all, made the data likelier. LOO asks which would
//! predict one more bird better, and hardly depends on the priors. Here they disagree: the slopes
//! differ by enough to help a prediction, but by far less than their wide priors promised.

use probity::prelude::*;

prob! {
    model OneSlope(
        species: [Index<kinds>; n],
        flipper_length_mm: [Option<f64>; n],
        body_mass_g: [Option<f64>; n],
    ) {
        let mass: [f64; kinds] ~ Normal(4000.0, 1000.0);
        let slope ~ Normal(0.0, 300.0);
        let sigma ~ HalfNormal(500.0);
        let extra_mm = flipper_length_mm.unwrap_or(200.0) - 200.0;
        body_mass_g ~ Normal(mass[species] + slope * extra_mm, sigma);
    }

    model OwnSlopes(
        species: [Index<kinds>; n],
        flipper_length_mm: [Option<f64>; n],
        body_mass_g: [Option<f64>; n],
    ) {
        let mass: [f64; kinds] ~ Normal(4000.0, 1000.0);
        let slope: [f64; kinds] ~ Normal(0.0, 300.0);
        let sigma ~ HalfNormal(500.0);
        let extra_mm = flipper_length_mm.unwrap_or(200.0) - 200.0;
        body_mass_g ~ Normal(mass[species] + slope[species] * extra_mm, sigma);
    }
}

fn main() -> Result<(), probity::Error> {
    let birds =
        Table::read(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/penguins/penguins.csv"))?;
    let (one, own) = (OneSlope::from_table(&birds)?, OwnSlopes::from_table(&birds)?);

    let smc = Smc::new().seed(1);
    let (one_smc, own_smc) = (smc.run(&one)?, smc.run(&own)?);
    println!("one slope, by SMC:     {}", one_smc.evidence());
    println!("own slopes, by SMC:    {}", own_smc.evidence());

    // For a model that has been sampled anyway, bridge sampling costs next to nothing.
    let nuts = Nuts::new().seed(1);
    let (one_fit, own_fit) = (nuts.sample(&one)?, nuts.sample(&own)?);
    let (first, second) = (Bridge::new().run(&one, &one_fit)?, Bridge::new().run(&own, &own_fit)?);
    println!("one slope, by bridge:  {first}");
    println!("own slopes, by bridge: {second}");
    let factor = (first.ln_evidence() - second.ln_evidence()).exp();
    println!("Bayes factor for one slope: {factor:.2}\n");

    let (one_loo, own_loo) = (one_fit.loo()?, own_fit.loo()?);
    println!("{}", probity::compare(&[("one slope", &one_loo), ("own slopes", &own_loo)])?);
    Ok(())
}
