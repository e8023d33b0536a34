//! The sums of exponentials and logarithms that take most of the time, in vector registers.

use probity_kernels::{Lanes, Narrow};

#[derive(Clone, Copy)]
pub(super) enum Term {
    /// `e^(x - origin)`
    ExpAbove(f64),
    /// `e^(origin - x)`
    ExpBelow(f64),
    /// `ln(1 + factor * x)`
    Ln1p(f64),
}

pub(super) fn sum(values: &[f64], term: Term) -> f64 {
    let (whole, rest) = values.split_at(values.len() - values.len() % Narrow::WIDTH);
    // Vector wrappers are far slower than plain numbers in an unoptimised build.
    match Narrow::token().filter(|_| !cfg!(debug_assertions)) {
        Some(token) => {
            let most = Narrow::vectorize(
                token,
                #[inline(always)]
                || over::<Narrow>(token, whole, term),
            );
            most + over::<f64>((), rest, term)
        }
        None => over::<f64>((), values, term),
    }
}

#[inline(always)]
fn over<L: Lanes>(token: L::Token, values: &[f64], term: Term) -> f64 {
    let mut total = L::splat(token, 0.0);
    for chunk in values.chunks_exact(L::WIDTH) {
        let x = L::load(token, chunk, 0);
        total = total
            + match term {
                Term::ExpAbove(origin) => (x - L::splat(token, origin)).exp(),
                Term::ExpBelow(origin) => (L::splat(token, origin) - x).exp(),
                Term::Ln1p(factor) => (x * L::splat(token, factor)).ln_1p(),
            };
    }
    total.sum()
}

/// The logarithm of the mean of the exponentials.
pub(super) fn ln_mean_exp(values: &[f64]) -> f64 {
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if greatest.is_infinite() {
        return greatest;
    }
    greatest + (sum(values, Term::ExpAbove(greatest)) / values.len() as f64).ln()
}
