#![deny(deprecated)]

probity::prob! {
    model Example(x: [f64; n], y: [f64; n]) {
        let change ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(if x[i] < change { 0.0 } else { 1.0 }, 1.0);
        }
    }
}

fn main() {}
