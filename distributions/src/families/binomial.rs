//! The binomial distribution.

use super::*;

family! {
    /// The number of successes in `n` trials, each with probability `p`.
    Binomial<T>(n: count in NonNegative, p: real in UnitInterval)
        -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for Binomial<T> {
    fn ln_density(&self, k: T) -> T {
        let Self { n, p, .. } = *self;
        ln_binomial(k, n, p.logit(), k.x_ln_y(p) + (n - k).x_ln_1p_y(-p))
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        ln_binomial_tail(k, self.n, self.p.logit(), tail)
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((self.n, "must be at most `n`"))
    }
}

impl Binomial {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::binomial(self.n, self.p, rng)
    }
}

/// `powers` is `k ln p + (n - k) ln(1 - p)`, in the caller's own spelling.
pub(super) fn ln_binomial<T: Scalar>(k: T, n: T, logit: T, powers: T) -> T {
    let failures = n - k;
    T::refine(
        k.min(failures).above(LARGE),
        || ln_beta_kernel(k, failures, logit) + (n / k / failures).ln(),
        || powers + ln_choose(n, k),
    )
}

pub(super) fn ln_binomial_tail<T: Scalar>(k: T, n: T, logit: T, tail: Tail) -> T {
    tail.opposite().of_beta(k + 1.0, n - k, logit)
}
