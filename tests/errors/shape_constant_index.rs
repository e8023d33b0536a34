probity::prob! {
    model Example(x: [f64; n], y: [f64; n]) {
        let beta: [f64; 2] ~ Normal(0.0, 1.0);
        y ~ Normal(beta[1] + beta[2] * x, 1.0);
    }
}

fn main() {}
