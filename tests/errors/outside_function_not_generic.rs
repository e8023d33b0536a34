fn damped(x: f64) -> f64 {
    x / (1.0 + x * x)
}

probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        y ~ Normal(crate::damped(mu), 1.0);
    }
}

fn main() {}
