probity::prob! {
    model Example(y: [bool; n]) {
        let eta ~ Normal(0.0, 1.0);
        y ~ Bernoulli(inv_logit(eta));
    }
}

fn main() {}
