probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ normal(0, 1);
        y ~ Normal(mu, 1.0);
    }
}

fn main() {}
