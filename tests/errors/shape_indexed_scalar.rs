probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(mu[i], 1.0);
        }
    }
}

fn main() {}
