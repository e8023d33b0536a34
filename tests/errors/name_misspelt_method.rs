probity::prob! {
    model Example(y: [f64; n]) {
        let variance ~ HalfNormal(1.0);
        y ~ Normal(0.0, variance.sqr());
    }
}

fn main() {}
