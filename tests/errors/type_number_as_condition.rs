probity::prob! {
    model Example(treated: [f64; n], y: [f64; n]) {
        let effect ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(if treated[i] { effect } else { 0.0 }, 1.0);
        }
    }
}

fn main() {}
