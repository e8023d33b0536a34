probity::prob! {
    model Example(y: [f64; n]) {
        y ~ Normal(mu, 1.0);
        let mu ~ Normal(0.0, 1.0);
    }
}

fn main() {}
