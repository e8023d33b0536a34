//! The multinomial distribution.

use super::*;

family! {
    /// How many of `n` draws from `Categorical(p)` fall in each category.
    Multinomial<T>(n: count in NonNegative, p: vector in Simplex)
        -> counts in NonNegative, with draws()
}

impl<T: Arrays> Formulas<T> for Multinomial<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        let n = self.n;
        let sum = |term: &dyn Fn(T, T) -> T| {
            sum_to(T::length(&x), |i| term(T::element(&x, i), T::element(&self.p, i)))
        };
        // Independent Poisson counts, given their total.
        let careful = || {
            let poisson = |k: T, rate: T| ln_poisson(k, rate, rate.ln(), k.x_ln_y(rate));
            sum(&|k, p| poisson(k, n * p)) - poisson(n, n) + n * (total(&self.p, |p: T| p) - 1.0)
        };
        let plain = || {
            sum(&|k, p| k.x_ln_y(p))
                + ((n + 1.0).ln_gamma() - total(&x, |k: T| (k + 1.0).ln_gamma()))
        };
        T::refine(n.above(LARGE), careful, plain)
    }

    fn require_of_outcome(&self, x: T::Vector, conditions: &mut Conditions<T>) {
        conditions.require(Subject::Outcome, total(&x, |k: T| k).equals(self.n), "must sum to `n`");
    }
}

impl Multinomial {
    fn draw(&self, rng: &mut dyn Rng) -> Arc<[f64]> {
        // From the last category back, each takes a binomial share of the trials that are left.
        let mut counts = f64::cumulative_sum(&self.p).to_vec();
        let mut left = self.n;
        for (count, p) in counts.iter_mut().zip(self.p.iter()).rev() {
            *count = if left > 0.0 { random::binomial(left, p / *count, rng) } else { 0.0 };
            left -= *count;
        }
        counts.into()
    }
}
