probity::prob! {
    model Example(group: [f64; n], y: [f64; n]) {
        let effect: [f64; 3] ~ Normal(0.0, 1.0);
        for i in 0..n {
            y[i] ~ Normal(effect[group[i]], 1.0);
        }
    }
}

fn main() {}
