probity::prob! {
    model Example(y: [[f64; 2]; n]) {
        y ~ MvNormal([0.0, 0.0], diagonal([1.0, 1.0])).above(0.0);
    }
}

fn main() {}
