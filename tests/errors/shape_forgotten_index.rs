probity::prob! {
    model Example(x: [f64; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(slope * x, 1.0);
        }
    }
}

fn main() {}
