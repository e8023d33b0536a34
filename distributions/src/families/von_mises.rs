//! The von Mises distribution.

use super::*;

family! {
    /// Angles about `mean` with concentration `kappa`. The density has period 2π, and draws lie
    /// between -π and π.
    VonMises<T>(mean: real in Real, kappa: real in NonNegative) -> real in Angle, with draws()
}

impl<T: Arrays> Formulas<T> for VonMises<T> {
    fn ln_density(&self, x: T) -> T {
        let ln_bessel = T::apply(Primitive::LnScaledBesselI0, &[self.kappa, T::constant(0.0)]);
        ln_kernel(x - self.mean, self.kappa) - ln_bessel - 2.0 * LN_SQRT_TAU
    }
}

impl VonMises {
    fn draw(&self, rng: &mut dyn Rng) -> f64 {
        if !self.kappa.is_finite() {
            return f64::NAN;
        }
        // Rejection from a level envelope, or from the normal one that `|sin(x / 2)| >= |x| / π` gives.
        loop {
            let (offset, ln_envelope) = if self.kappa < 1.0 {
                (PI * (2.0 * random::uniform(rng) - 1.0), 0.0)
            } else {
                let z = random::normal(rng);
                (z * PI / (2.0 * self.kappa.sqrt()), -0.5 * z * z)
            };
            let ln_height = ln_envelope - random::exponential(rng);
            if offset.abs() <= PI && ln_height <= ln_kernel(offset, self.kappa) {
                let angle = self.mean + offset;
                return angle.sin().atan2(angle.cos());
            }
        }
    }
}

/// `kappa (cos(offset) - 1)`, without the cancellation.
fn ln_kernel<T: Scalar>(offset: T, kappa: T) -> T {
    kappa * ((offset * 0.5).sin().square() * -2.0)
}
