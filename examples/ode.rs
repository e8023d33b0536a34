//! An epidemic's rates of infection and recovery, from daily counts of the sick.

use probity::prelude::*;

prob! {
    model Epidemic(people: f64, day: [f64; n], in_bed: [u64; n]) {
        let contact ~ LogNormal(0.5, 0.5);
        let recovery ~ LogNormal(-0.7, 0.5);
        let dispersion ~ Gamma(2.0, 0.1);
        let rates = |_t, z| {
            let caught = contact * z[0] * z[1] / people;
            [-caught, caught - recovery * z[1]]
        };
        let path = ode(rates, [people - 1.0, 1.0], 0.0, day);
        in_bed ~ NegativeBinomial(path.column(1), dispersion);
        pub let reproduction = contact / recovery;
    }
}

fn main() -> Result<(), probity::Error> {
    // Influenza among the 763 boys of an English boarding school (British Medical Journal, 1978).
    let in_bed = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4];
    let day: Vec<f64> = (1..=14).map(f64::from).collect();
    println!("{}", Epidemic::new(763.0, &day, &in_bed)?.sample()?.summary());
    Ok(())
}
