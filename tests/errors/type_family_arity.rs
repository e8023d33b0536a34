probity::prob! {
    model Example(y: [f64; n]) {
        let sigma ~ HalfNormal(0.0, 1.0);
        y ~ Normal(0.0, sigma);
    }
}

fn main() {}
