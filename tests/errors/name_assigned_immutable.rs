probity::prob! {
    model Example(y: [f64; n]) {
        let total = 0.0;
        for i in 0..n {
            total += y[i];
        }
    }
}

fn main() {}
