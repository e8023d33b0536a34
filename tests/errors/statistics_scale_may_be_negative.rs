probity::prob! {
    model Example(y: [f64; n]) {
        let sigma ~ Cauchy(0.0, 5.0);
        y ~ Normal(0.0, sigma);
    }
}

fn main() {}
