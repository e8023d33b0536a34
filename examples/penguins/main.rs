//! How much do penguins of three species weigh, at the same flipper length?
//!
//! The README beside this file credits the data.

use probity::prelude::*;

prob! {
    /// Body mass in grams, with a level for each species and one slope.
    model Penguins(
        species: [Index<kinds>; n],
        flipper_length_mm: [Option<f64>; n],
        body_mass_g: [Option<f64>; n],
    ) {
        /// The mean mass at a flipper length of 200 mm.
        let mass: [f64; kinds] ~ Normal(4000.0, 1000.0);
        let grams_per_mm ~ Normal(0.0, 100.0);
        let sigma ~ HalfNormal(500.0);
        // Two birds were not measured. A missing mass is skipped, so their stand-in is never used.
        let extra_mm = flipper_length_mm.unwrap_or(200.0) - 200.0;
        body_mass_g ~ Normal(mass[species] + grams_per_mm * extra_mm, sigma);
    }
}

fn main() -> Result<(), probity::Error> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/penguins/penguins.csv");
    let fit = Penguins::load(path)?.sample()?;
    println!("{}", fit.summary());
    Ok(())
}
