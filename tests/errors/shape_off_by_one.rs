probity::prob! {
    model Example(y: [f64; n]) {
        let phi ~ Normal(0.0, 1.0);
        y ~ Normal(phi * y[0..n - 1], 1.0);
    }
}

fn main() {}
