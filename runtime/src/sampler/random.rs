//! The random numbers of a chain.

use rand::{Rng, RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;

/// A generator whose output is the same on every platform and in every release of `rand`.
pub type Generator = Xoshiro256PlusPlus;

/// The generator of one chain, which depends on nothing but the seed and the chain's number.
pub fn generator(seed: u64, chain: usize) -> Generator {
    // Scrambled first, or chain 1 of one seed would be chain 0 of the next.
    let base = Generator::seed_from_u64(seed).next_u64();
    Generator::seed_from_u64(base ^ chain as u64)
}

/// Overwrites `values` with standard normal draws.
pub fn fill_normal(rng: &mut Generator, values: &mut [f64]) {
    // A local copy stays in registers.
    let mut local = rng.clone();
    values.iter_mut().for_each(|value| *value = local.sample(StandardNormal));
    *rng = local;
}

/// The probability that Metropolis accepts at this log ratio; zero for NaN.
#[inline]
pub fn acceptance(ln_ratio: f64) -> f64 {
    if ln_ratio >= 0.0 { 1.0 } else { ln_ratio.exp().max(0.0) }
}

/// True with the given probability.
#[inline]
pub fn happens(rng: &mut Generator, probability: f64) -> bool {
    rng.random::<f64>() < probability
}

/// A position with probability in proportion to the exponential of its entry, which it overwrites.
pub fn choose(ln_weights: &mut [f64], rng: &mut dyn Rng) -> usize {
    let (top, mut total) = (ln_weights.iter().copied().fold(f64::MIN, f64::max), 0.0);
    for weight in ln_weights.iter_mut() {
        total += (*weight - top).exp().max(0.0);
        *weight = total;
    }
    let wanted = total * rng.random::<f64>();
    ln_weights.iter().position(|&reached| reached > wanted).unwrap_or(0)
}
