//! A smooth curve through noisy points, with its value at new ones.

use probity::prelude::*;
use probity::rand::{SeedableRng, rngs::StdRng};

prob! {
    model Curve(x: [f64; n], y: [f64; n], x_new: [f64; m]) {
        let length ~ InverseGamma(5.0, 5.0);
        let size ~ HalfNormal(2.0);
        let noise ~ HalfNormal(1.0);
        let covariance = exp_quad_covariance(x, size, length) + noise.powi(2) * identity(n);
        y ~ MvNormal([0.0; n], covariance);
        pub let expected = exp_quad_covariance(x_new, x, size, length).dot(covariance.solve(y));
    }
}

fn main() -> Result<(), probity::Error> {
    let (rng, noise) = (&mut StdRng::seed_from_u64(1), Normal::new(0.0, 0.2)?);
    let x: Vec<f64> = (0..40).map(|i| 0.25 * f64::from(i)).collect();
    let y: Vec<f64> = x.iter().map(|x| x.sin() + noise.sample(rng)).collect();
    let fit = Curve::new(&x, &y, &[1.57, 4.71])?.sample()?;
    println!("The true curve is 1 and -1 at the new points, and the noise 0.2.\n{}", fit.summary());
    Ok(())
}
