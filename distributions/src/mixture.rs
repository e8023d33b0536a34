//! Mixtures of log densities, and the two ways of adding zeros.
//!
//! Weights multiply the densities and never pass through a logarithm, so a weight of zero has its
//! true derivative.

use crate::formulas::{impossible, shift, sum_to};
use probity_autodiff::{Arrays, Scalar};

/// `e^x`, capped. Only a component with no weight can exceed the shift, and must not make NaN.
fn bounded_exp<T: Scalar>(x: T) -> T {
    T::select(x.above(700.0), T::constant(700.0), x).exp()
}

fn if_weighted<T: Scalar>(weight: T, ln_density: T) -> T {
    T::select(weight.above(0.0), ln_density, impossible())
}

/// `ln Σ weights[k] e^ln_densities[k]`
pub fn ln_mixture<T: Scalar>(weights: &[T], ln_densities: &[T]) -> T {
    let lowest = T::constant(f64::MIN);
    if let (&[w0, w1], &[l0, l1]) = (weights, ln_densities) {
        // Shifting by the leading component itself saves its exponential.
        let second_leads = (l0.less(l1) | w0.is(0.0)) & w1.above(0.0);
        let choose = |first, second| T::select(second_leads, second, first);
        let lead = choose(l0, l1);
        let ratio = bounded_exp(choose(l1, l0) - T::select(lead.less(lowest), lowest, lead));
        return lead + (choose(w0, w1) + choose(w1, w0) * ratio).ln();
    }
    let components = || weights.iter().copied().zip(ln_densities.iter().copied());
    let shift = components().fold(lowest, |shift, (w, l)| shift.max(if_weighted(w, l))).detach();
    let masses = components().map(|(w, l)| w * bounded_exp(l - shift));
    masses.reduce(|total, mass| total + mass).map_or_else(impossible, |total| total.ln() + shift)
}

/// As [`ln_mixture`], for a number of components that is not known yet.
pub fn ln_mixture_of_vectors<T: Arrays>(weights: &T::Vector, ln_densities: &T::Vector) -> T {
    let count = T::length(weights);
    let (w, l) = (|k| T::element(weights, k), |k| T::element(ln_densities, k));
    let shift = shift(count, |k| if_weighted(w(k), l(k)));
    sum_to(count, |k| w(k) * bounded_exp(l(k) - shift)).ln() + shift
}

/// The log probability of `x` when it is zero with probability `p`, and otherwise comes from a
/// discrete distribution that gives it `ln_density`.
pub fn ln_zero_inflated<T: Scalar>(p: T, x: T, ln_density: T) -> T {
    let either = || ln_mixture(&[p, -p + 1.0], &[T::constant(0.0), ln_density]);
    T::branch(x.is(0.0), either, || (-p).ln_1p() + ln_density)
}

/// The log density of `x` when it is zero with probability `p`, and otherwise comes from a
/// distribution, less its own zeros, that gives it `ln_density`.
///
/// `ln_zero` is a discrete distribution's log probability of zero, and `None` for a continuous
/// one. `ln_density` may be anything where `x` is zero.
pub fn ln_hurdle<T: Scalar>(p: T, x: T, ln_density: T, ln_zero: Option<T>) -> T {
    let cleared = || {
        let ln_joint = (-p).ln_1p() + ln_density;
        ln_zero.map_or(ln_joint, |ln_zero| ln_joint - ln_zero.ln_1m_exp())
    };
    T::branch(x.is(0.0), || p.ln(), cleared)
}
