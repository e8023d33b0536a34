//! The binomial distribution by its log odds.

use super::*;

family! {
    /// The number of successes in `n` trials, each with probability `logistic(eta)`.
    BinomialLogit<T>(n: count in NonNegative, eta: real in Real)
        -> count in NonNegative, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for BinomialLogit<T> {
    fn ln_density(&self, k: T) -> T {
        let Self { n, eta, .. } = *self;
        binomial::ln_binomial(k, n, eta, -(k * (-eta).softplus()) - (n - k) * eta.softplus())
    }

    fn ln_tail(&self, k: T, tail: Tail) -> T {
        binomial::ln_binomial_tail(k, self.n, self.eta, tail)
    }

    fn upper_limit(&self) -> Limit<T> {
        Some((self.n, "must be at most `n`"))
    }
}

impl BinomialLogit {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        random::binomial_by_logit(self.n, self.eta, rng)
    }
}
