probity::prob! {
    model Example(x: [f64; m], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * x, 1.0);
    }
}

fn main() {}
