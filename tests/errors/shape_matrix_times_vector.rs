probity::prob! {
    model Example(x: [[f64; k]; n], y: [f64; n]) {
        let beta: [f64; k] ~ Normal(0.0, 1.0);
        y ~ Normal(x * beta, 1.0);
    }
}

fn main() {}
