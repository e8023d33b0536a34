use probity::monadic::*;

fn main() {
    let prior = Normal::new(0.0, 1.0).unwrap();
    let _model: Model<f64> = prob! {
        let m <- sample(addr!("m"), prior);
        pure(m)
    };
}
