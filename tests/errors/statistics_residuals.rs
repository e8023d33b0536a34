probity::prob! {
    model Example(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        let residual = y - slope * x;
        residual ~ Normal(0.0, 1.0);
    }
}

fn main() {}
