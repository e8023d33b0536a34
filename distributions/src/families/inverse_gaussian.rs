//! The inverse Gaussian distribution.

use super::*;
use probity_autodiff::stable::normal_hazard_excess;

family! {
    /// The inverse Gaussian, or Wald, distribution with this `mean` and variance `mean^3 / shape`.
    InverseGaussian<T>(mean: real in Positive, shape: real in Positive)
        -> real in Positive, with tails(), draws()
}

impl<T: Arrays> Formulas<T> for InverseGaussian<T> {
    fn ln_density(&self, x: T) -> T {
        let misfit = (x / self.mean - 1.0).square() / x;
        (self.shape.ln() - self.shape * misfit) * 0.5 - x.ln() * 1.5 - LN_SQRT_TAU
    }

    fn ln_tail(&self, x: T, tail: Tail) -> T {
        // The distribution function is `Φ(z) + φ(z) / hazard(w)`, where `z` and `w` lie `reach`
        // below and above `centre`.
        let reach = self.shape.sqrt() / x.sqrt();
        let centre = reach * (x / self.mean);
        let z = reach * (x / self.mean - 1.0);
        let hazard = |z| T::apply(Primitive::NormalHazard, &[z]);
        let ratio = |z| hazard(z) / hazard(centre + reach);
        let ln_lower = || z.ln_normal_cdf() + ratio(-z).ln_1p();
        let ln_upper = || {
            // Two close hazards would cancel; the slope between them does not.
            let close = reach.less(centre.max(T::constant(1.0)) * 1e-5);
            let by_slope = || (reach * normal_hazard_excess(centre) * -2.0).ln_1m_exp();
            (-z).ln_normal_cdf() + T::branch(close, by_slope, || (-ratio(z)).ln_1p())
        };
        tail.pick(|| T::branch(z.below(-0.5), ln_lower, || ln_upper().ln_1m_exp()), ln_upper)
    }
}

impl InverseGaussian {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        // One of the two roots that give the same chi-squared value (Michael, Schucany and Haas, 1976).
        let y = self.mean * random::normal(rng).powi(2) / (2.0 * self.shape);
        let ratio = 1.0 + y + y.sqrt() * (y + 2.0).sqrt();
        let larger = random::uniform(rng) * (1.0 + ratio) < 1.0;
        if larger { self.mean * ratio } else { self.mean / ratio }
    }
}
