probity::prob! {
    model Example(y: [f64; n]) {
        let sigma ~ Normal(0.0, 1.0).truncated(0.0, 10.0);
        y ~ Normal(0.0, sigma);
    }
}

fn main() {}
