probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, PRIOR_SD);
        y ~ Normal(mu, 1.0);
    }
}

fn main() {}
