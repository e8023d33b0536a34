probity::prob! {
    model Example(x: [f64; n], y: [u64; n]) {
        let alpha ~ normal(0.0, 1.0);
        let beta ~ Normal(0.0, 1.0)
        let sigma ~ HalfNormal(-1.0);
        let mean = alpha + beta * x ^ 2;
        y ~ Normal(bta, 1.0);
    }
}

fn main() {}
