//! Robust regression: heavy tails keep a few wild points from pulling the line.

use probity::prelude::*;
use probity::rand::{SeedableRng, rngs::StdRng};

prob! {
    model Robust(x: [[f64; k]; n], y: [f64; n]) {
        let intercept ~ Normal(0.0, 10.0);
        let slopes: [f64; k] ~ Normal(0.0, 5.0);
        let scale ~ HalfNormal(2.0);
        let tails ~ Gamma(2.0, 0.1);
        y ~ StudentT(tails, intercept + x.dot(slopes), scale);
    }
}

fn main() -> Result<(), probity::Error> {
    let (rng, noise) = (&mut StdRng::seed_from_u64(1), Normal::new(0.0, 1.0)?);
    let x: Vec<[f64; 2]> = (0..200).map(|_| [noise.sample(rng), noise.sample(rng)]).collect();
    let mut y: Vec<f64> = x.iter().map(|[a, b]| 1.0 + 2.0 * a - b + noise.sample(rng)).collect();
    y[..5].fill(50.0);
    println!("The true line is 1 + 2 a - b.\n{}", Robust::new(&x, &y)?.sample()?.summary());
    Ok(())
}
