probity::prob! {
    model Example(y: [f64; n]) {
        let rate ~ Exponential(1.0);
        y ~ Poisson(rate);
    }
}

fn main() {}
