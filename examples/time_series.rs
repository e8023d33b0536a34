//! A level that drifts, seen through noise and with gaps, and a forecast of it.

use probity::prelude::*;
use probity::rand::{SeedableRng, rngs::StdRng};

prob! {
    model LocalLevel(y: [Option<f64>; n]) {
        let drift ~ HalfNormal(1.0);
        let noise ~ HalfNormal(1.0);
        let level: [f64; n];
        level[0] ~ Normal(0.0, 10.0);
        for t in 1..n {
            level[t] ~ Normal(level[t - 1], drift);
        }
        y ~ Normal(level, noise);
        pub let next = Normal(level[n - 1], drift.hypot(noise)).draw();
    }
}

fn main() -> Result<(), probity::Error> {
    let (rng, shock, mut level) = (&mut StdRng::seed_from_u64(1), Normal::new(0.0, 1.0)?, 5.0);
    let observe = |t: usize| {
        level += 0.2 * shock.sample(rng);
        (t % 10 != 3).then(|| level + 0.5 * shock.sample(rng))
    };
    let y: Vec<Option<f64>> = (0..200).map(observe).collect();
    println!(
        "The true drift is 0.2, and the noise 0.5.\n{}",
        LocalLevel::new(&y)?.sample()?.summary()
    );
    Ok(())
}
