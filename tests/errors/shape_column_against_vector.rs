probity::prob! {
    model Example(x: [[f64; 1]; 5], y: [f64; 5]) {
        let slope ~ Normal(0.0, 1.0);
        y ~ Normal(slope * x, 1.0);
    }
}

fn main() {}
