probity::prob! {
    model Example(y: [f64; n], y: f64) {
        y ~ Normal(0.0, 1.0);
    }
}

fn main() {}
