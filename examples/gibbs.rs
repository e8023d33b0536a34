//! Failure rates of ten machines. All conditionals but that of `shape` are conjugate.

use probity::prelude::*;

prob! {
    model Failures(hours: [f64; n], failures: [u64; n]) {
        let shape ~ Exponential(1.0);
        let inverse_scale ~ Gamma(1.0, 1.0);
        let rate: [f64; n] ~ Gamma(shape, inverse_scale);
        failures ~ Poisson(rate * hours);
    }
}

fn main() -> Result<(), probity::Error> {
    let hours = [90.0, 15.0, 60.0, 120.0, 5.0, 30.0, 1.0, 1.0, 2.0, 10.0];
    let failures = [6, 1, 4, 15, 3, 17, 1, 0, 4, 21];
    println!("{}", Gibbs::new().sample(&Failures::new(&hours, &failures)?)?.summary());
    Ok(())
}
