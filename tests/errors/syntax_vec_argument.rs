probity::prob! {
    model Example(y: Vec<f64>) {
        y ~ Normal(0.0, 1.0);
    }
}

fn main() {}
