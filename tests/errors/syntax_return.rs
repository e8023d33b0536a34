probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        y ~ Normal(mu, 1.0);
        return mu;
    }
}

fn main() {}
