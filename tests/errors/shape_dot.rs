probity::prob! {
    model Example(x: [[f64; k]; n], y: [f64; n]) {
        let beta: [f64; n] ~ Normal(0.0, 1.0);
        y ~ Normal(x.dot(beta), 1.0);
    }
}

fn main() {}
