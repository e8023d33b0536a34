//! The regularised incomplete gamma and beta functions, on the log scale.
//!
//! The point is given as a logarithm or a logit, so that it neither underflows nor rounds to one.
//! One tail is computed, to relative accuracy even in its logarithm, and the other follows from it.

use crate::stable::{ln_beta_kernel, ln_gamma_kernel};
use crate::{Primitive, Real, ln_1m_exp, ln_logistic, logistic};

/// Continued fractions need about the cube root of the shape in terms, next to the mean.
const MAX_TERMS: u32 = 5_000_000;
const NEGLIGIBLE: f64 = 1e-18;

/// The logarithm of whichever tail was computed.
pub(super) enum Tails<T> {
    Lower(T),
    Upper(T),
}

impl<T: Real> Tails<T> {
    pub(super) fn lower(self) -> T {
        match self {
            Self::Lower(tail) => tail,
            Self::Upper(tail) => ln_1m_exp(tail),
        }
    }

    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Lower(tail) => Self::Upper(tail),
            Self::Upper(tail) => Self::Lower(tail),
        }
    }
}

pub(super) fn gamma_tails<T: Real>(a: T, ln_x: T) -> Tails<T> {
    let x = ln_x.exp();
    if a <= 0.0 || a.is_infinite() {
        Tails::Lower(T::nan())
    } else if ln_x == f64::NEG_INFINITY {
        Tails::Lower(T::neg_infinity())
    } else if x.is_infinite() {
        Tails::Upper(T::neg_infinity())
    } else if x > a + 1.0 {
        let excess = x - a;
        let fraction = fraction(excess + 1.0, |m| ((a - m) * m, excess + (2.0 * m + 1.0)));
        Tails::Upper(ln_gamma_kernel(a, x, ln_x) - fraction.ln())
    } else if a < 1.0 {
        Tails::Lower(a * ln_x - ln_gamma_step(T::one(), a) + ln_power_series(a, |n| -x / n))
    } else {
        // The beta fraction in the limit of a large second shape.
        Tails::Lower(ln_gamma_kernel(a, x, ln_x) - lower_fraction(a, T::zero(), x, a - x).ln())
    }
}

pub(super) fn beta_tails<T: Real>(a: T, b: T, logit: T) -> Tails<T> {
    if a <= 0.0 || b <= 0.0 || (a + b).is_infinite() {
        Tails::Lower(T::nan())
    } else if logit.value() > a.value().ln_1p() - b.value().ln_1p() {
        Tails::Upper(ln_beta_lower(b, a, -logit))
    } else {
        Tails::Lower(ln_beta_lower(a, b, logit))
    }
}

/// For a point below `(a + 1) / (a + b + 2)`.
fn ln_beta_lower<T: Real>(a: T, b: T, logit: T) -> T {
    let x = logistic(logit);
    if logit.is_infinite() {
        T::neg_infinity()
    } else if a < 1.0 {
        let gammas = ln_gamma_step(b + 1.0, a) - ln_gamma_step(T::one(), a) - (a / b).ln_1p();
        a * ln_logistic(logit) + gammas + ln_power_series(a, |n| (-b + n) * x / n)
    } else {
        let shortfall = a * logistic(-logit) - b * x;
        ln_beta_kernel(a, b, logit) - lower_fraction(a, x, b * x, shortfall).ln()
    }
}

/// The incomplete beta function's continued fraction, contracted so that all cancellation lies in
/// `shortfall`, which is `a (1 - x) - b x` (DiDonato and Morris, 1992).
fn lower_fraction<T: Real>(a: T, x: T, bx: T, shortfall: T) -> T {
    fraction(a / (a + 1.0) * (shortfall + 1.0), |m| {
        let span = a + (2.0 * m - 1.0);
        let previous = a + (m - 1.0);
        let even = (bx - x * m) / span * m;
        let odd = (a + m) / (span + 2.0) * (shortfall + (-x + 2.0) * m + 1.0);
        (previous / span * (previous * x + bx) * even, even + odd + m)
    })
}

/// `first + a(1) / (b(1) + a(2) / (b(2) + ...))` by Steed's method, where `term` gives `(a, b)`.
fn fraction<T: Real>(first: T, term: impl Fn(f64) -> (T, T)) -> T {
    let (numerator, denominator) = term(1.0);
    let mut inverse = denominator.recip();
    let mut step = numerator * inverse;
    let mut total = first + step;
    // A whole-number shape ends the fraction but not its derivative, so no single factor may
    // count as convergence.
    let mut bound = 1.0;
    for m in 2..MAX_TERMS {
        let (numerator, denominator) = term(m.into());
        let carried = numerator * inverse;
        inverse = (denominator + carried).recip();
        let factor = -carried * inverse;
        step *= factor;
        total += step;
        bound *= factor.value().abs().max(0.01);
        if bound < NEGLIGIBLE {
            return total;
        }
    }
    T::nan()
}

/// `ln(1 + a Σ ratio(1) ... ratio(n) / (a + n))`, which vanishes with `a`.
fn ln_power_series<T: Real>(a: T, ratio: impl Fn(f64) -> T) -> T {
    let (mut product, mut total, mut bound, mut n) = (T::one(), T::zero(), 1.0, 0.0);
    while bound > NEGLIGIBLE {
        n += 1.0;
        let factor = ratio(n);
        product *= factor;
        total += product / (a + n);
        bound *= factor.value().abs().max(0.01);
    }
    (a * total).ln_1p()
}

/// `ln_gamma(base + step) - ln_gamma(base)` for `base >= 1`, accurate however small the step.
fn ln_gamma_step<T: Real>(base: T, step: T) -> T {
    if step > 1e-3 {
        return T::primitive(Primitive::LnScaledRising, &[base, step]) + step * base.ln();
    }
    (0..5).rev().map(f64::from).fold(T::zero(), |rest, order| {
        let derivative = T::primitive(Primitive::Polygamma, &[T::from_f64(order), base]);
        (derivative + rest) * step / (order + 1.0)
    })
}
