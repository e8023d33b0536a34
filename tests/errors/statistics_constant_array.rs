probity::prob! {
    model Example(y: [f64; n]) {
        let mu: [f64; 2] ~ Normal(0.0, [1.0, 0.0]);
        y ~ Normal(mu.sum(), 1.0);
    }
}

fn main() {}
