probity::prob! {
    fn centred(x: [f64; n]) -> [f64; n] {
        x - x.mean()
    }

    model Example(x: f64, y: [f64; n]) {
        y ~ Normal(centred(x), 1.0);
    }
}

fn main() {}
