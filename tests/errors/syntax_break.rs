probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        for i in 0..n {
            if y[i] < 0.0 {
                break;
            }
            y[i] ~ Normal(mu, 1.0);
        }
    }
}

fn main() {}
