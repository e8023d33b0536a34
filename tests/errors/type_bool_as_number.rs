probity::prob! {
    model Example(treated: [bool; n], y: [f64; n]) {
        let effect ~ Normal(0.0, 1.0);
        y ~ Normal(effect * treated, 1.0);
    }
}

fn main() {}
