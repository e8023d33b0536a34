use probity::monadic::*;

fn likelihood(y: f64) -> Model<()> {
    prob! { observe(addr!("y"), Normal::new(0.0, 1.0).unwrap(), y) }
}

fn main() {
    let _in_a_plate = plate!(y in [1.0, 2.0] => likelihood(y));
}
