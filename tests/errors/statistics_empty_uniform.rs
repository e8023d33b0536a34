probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Uniform(1.0, 0.0);
        y ~ Normal(mu, 1.0);
    }
}

fn main() {}
