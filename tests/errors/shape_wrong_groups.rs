probity::prob! {
    model Example(county: [Index<counties>; n], state: [Index<states>; n], y: [f64; n]) {
        let effect: [f64; states] ~ Normal(0.0, 1.0);
        y ~ Normal(effect[state] + effect[county], 1.0);
    }
}

fn main() {}
