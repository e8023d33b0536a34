//! Pieces of algebra that several families share.

use probity_autodiff::stable::{LN_SQRT_TAU, ln_gamma_kernel};
use probity_autodiff::{Arrays, Primitive, Scalar};

/// Beyond this a count or a shape loses more than about 1e-11 in a difference of `ln_gamma`.
pub const LARGE: f64 = 1e4;

/// Shapes below this have derivatives that cancel in a difference of `digamma`.
pub const TINY: f64 = 1e-3;

/// `P(X <= x)` or `P(X > x)`.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    Lower,
    Upper,
}

impl Tail {
    pub fn pick<T>(self, lower: impl FnOnce() -> T, upper: impl FnOnce() -> T) -> T {
        if self == Self::Lower { lower() } else { upper() }
    }

    pub fn opposite(self) -> Self {
        self.pick(|| Self::Upper, || Self::Lower)
    }

    /// The point whose lower tail, under a symmetric density, is this tail at `z`.
    pub fn orient<T: Scalar>(self, z: T) -> T {
        self.pick(|| z, || -z)
    }

    /// Whether the whole number `i` lies in this tail at `k`.
    pub fn contains<T: Scalar>(self, k: T, i: T) -> T::Mask {
        self.pick(|| i.less_or_equal(k), || k.less(i))
    }

    /// Of a Gamma(shape, 1) variable at `e^ln_x`.
    pub fn of_gamma<T: Scalar>(self, shape: T, ln_x: T) -> T {
        let primitive = self.pick(|| Primitive::LnGammaLower, || Primitive::LnGammaUpper);
        T::apply(primitive, &[shape, ln_x, T::constant(0.0)])
    }

    /// Of a Beta(a, b) variable at `logistic(logit)`.
    pub fn of_beta<T: Scalar>(self, a: T, b: T, logit: T) -> T {
        let (a, b) = self.pick(|| (a, b), || (b, a));
        T::apply(Primitive::LnBetaLower, &[a, b, self.orient(logit), T::constant(0.0)])
    }

    /// Of an Exponential(1) variable at `x`. `ln_x` is given too, since `x` may have underflowed.
    pub fn of_exponential<T: Scalar>(self, x: T, ln_x: T) -> T {
        self.pick(|| T::branch(x.below(1e-10), || ln_x - x * 0.5, || (-x).ln_1m_exp()), || -x)
    }
}

/// The logarithm of zero.
pub fn impossible<T: Scalar>() -> T {
    T::constant(f64::NEG_INFINITY)
}

pub fn ln_normal<T: Scalar>(z: T, sd: T) -> T {
    z.square() * -0.5 - sd.ln() - LN_SQRT_TAU
}

/// `ln(1 + z^2 / divisor)`
pub fn ln_1p_square<T: Scalar>(z: T, divisor: Option<T>) -> T {
    let ratio = divisor.map_or(z.square(), |divisor| z.square() / divisor);
    let overflowing = || z.abs().ln() * 2.0 - divisor.map_or(T::constant(0.0), T::ln);
    T::refine(ratio.above(1e100), overflowing, || ratio.ln_1p())
}

pub fn ln_gamma_density<T: Scalar>(x: T, shape: T, rate: T) -> T {
    let saddle_point = || ln_gamma_kernel(shape, rate * x, rate.ln() + x.ln()) - x.ln();
    T::refine(
        shape.above(LARGE),
        || T::branch(x.above(0.0), saddle_point, impossible),
        || (shape - 1.0).x_ln_y(x) - rate * x + shape * rate.ln() - shape.ln_gamma(),
    )
}

/// `power` is `k ln rate`, in the caller's own spelling.
pub fn ln_poisson<T: Scalar>(k: T, rate: T, ln_rate: T, power: T) -> T {
    T::refine(
        k.above(LARGE),
        || ln_gamma_kernel(k, rate, ln_rate) - k.ln(),
        || power - rate - (k + 1.0).ln_gamma(),
    )
}

/// The logarithm of the binomial coefficient.
pub fn ln_choose<T: Scalar>(n: T, k: T) -> T {
    let general = || -(n + 1.0).ln() - (k + 1.0).ln_beta(n - k + 1.0);
    T::branch(k.is(0.0) | k.equals(n), || T::constant(0.0), general)
}

/// The sum of `term(i)` for `i` in `0..count`.
pub fn sum_to<T: Arrays>(count: T, term: impl Fn(T) -> T) -> T {
    T::sum(T::constant(0.0), count, term)
}

/// The sum of `term` over the elements.
pub fn total<T: Arrays>(vector: &T::Vector, term: impl Fn(T) -> T) -> T {
    sum_to(T::length(vector), |i| term(T::element(vector, i)))
}

/// A finite number with no derivative that no `term(i)` exceeds, for `i` in `0..count`.
pub fn shift<T: Arrays>(count: T, term: impl Fn(T) -> T) -> T {
    T::ceiling(T::constant(0.0), count, term).max(T::constant(f64::MIN))
}

/// `ln Σ e^term(i)` over the `i` in `0..count` that are `included`.
pub fn ln_sum_exp<T: Arrays>(
    count: T,
    included: impl Fn(T) -> T::Mask,
    term: impl Fn(T) -> T,
) -> T {
    let shift = shift(count, |i| T::branch(included(i), || term(i), impossible));
    let mass = |i| T::branch(included(i), || (term(i) - shift).exp(), || T::constant(0.0));
    sum_to(count, mass).ln() + shift
}

/// Half the log determinant of `lower lower'`.
pub fn ln_diagonal<T: Arrays>(lower: &T::Matrix) -> T {
    sum_to(T::rows(lower), |i| T::entry(lower, i, i).ln())
}

/// `lower⁻¹ (x - centre)`
pub fn whiten<T: Arrays>(x: &T::Vector, centre: &T::Vector, lower: &T::Matrix) -> T::Vector {
    let offset = T::vector(T::length(x), |i| T::element(x, i) - T::element(centre, i));
    T::solve_lower(lower, &offset)
}

/// `lower lower'`, exactly symmetric.
pub fn times_transpose<T: Arrays>(lower: &T::Matrix) -> T::Matrix {
    let size = T::rows(lower);
    T::matrix(size, size, |i, j| sum_to(size, |m| T::entry(lower, i, m) * T::entry(lower, j, m)))
}
