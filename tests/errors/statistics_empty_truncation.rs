probity::prob! {
    model Example(y: [f64; n]) {
        let sigma ~ Exponential(1.0).below(-1.0);
        y ~ Normal(0.0, sigma);
    }
}

fn main() {}
