//! Two clusters whose labels are not seen. Ordering the means keeps them from trading places.

use probity::prelude::*;
use probity::rand::{SeedableRng, rngs::StdRng};

prob! {
    model Clusters(k: usize, y: [f64; n]) {
        let weights ~ Dirichlet([2.0; k]);
        let mean: [f64; k] ~ Normal(0.0, 5.0).ordered();
        let sd: [f64; k] ~ LogNormal(0.0, 1.0);
        y ~ Mixture(weights, |j| Normal(mean[j], sd[j]));
    }
}

fn main() -> Result<(), probity::Error> {
    let rng = &mut StdRng::seed_from_u64(1);
    let clusters = [Normal::new(-2.0, 0.5)?, Normal::new(1.0, 1.0)?];
    let y: Vec<f64> = (0..400).map(|i| clusters[usize::from(i >= 100)].sample(rng)).collect();
    let fit = Clusters::new(2, &y)?.sample()?;
    println!("A quarter are Normal(-2, 0.5), and the rest Normal(1, 1).\n{}", fit.summary());
    Ok(())
}
