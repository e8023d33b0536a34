probity::prob! {
    model Example(y: [bool; n]) {
        let p ~ Normal(0.5, 1.0);
        y ~ Bernoulli(p);
    }
}

fn main() {}
