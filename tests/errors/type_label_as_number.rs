probity::prob! {
    model Example(county: [Index<counties>; n], y: [f64; n]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * county, 1.0);
    }
}

fn main() {}
