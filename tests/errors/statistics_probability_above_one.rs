probity::prob! {
    model Example(y: [bool; n]) {
        y ~ Bernoulli(1.5);
    }
}

fn main() {}
