probity::prob! {
    model Example(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * log(x), 1.0);
    }
}

fn main() {}
