probity::prob! {
    model Example(x: f64) {
        let mu ~ Normal(0.0, 1.0);
        assert!(0.0 < x < 1.0);
    }
}

fn main() {}
