//! The beta-binomial distribution.

use super::*;

family! {
    /// The number of successes in `n` trials that share one `Beta(a, b)` probability. Its tails
    /// take time in proportion to `n`.
    BetaBinomial<T>(n: count in NonNegative, a: real in Positive, b: real in Positive)
        -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for BetaBinomial<T> {
    fn ln_density(&self, k: T) -> T {
        let Self { n, a, b, .. } = *self;
        let failures = n - k;
        // A binomial at the mean probability, times a factor that tends to one as the shapes grow.
        let plain = || {
            let spread =
                a.ln_scaled_rising(k) + b.ln_scaled_rising(failures) - (a + b).ln_scaled_rising(n);
            spread - k * (b / a).ln_1p() - failures * (a / b).ln_1p() + ln_choose(n, k)
        };
        let tiny_shapes = || (a + k).ln_beta(b + failures) - a.ln_beta(b) + ln_choose(n, k);
        // Likelihood times prior over posterior, which is the same at every probability.
        let many_trials = || {
            let p = ((a + k) / (a + b + n))
                .detach()
                .max(T::constant(1e-300))
                .min(T::constant(1.0 - 1e-15));
            let powers = k * p.ln() + failures * (-p).ln_1p();
            binomial::ln_binomial(k, n, p.logit(), powers) + beta::ln_careful(p, a, b)
                - beta::ln_careful(p, a + k, b + failures)
        };
        T::refine(n.above(LARGE), many_trials, || {
            T::refine((a + b).below(TINY), tiny_shapes, plain)
        })
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        ln_sum_exp(self.n + 1.0, |i| tail.contains(k, i), |i| self.ln_density(i))
            .min(T::constant(0.0))
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((self.n, "must be at most `n`"))
    }
}

impl BetaBinomial {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::binomial_by_logit(self.n, random::beta_logit(self.a, self.b, rng), rng)
    }
}
