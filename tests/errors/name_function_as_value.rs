probity::prob! {
    fn squashed(x: f64) -> f64 {
        x.tanh()
    }

    model Example(x: [f64; n], y: [f64; n]) {
        y ~ Normal(x.map(squashed), 1.0);
    }
}

fn main() {}
