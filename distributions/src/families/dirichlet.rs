//! The Dirichlet distribution.

use super::*;

family! {
    /// Proportions whose means are in proportion to `alpha`.
    Dirichlet<T>(alpha: vector in Positive) -> vector in Simplex, with draws()
}

impl<T: Arrays> Formulas<T> for Dirichlet<T> {
    fn ln_density(&self, x: T::Vector) -> T {
        let concentration = total(&self.alpha, |alpha: T| alpha);
        let sum = |term: &dyn Fn(T, T) -> T| {
            sum_to(T::length(&x), |i| term(T::element(&x, i), T::element(&self.alpha, i)))
        };
        // Independent gamma variables, given their total.
        let careful = || {
            sum(&|x, alpha| ln_gamma_density(x, alpha, concentration))
                - ln_gamma_kernel(concentration, concentration, concentration.ln())
                + concentration * (total(&x, |x: T| x) - 1.0)
        };
let powers = || sum(&|x, alpha| (alpha - 1.0).x_ln_y(x));
let plain = || powers() + concentration.ln_gamma() - total(&self.alpha, T::ln_gamma);
// The normaliser as a chain of beta functions, whose derivatives do not cancel.
let tiny_shapes = || {
let running = T::cumulative_sum(&self.alpha);
let link = |i: T| T::element(&running, i - 1.0).ln_beta(T::element(&self.alpha, i));
powers() - T::sum(T::constant(1.0), T::length(&x), link) };
let moderate = || T::refine(concentration.below(TINY), tiny_shapes, plain);
T::refine(concentration.above(LARGE), careful, moderate)
    }

    fn require_of_arguments(&self, conditions: &mut Conditions<T>) {
        let filled = T::length(&self.alpha).above(0.0);
        conditions.require(Subject::Argument(0), filled, "must not be empty");
    }
}

impl Dirichlet {
    fn draw(&self, rng: &mut dyn Rng) -> Arc<[f64]> {
        let logs: Vec<f64> = self.alpha.iter().map(|&alpha| random::ln_gamma(alpha, rng)).collect();
        let shift = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ln_total = logs.iter().map(|x| (x - shift).exp()).sum::<f64>().ln();
        logs.iter().map(|x| random::positive(x - shift - ln_total)).collect()
    }
}
