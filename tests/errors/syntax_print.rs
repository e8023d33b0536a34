probity::prob! {
    model Example(y: [f64; n]) {
        let mu ~ Normal(0.0, 1.0);
        println!("{mu}");
        y ~ Normal(mu, 1.0);
    }
}

fn main() {}
