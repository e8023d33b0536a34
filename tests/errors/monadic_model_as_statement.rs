use probity::monadic::*;

fn likelihood(y: f64) -> Model<()> {
    prob! { observe(addr!("y"), Normal::new(0.0, 1.0).unwrap(), y) }
}

fn main() {
    let _as_a_statement = prob! {
        likelihood(1.0);
        pure(())
    };
}
