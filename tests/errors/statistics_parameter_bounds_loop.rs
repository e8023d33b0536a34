probity::prob! {
    model Example(y: [f64; n]) {
        let cut ~ Uniform(0.0, 5.0);
        for i in 0..cut as usize {
            y[i] ~ Normal(0.0, 1.0);
        }
    }
}

fn main() {}
