//! An ensemble of walkers on a density that is plain Rust, and has no gradient.

use probity::DensityFn;
use probity::prelude::*;

fn main() -> Result<(), probity::Error> {
    // A narrow ridge, which the walkers line up along without any tuning.
    let ridge = DensityFn::new(2, |x, _| -(x[0] - x[1]).abs() / 0.01 - (x[0] + x[1]).powi(2) / 2.0);
    println!("{}", Ensemble::new().walkers(24).sample(&ridge)?.summary());
    Ok(())
}
