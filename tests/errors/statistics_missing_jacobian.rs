probity::prob! {
    model Example(y: [f64; n]) {
        let s ~ Flat.above(0.0);
        s.ln() ~ Normal(0.0, 1.0);
        y ~ Normal(0.0, s);
    }
}

fn main() {}
