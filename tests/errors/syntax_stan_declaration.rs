probity::prob! {
    model Example(y: [f64; n]) {
        real<lower=0> sigma;
        y ~ Normal(0.0, sigma);
    }
}

fn main() {}
