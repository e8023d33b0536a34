//! A change point. NUTS moves the two rates, and the day of the change is summed out.

use probity::prelude::*;

prob! {
    model ChangePoint(counts: [u64; days]) {
        let change ~ DiscreteUniform(1, days - 1);
        let before ~ Exponential(0.2);
        let after ~ Exponential(0.2);
        for day in 0..days {
            counts[day] ~ Poisson(if day < change { before } else { after });
        }
    }
}

fn main() -> Result<(), probity::Error> {
    let counts = [5, 7, 4, 6, 8, 5, 3, 6, 4, 2, 1, 3, 0, 2, 1, 1, 2, 0];
    println!("{}", Nuts::new().draws(2000).sample(&ChangePoint::new(&counts)?)?.summary());
    Ok(())
}
