use probity::prelude::*;

prob! {
    model Counts(y: [f64; n]) {
        let k: [f64; n] ~ Poisson(3.0);
        y ~ Normal(k, 1.0);
    }
}

fn main() {}
