probity::prob! {
    model Example(y: [f64; 6]) {
        let mean: [f64; 5] ~ Normal(0.0, 1.0);
        y ~ Normal(mean, 1.0);
    }
}

fn main() {}
