probity::prob! {
    model Example(x: [[f64; k]; n]) {
        let mu ~ Normal(0.0, 1.0);
        x[0, 1] ~ Normal(mu, 1.0);
    }
}

fn main() {}
