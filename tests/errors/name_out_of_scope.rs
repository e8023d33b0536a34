probity::prob! {
    model Example(y: [f64; n]) {
        for i in 0..n {
            let effect ~ Normal(0.0, 1.0);
        }
        y ~ Normal(effect, 1.0);
    }
}

fn main() {}
