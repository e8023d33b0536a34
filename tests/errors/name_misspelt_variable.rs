probity::prob! {
    model Example(y: [f64; n]) {
        let sigma ~ HalfNormal(1.0);
        y ~ Normal(0.0, simga);
    }
}

fn main() {}
