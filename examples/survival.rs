//! Weibull lifetimes under a treatment, in a study that ends before all of them do.

use probity::prelude::*;
use probity::rand::{SeedableRng, rngs::StdRng};

prob! {
    model Trial(treated: [bool; n], time: [f64; n], alive: [bool; n]) {
        let shape ~ Gamma(2.0, 1.0);
        let scale ~ LogNormal(1.0, 2.0);
        let stretch ~ LogNormal(0.0, 1.0);
        for i in 0..n {
            let own = if treated[i] { scale * stretch } else { scale };
            time[i] ~ Weibull(shape, own).right_censored(alive[i]);
        }
    }
}

fn main() -> Result<(), probity::Error> {
    let (rng, end) = (&mut StdRng::seed_from_u64(1), 6.0);
    let arms = [Weibull::new(1.5, 4.0)?, Weibull::new(1.5, 6.0)?];
    let treated: Vec<bool> = (0..300).map(|i| i % 2 == 1).collect();
    let lifetime = |&treated: &bool| f64::min(arms[usize::from(treated)].sample(rng), end);
    let time: Vec<f64> = treated.iter().map(lifetime).collect();
    let alive: Vec<bool> = time.iter().map(|&time| time == end).collect();
    let fit = Trial::new(&treated, &time, &alive)?.sample()?;
    println!("The true shape is 1.5, the scale 4 and the stretch 1.5.\n{}", fit.summary());
    Ok(())
}
