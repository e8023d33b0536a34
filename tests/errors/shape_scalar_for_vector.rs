probity::prob! {
    model Example(y: [usize; n]) {
        let p: [f64; 3] ~ Dirichlet(1.0);
        y ~ Categorical(p);
    }
}

fn main() {}
