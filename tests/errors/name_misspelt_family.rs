probity::prob! {
    model Example(y: [u64; n]) {
        let rate ~ Exponential(1.0);
        y ~ Poison(rate);
    }
}

fn main() {}
