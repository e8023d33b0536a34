probity::prob! {
    model Example(x: f64, y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        y ~ Normal(if x > 0.0 { mu }, 1.0);
    }
}

fn main() {}
