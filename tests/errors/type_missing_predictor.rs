probity::prob! {
    model Example(x: [Option<f64>; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * x, 1.0);
    }
}

fn main() {}
