probity::prob! {
    model Example(y: [f64; n]) {
        let mu: f64;
        y ~ Normal(mu, 1.0);
    }
}

fn main() {}
