probity::prob! {
    model Example(x: [f64; n], y: [u64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Poisson(exp(slope * x));
    }
}

fn main() {}
