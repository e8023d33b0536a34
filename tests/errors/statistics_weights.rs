probity::prob! {
    model Example(y: [f64; n]) {
        let mu: [f64; 2] ~ Normal(0.0, 1.0);
        y ~ Mixture([0.5, 0.6], |k| Normal(mu[k], 1.0));
    }
}

fn main() {}
