use probity::monadic::*;

fn main() {
    let _model: Model<f64> = prob! {
        let m <- sample(addr!("m"), Normal::new(0.0, 1.0).unwrap());
        let _o = observe(addr!("y"), Normal::new(m, 1.0).unwrap(), 3.0);
        pure(m)
    };
}
