probity::prob! {
    model Example(y: f64) {
        let mu ~ Normal(0.0, 1.0);
        target += -(y - mu).powi(2);
    }
}

fn main() {}
