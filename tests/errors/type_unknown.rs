probity::prob! {
    model Example(y: [f32; n]) {
        y ~ Normal(0.0, 1.0);
    }
}

fn main() {}
